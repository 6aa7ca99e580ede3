"""What a run would cost with an empty cache, from its real prompts and a guess at the answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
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
from prompts.entities import annotation_chat, write_entities

_WORDS_PER_ENTITY = 6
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
        return [Call(rough_tokens(chat), _tokens(text), self._answer(text), samples)]

    def ballots(self, text: str) -> list[Call]:
        prompt = self.annotator(text, 1)[0].prompt
        return [Call(prompt, share * _tokens(text), 0) for share in (1, 2, 1)]

    def cmas_agents(self, text: str) -> list[Call]:
        count = shrunk_counts(self.pool, self.settings)[1]
        features = ("feature",) * FEATURES_PER_SENTENCE
        shown = [Demonstration(other, self._guess(other), 1, features) for other in self.sample[:count]]
        case = Case(
            text, self.labels, self.backend.style, self.settings.nested, shown, (), features, [3] * count
        )
        (plain,) = self.annotator(text, self.settings.samples)
        if not shown:
            return [plain]
        chats = case.extractor_chat(), case.discriminator_chat(), case.predictor_chat()
        first, second, third = map(rough_tokens, chats)
        row = 4 if self.backend.in_process else 9
        return [
            Call(first, first - plain.prompt + plain.unshared, row * FEATURES_PER_SENTENCE),
            Call(second, rough_tokens(chats[1][-1:]), row * count),
            Call(third, third - second, plain.answer, plain.samples),
        ]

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
