"""What a run would cost with an empty cache, from its real prompts and a guess at the answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from agents.retrieval import shrunk_counts
from onoma_core.corpus import Survey
from onoma_core.documents import Mention
from onoma_core.labels import LabelSet
from onoma_core.llm.config import BackendConfig
from onoma_core.llm.requests import Message, rough_tokens
from onoma_core.settings import Settings
from prompts.cmas import FEATURES_PER_SENTENCE, Case, Demonstration
from prompts.dialogue import open_dialogue
from prompts.entities import annotation_chat, write_entities
from prompts.shown import with_shown
from prompts.syntax import Parse, Token, write_parse

_WORDS_PER_ENTITY = 6
_ROW_TOKENS = {"lines": 4, "json": 9}
SENTENCES_TRIED = 50
# The default model on 2 CPU cores. It reads a shared prefix once, so only a sentence's own tokens take time.
_LOCAL_READING, _LOCAL_WRITING, _LOCAL_START = 250, 130, 20
# A typical hosted model, per request.
_REMOTE_LATENCY, _REMOTE_WRITING = 0.5, 50


@dataclass(frozen=True)
class Estimate:
    """`cost` is None unless the backend has prices. `assumes` says what the time rests on."""

    sentences: int
    requests: int
    prompt_tokens: int
    completion_tokens: int
    seconds: float
    cost: float | None
    assumes: str


class Call(NamedTuple):
    """`unshared` prompt tokens are those that no earlier request had."""

    prompt: int
    unshared: int
    answer: int
    samples: int = 1


@dataclass(frozen=True)
class Sketch:
    """The calls that each agent would make for a sentence."""

    labels: LabelSet
    settings: Settings
    backend: BackendConfig
    sample: Sequence[str]
    pool: int

    def annotator(self, text: str, samples: int) -> list[Call]:
        chat = annotation_chat(text, self.labels, self.backend.style, nested=self.settings.nested)
        chat = with_shown(chat, self.settings.examples, self.labels, self.backend.style)
        return [Call(rough_tokens(chat), _tokens(text), self._answer(text), samples)]

    def pool_annotator(self, text: str) -> list[Call]:
        zero_shot = replace(self, settings=self.settings.model_copy(update={"examples": ()}))
        return zero_shot.annotator(text, self.settings.samples)

    def questions(self, text: str, settings: Settings, turns: int, samples: int = 1) -> list[Call]:
        """A conversation whose turns share out the sentence's entities."""
        parse = None if settings.syntax_source == "model" else self._parse(text, settings)
        dialogue = open_dialogue(text, self.labels, self.backend.style, settings, parse=parse)
        question = dialogue.mentions_question(self.labels.names[0])[0]
        chat, asked = dialogue.chat(question), _tokens(question)
        prompt, own, answer = rough_tokens(chat), rough_tokens(chat[-1:]), self._answer(text) // turns + 4
        calls = []
        if settings.analyses_itself:
            calls.append(Call(prompt, own, _ROW_TOKENS[self.backend.style] * len(text.split())))
            prompt, own = prompt + calls[0].answer + asked, asked
        for turn in range(turns):
            calls.append(Call(prompt + turn * (asked + answer), asked if turn else own, answer, samples))
        return calls

    def each_label(self, text: str, settings: Settings) -> list[Call]:
        if settings.vote == "question":
            return self.questions(text, settings, len(self.labels), settings.samples)
        calls = self.questions(text, settings, len(self.labels))
        return calls + calls[-len(self.labels) :] * (settings.samples - 1)

    def ballots(self, text: str) -> list[Call]:
        prompt = self.annotator(text, 1)[0].prompt
        return [Call(prompt, share * _tokens(text), 0) for share in (1, 2, 1)]

    def plain_predictor(self, text: str, samples: int = 1, parse: Parse | None = None) -> list[Call]:
        prompt = rough_tokens(replace(self._case(text), parse=parse).predictor_chat())
        (plain,) = self.annotator(text, samples)
        return [Call(prompt, prompt - plain.prompt + plain.unshared, plain.answer, samples)]

    def cmas_agents(self, text: str) -> list[Call]:
        settings = self.settings
        parse, case = self._parse(text, settings), self._case(text)
        if not (case.demonstrations and settings.extractor):
            return self.plain_predictor(text, settings.samples if settings.extractor else 1, parse)
        case = replace(case, parse=parse, guides="scores" if settings.discriminator else "features")
        (plain,) = self.annotator(text, settings.samples)
        chats = case.extractor_chat(), case.discriminator_chat(), case.predictor_chat()
        first, second, third = map(rough_tokens, chats)
        row = _ROW_TOKENS[self.backend.style]
        extractor = Call(first, first - plain.prompt + plain.unshared, row * FEATURES_PER_SENTENCE)
        if not settings.discriminator:
            return [extractor, Call(third, rough_tokens(chats[2][-1:]), plain.answer, plain.samples)]
        discriminator = Call(second, rough_tokens(chats[1][-1:]), row * len(case.demonstrations))
        return [extractor, discriminator, Call(third, third - second, plain.answer, plain.samples)]

    def _case(self, text: str) -> Case:
        count = shrunk_counts(self.pool, self.settings)[1]
        features = ("feature",) * FEATURES_PER_SENTENCE
        shown = [Demonstration(other, self._guess(other), 1, features) for other in self.sample[:count]]
        style, settings = self.backend.style, self.settings
        return Case(
            text, self.labels, style, settings.nested, shown, (), features, [3] * count, settings.examples
        )

    def _parse(self, text: str, settings: Settings) -> Parse | None:
        tokens = [Token(word, "NOUN", 0, "dep") for word in text.split()]
        return None if settings.syntax == "none" else write_parse(tokens, settings.syntax)

    def _guess(self, text: str) -> tuple[Mention, ...]:
        words = text.split()
        pairs = (" ".join(words[at : at + 2]) for at in range(0, len(words), _WORDS_PER_ENTITY))
        return tuple(Mention(pair, self.labels.names[0]) for pair in pairs)

    def _answer(self, text: str) -> int:
        return _tokens(write_entities(self._guess(text), self.labels, self.backend.style))


