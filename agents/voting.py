"""Two-stage voting: first on whether a span is an entity, then on its label."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from onoma_core.documents import Entity, Span


@dataclass(frozen=True)
class Tally:
    """The votes of `voters` samples. Each span's labels stand in the order first seen."""

    text: str
    voters: int
    votes: dict[Span, Counter[str]]

    @classmethod
    def of(cls, text: str, samples: Sequence[Sequence[Entity]]) -> "Tally":
        votes: dict[Span, Counter[str]] = {}
        for entities in samples:
            for entity in entities:
                votes.setdefault(entity.span, Counter())[entity.label] += 1
        return cls(text, len(samples), dict(sorted(votes.items())))

    @classmethod
    def in_steps(cls, text: str, steps: Sequence[dict[str, Any]]) -> "Tally":
        """The first vote that the steps record, or one with no voters."""
        nobody: dict[str, Any] = {"voters": 0, "votes": []}
        step = next((step for step in steps if "votes" in step), nobody)
        return cls(
            text, step["voters"], {Span(v["start"], v["end"]): Counter(v["labels"]) for v in step["votes"]}
        )

    def proposals(self) -> list[Entity]:
        """Every span with its likeliest label, scored by the share of samples that gave both."""
        best = ((span, *labels.most_common(1)[0]) for span, labels in self.votes.items())
        return [
            Entity(*span, self.text[span.start : span.end], label, round(count / self.voters, 4))
            for span, label, count in best
        ]

    def winners(self) -> list[Entity]:
        """The spans that more than half of the samples marked, under any label."""
        return [entity for entity in self.proposals() if self.votes[entity.span].total() > self.voters / 2]

    def as_json(self) -> list[dict[str, object]]:
        return [
            {"start": start, "end": end, "text": self.text[start:end], "labels": dict(labels)}
            for (start, end), labels in self.votes.items()
        ]
