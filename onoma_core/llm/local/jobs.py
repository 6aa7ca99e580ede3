"""Requests as jobs: generators that ask for next-token logits until they have their answers."""

import json
import random
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np
import torch
from llguidance import LLMatcher

from onoma_core.llm.local.grammar import before_repetition, table_grammar
from onoma_core.llm.local.model import ChatModel
from onoma_core.llm.requests import Answer, Ballot, Draw, Finish, Request

Job = Generator[list[list[int]], torch.Tensor, list[Answer]]

_TOKENS_PER_ROUND = 2
# In log-probability: what is left of an option before it is abandoned, and what it scores from then on.
_HOPELESS, _ABANDONED = -5.5, -8.0


@dataclass
class _Sample:
    matcher: LLMatcher
    chance: random.Random
    tokens: list[int] = field(default_factory=list)
    text: str = ""
    finish: Finish | None = None

    def advance(self, model: ChatModel, request: Request, tokens: list[int]) -> None:
        """Take these tokens and all that the grammar then forces, which need no choice by the model."""
        self.matcher.consume_tokens(tokens)
        forced = self.matcher.compute_ff_tokens()
        self.matcher.consume_tokens(forced)
        self.tokens += tokens + forced
        self.text = model.vocabulary.decode_str([t for t in self.tokens if t not in model.end_tokens])
        if self.matcher.is_error():
            self.text, self.finish = f"decoding failed: {self.matcher.get_error().splitlines()[0]}", "error"
        elif request.table and (kept := before_repetition(self.text, request.table)):
            self.text, self.finish = kept, "stop"
        elif self.matcher.is_stopped():
            self.finish = "stop"
        elif len(self.tokens) >= request.max_tokens:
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
        sample.advance(model, request, [])
    while active := [sample for sample in samples if not sample.finish]:
        logits = yield [prompt + sample.tokens for sample in active]
        for sample, row in zip(active, logits.numpy(), strict=True):
            sample.advance(model, request, [sample.choose(row, request.temperature)])

    return [
        Answer(sample.text, sample.finish or "stop", 0 if index else len(prompt), len(sample.tokens))
        for index, sample in enumerate(samples)
    ]


def weigh(model: ChatModel, ballot: Ballot) -> Job:
    """Options form a tree of tokens: `cell line` and `cell type` fork at their second."""
    chat = model.render(ballot.messages)
    prompt = model.encode(chat)
    # Each piece is encoded behind some text, as tokenizers treat the start of a string specially.
    anchor = chat[-32:]
    openings = [_encode_after(model, anchor, model.as_plain_text(text)) for text in ballot.openings]
    options = [tuple(_encode_after(model, "a", model.as_plain_text(option))) for option in ballot.options]
    needed = len(prompt) + max(map(len, openings)) + max(map(len, options))
    if needed > model.context:
        return [_too_long(model, needed)]

    branches: dict[tuple[int, ...], dict[int, list[int]]] = {}
    for index, option in enumerate(options):
        for depth, token in enumerate(option):
            branches.setdefault(option[:depth], {}).setdefault(token, []).append(index)
    scores = torch.zeros(len(openings), len(options))
    waiting = [stem for stem, following in branches.items() if len(following) > 1 or not ballot.closed]
    reach = _TOKENS_PER_ROUND
    while waiting:
        forks = [stem for stem in waiting if ballot.closed or len(stem) <= reach]
        logits = yield [[*prompt, *opening, *stem] for opening in openings for stem in forks]
        logits = logits.view(len(openings), len(forks), -1)
        for fork, stem in enumerate(forks):
            chances = logits[:, fork, list(branches[stem])]
            chances -= (chances if ballot.closed else logits[:, fork]).logsumexp(dim=1, keepdim=True)
            for column, indices in enumerate(branches[stem].values()):
                scores[:, indices] += chances[:, column, None]
        if ballot.closed:
            break
        alive = _abandon_hopeless(options, scores, reach + 1)
        waiting = [s for s in waiting if len(s) > reach and any(o[: len(s)] == s != o for o in alive)]
        reach += _TOKENS_PER_ROUND
    rows = [[round(score, 3) for score in row] for row in scores.tolist()]
    return [Answer(json.dumps(rows), "stop", len(prompt))]


def _abandon_hopeless(
    options: list[tuple[int, ...]], scores: torch.Tensor, read: int
) -> list[tuple[int, ...]]:
    """Gives up the options that are already far less likely than the option which they continue.

    `scores` covers the first `read` tokens of each. Returns the unfinished options that remain.
    """
    number = {option: index for index, option in enumerate(options)}
    continued = [next((o[:n] for n in range(len(o) - 1, 0, -1) if o[:n] in number), ()) for o in options]
    alive = []
    for index, (option, shorter) in enumerate(zip(options, continued, strict=True)):
        if len(option) <= read:
            continue
        may_go = 0 < len(shorter) <= read and option not in continued
        if may_go and (scores[:, index] - scores[:, number[shorter]]).max() < _HOPELESS:
            scores[:, index] = torch.minimum(scores[:, index], scores[:, number[shorter]] + _ABANDONED)
        else:
            alive.append(option)
    return alive


def _encode_after(model: ChatModel, before: str, text: str) -> list[int]:
    whole = model.encode(before + text)
    shared = takewhile(lambda pair: pair[0] == pair[1], zip(whole, model.encode(before), strict=False))
    return whole[len(list(shared)) :]


def _too_long(model: ChatModel, tokens: int) -> Answer:
    return Answer(f"the request needs {tokens} tokens and the model holds {model.context}", "too_long")
