"""What the LLM's votes on a whole sample say of each string: whether it is a mention, and of which types."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from agents.spelling import is_fragment
from agents.voting import Tally
from onoma_core.documents import Entity
from onoma_core.grounding import without_overlaps

# What a model lists although it was told not to.
_VALUES = frozenset(
    {"date", "year", "time", "number", "count", "quantity", "measurement", "adjective", "action", "property"}
)
_SURE_ELSEWHERE = 0.8
# What the detector must score to add a span that no sample listed.
_SURE_DETECTION = 0.9


class MentionPool:
    def __init__(self, tallies: Sequence[Tally]) -> None:
        self._types: dict[str, Counter[str]] = defaultdict(Counter)
        self._sure: set[str] = set()
        for tally in tallies:
            for entity in tally.proposals():
                self._types[entity.text.casefold()] += tally.votes[entity.span]
            self._sure |= {entity.text.casefold() for entity in _unanimous(tally)}

    def types_of(self, mention: Entity) -> dict[str, float]:
        """Each type's share of the votes on this string, wherever it stood."""
        votes = self._types.get(mention.text.casefold()) or Counter([mention.label] if mention.label else [])
        return {name: count / votes.total() for name, count in votes.items()}

    def sure_mentions(self, tally: Tally, detected: Sequence[Entity], *, nested: bool) -> list[Entity]:
        """What every sample listed, here or elsewhere, or the detector found. Doubts blur the types."""
        typed = {entity.span: entity for entity in tally.proposals()}
        found = [replace(e, label=typed[e.span].label if e.span in typed else "") for e in detected]
        mentions = [replace(entity, score=1.0) for entity in _unanimous(tally)]
        mentions += [entity for entity in found if entity.label or entity.score > _SURE_DETECTION]
        mentions += [
            replace(entity, score=_SURE_ELSEWHERE)
            for entity in (*typed.values(), *found)
            if entity.text.casefold() in self._sure
        ]
        return without_overlaps([e for e in mentions if _is_whole(tally.text, e)], nested=nested)


def _unanimous(tally: Tally) -> list[Entity]:
    listed_by_all = (e for e in tally.proposals() if tally.votes[e.span].total() == tally.voters)
    return [entity for entity in listed_by_all if entity.label not in _VALUES]


def _is_whole(text: str, entity: Entity) -> bool:
    """The detector makes names of initials, and begins surnames at the full stop before them."""
    is_initial = len(entity.text) == 1 and entity.text.isascii()
    return not (is_initial or entity.text.startswith(". ") or is_fragment(text, entity.span))
