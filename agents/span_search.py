"""Finds the spans that a model nearly listed, from its probabilities, at a fraction of the cost of sampling.

Each line of the model's one answer was a choice of where a mention starts. Adding up those choices, and
following each likely start to its ends, estimates how often many samples would have listed a span.
"""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from agents.workbench import Step, Workbench, call_step
from onoma_core.documents import Span
from onoma_core.llm.requests import Ballot, Message
from onoma_core.word_edges import words
from prompts.entities import non_entities
from prompts.rendering import one_line

LIKELY_START = 0.08
_MAX_LINES = 12
_MAX_WORDS = 7
_CLAUSE_ENDS = frozenset(",;:!?，。、；：！？")


class UnansweredError(Exception):
    """The model could not take a ballot."""


@dataclass
class SpanSearch:
    """Ballots about one sentence. They continue the annotator's chat, which the model has already read."""

    bench: Workbench
    text: str
    chat: tuple[Message, ...]
    steps: list[Step] = field(default_factory=list)

    async def starts(self, answer: str) -> dict[int, float]:
        """For each word's offset, how many lines the model would begin with that word."""
        first_words = {unit.start: self._option(unit) for unit in words(self.text)}
        lines = [line for line in answer.split("\n") if line.startswith("- ")][:_MAX_LINES]
        openings = ["\n".join([*lines[:count], "-"]) for count in range(len(lines) + 1)]
        chances = await self._ask("start-finder", openings, list(first_words.values()))
        # The model chose not to write the last line, so that line counts for less.
        totals = np.array([1.0] * len(lines) + [0.5]) @ np.exp(chances)
        return {offset: round(float(total), 4) for offset, total in zip(first_words, totals, strict=True)}

    def spans_from(self, starts: dict[int, float]) -> set[Span]:
        """Every span from a likely start to the end of its clause."""
        units, spans = words(self.text), set()
        for index, first in enumerate(units):
            if starts[first.start] < LIKELY_START or not self.text[first.start].isalnum():
                continue
            for last in units[index : index + 2 * _MAX_WORDS]:
                too_long = len(self.text[first.start : last.end].split()) > _MAX_WORDS
                if too_long or self.text[last.start] in _CLAUSE_ENDS:
                    break
                spans.add(Span(first.start, last.end))
        return spans

    async def ends(self, spans: Collection[Span]) -> dict[Span, float]:
        """For each span, the chance that the model writes just that, once it has written the first word."""
        if not spans:
            return {}
        ordered = sorted(spans)
        cells = [self._option(span) for span in ordered]
        first_words = [cell[: words(cell)[0].end] for cell in cells]
        options = [f"{cell} |" for cell in cells] + first_words
        whole, begun = np.split((await self._ask("end-finder", ["-"], options, closed=False))[0], 2)
        return dict(zip(ordered, np.exp(np.minimum(whole - begun, 0)).round(4).tolist(), strict=True))

    async def labels(self, spans: Sequence[Span]) -> np.ndarray:
        """A row of log-probabilities per span: of each label, and last, of being no entity."""
        labels = self.bench.labels
        if not spans:
            return np.zeros((0, len(labels) + 1))
        options = [f" {name}\n" for name in labels.shown_names]
        options += [f" {name}" for name in non_entities(labels)]
        chances = await self._ask("label-finder", [f"-{self._option(span)} |" for span in spans], options)
        no_entity = np.logaddexp.reduce(chances[:, len(labels) :], axis=1, initial=-30)
        return np.column_stack([chances[:, : len(labels)], no_entity])

    def _option(self, span: Span) -> str:
        return f" {one_line(self.text[span.start : span.end])}"

    async def _ask(
        self, agent: str, openings: Sequence[str], options: Sequence[str], *, closed: bool = True
    ) -> np.ndarray:
        """Log-probabilities, with a row per opening and a column per option. Either may repeat."""
        ballot = Ballot(self.chat, tuple(dict.fromkeys(openings)), tuple(dict.fromkeys(options)), closed)
        reply = await self.bench.gateway.ask(ballot)
        call = call_step(agent, ballot, reply)
        step = {"agent": agent, "openings": len(openings), "options": len(options), "usage": call["usage"]}
        self.steps.append(step)
        answer = reply.answers[0]
        if not answer.received:
            step["samples"] = call["samples"]
            raise UnansweredError(answer.text)
        rows, columns = map(ballot.openings.index, openings), map(ballot.options.index, options)
        return np.array(json.loads(answer.text))[np.ix_(list(rows), list(columns))]
