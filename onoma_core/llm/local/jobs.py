"""Requests as jobs: generators that ask for next-token logits until they have their answers."""

import json
import random
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np
import torch
from llguidance import LLMatcher

from onoma_core.llm.local.grammar import table_grammar
from onoma_core.llm.local.model import ChatModel
from onoma_core.llm.requests import Answer, Ballot, Draw, Finish, Request

Job = Generator[list[list[int]], torch.Tensor, list[Answer]]


@dataclass
class _Sample:
    matcher: LLMatcher
    chance: random.Random
    tokens: list[int] = field(default_factory=list)
    finish: Finish | None = None

    def advance(self, tokens: list[int], limit: int) -> None:
        """Take these tokens and all that the grammar then forces, which need no choice by the model."""
        self.matcher.consume_tokens(tokens)
        forced = self.matcher.compute_ff_tokens()
        self.matcher.consume_tokens(forced)
        self.tokens += tokens + forced
        if self.matcher.is_error():
            self.finish = "error"
        elif self.matcher.is_stopped():
            self.finish = "stop"
        elif len(self.tokens) >= limit:
            self.finish = "length"

    def choose(self, logits: np.ndarray, temperature: float) -> int:
        allowed = np.flatnonzero(np.frombuffer(self.matcher.compute_logit_bias(), np.uint8)[: len(logits)])
        scores = logits[allowed]
        if not temperature:
            return int(allowed[scores.argmax()])
        totals = np.exp((scores - scores.max()) / temperature).cumsum(dtype=np.float64)
        return int(allowed[totals.searchsorted(self.chance.random() * totals[-1])])


def generate(model: ChatModel, request: Request, draws: Sequence[Draw]) -> Job:
    chat = model.render(request.messages)
    prompt = model.encode(chat)
    if len(prompt) + request.max_tokens > model.context:
        return [_too_long(model, len(prompt) + request.max_tokens)] * len(draws)

    grammar = table_grammar(request.table) if request.table else r"start: /(?s:.+)/"
    matcher = LLMatcher(model.vocabulary, grammar, log_level=0)
    # Seeded by the prompt too, or every sentence would see the same run of luck.
    samples = [_Sample(matcher.deep_copy(), random.Random(f"{d.seed(request)} {chat}")) for d in draws]
    for sample in samples:
        sample.advance([], request.max_tokens)
    while active := [sample for sample in samples if not sample.finish]:
        logits = yield [prompt + sample.tokens for sample in active]
        for sample, row in zip(active, logits.numpy(), strict=True):
            sample.advance([sample.choose(row, request.temperature)], request.max_tokens)

    return [_answer(model, sample, 0 if index else len(prompt)) for index, sample in enumerate(samples)]


def _answer(model: ChatModel, sample: _Sample, prompt_tokens: int) -> Answer:
    text = model.vocabulary.decode_str([token for token in sample.tokens if token not in model.end_tokens])
    if sample.finish == "error":
        text = f"decoding failed: {sample.matcher.get_error().splitlines()[0]}"
    return Answer(text, sample.finish or "stop", prompt_tokens, len(sample.tokens))


def weigh(model: ChatModel, ballot: Ballot) -> Job:
    """Score each option by the tokens that tell it from the others: `cell line` needs two, `virus` one."""
    chat = model.render(ballot.messages)
    prompt = model.encode(chat)
    # Each piece is encoded behind some text, as tokenizers treat the start of a string specially.
    anchor = chat[-32:]
    openings = [_encode_after(model, anchor, model.as_plain_text(text)) for text in ballot.openings]
    options = [tuple(_encode_after(model, "a", f"{option}\n")) for option in ballot.options]
    needed = len(prompt) + max(map(len, openings)) + max(map(len, options))
    if needed > model.context:
        return [_too_long(model, needed)]

    branches: dict[tuple[int, ...], dict[int, list[int]]] = {}
    for index, option in enumerate(options):
        for depth, token in enumerate(option):
            branches.setdefault(option[:depth], {}).setdefault(token, []).append(index)
    forks = {stem: following for stem, following in branches.items() if len(following) > 1}
    scores = torch.zeros(len(openings), len(options))
    if forks:
        logits = yield [[*prompt, *opening, *stem] for opening in openings for stem in forks]
        logits = logits.view(len(openings), len(forks), -1)
        for fork, following in enumerate(forks.values()):
            chances = logits[:, fork, list(following)].log_softmax(dim=1)
            for column, indices in enumerate(following.values()):
                scores[:, indices] += chances[:, column, None]
    rows = [[round(score, 3) for score in row] for row in scores.tolist()]
    return [Answer(json.dumps(rows), "stop", len(prompt) + sum(map(len, openings)))]


def _encode_after(model: ChatModel, before: str, text: str) -> list[int]:
    whole = model.encode(before + text)
    shared = takewhile(lambda pair: pair[0] == pair[1], zip(whole, model.encode(before), strict=False))
    return whole[len(list(shared)) :]


def _too_long(model: ChatModel, tokens: int) -> Answer:
    return Answer(f"the request needs {tokens} tokens and the model holds {model.context}", "too_long")
