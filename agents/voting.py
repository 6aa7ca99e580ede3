"""Two-stage voting: first on whether a span is an entity, then on its label."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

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