def _tokens(text: str) -> int:
    return rough_tokens([Message("user", text)])


# Calls for one sentence, each list with the number of sentences that make them.
Plan = Callable[[Sketch, str, int], list[tuple[float, list[Call]]]]


def estimate(
    plan: Plan, corpus: Survey, labels: LabelSet, settings: Settings, backend: BackendConfig
) -> Estimate:
    sample = corpus.sample
    sketch = Sketch(
        labels, settings, backend, sample, min(settings.pool, corpus.sentences) * (corpus.sentences > 1)
    )
    totals = np.zeros(4)
    for text in sample:
        for times, calls in plan(sketch, text, corpus.sentences):
            totals += times / len(sample) * np.sum([_load(call, backend) for call in calls], axis=0)
    requests, prompt, completion, seconds = map(round, totals)
    assumes = f"{backend.concurrency} requests at once, each writing {_REMOTE_WRITING} tokens a second"
    if backend.in_process:
        seconds, assumes = seconds + _LOCAL_START, "the default model on 2 CPU cores"
    return Estimate(
        corpus.sentences, requests, prompt, completion, seconds, backend.cost(prompt, completion), assumes
    )


def _load(call: Call, backend: BackendConfig) -> tuple[int, int, int, float]:
    requests = 1 if backend.n else call.samples
    written = call.answer * call.samples
    seconds = requests * (_REMOTE_LATENCY + call.answer / _REMOTE_WRITING) / backend.concurrency
    if backend.in_process:
        seconds = call.unshared / _LOCAL_READING + written / _LOCAL_WRITING
    return requests, call.prompt * requests, written, seconds
