"""Places the strings that a model wrote at their offsets in the text."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import regex

from onoma_core.documents import Entity, Mention, Span
from onoma_core.word_edges import words

NOT_IN_TEXT = "not in the text"

_PLAIN_PUNCTUATION = str.maketrans(
    dict.fromkeys("‘’‚‛ʼ′´`", "'") | dict.fromkeys("“”„‟«»″", '"') | dict.fromkeys("‐‑‒–—―−", "-")
)
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}]")
_DECORATION = "\"'‘’“”«»`* "


class Dropped(NamedTuple):
    """A mention that became no entity, and why."""

    text: str
    label: str
    reason: str


@dataclass(frozen=True, slots=True)
class Grounded:
    entities: list[Entity]
    dropped: list[Dropped]


class _Match(IntEnum):
    """How closely a string must match. A looser level is tried only when the stricter finds nothing."""

    SAME_CASE = 0
    ANY_CASE = 1
    ANY_SPACING = 2


class _Occurrences(NamedTuple):
    match: _Match
    spans: tuple[Span, ...]


class _Spelling(NamedTuple):
    """A text's words in comparable form, with the way back to the original offsets."""

    joined: str
    starts: dict[int, int]
    ends: dict[int, int]


def ground(text: str, mentions: Sequence[Mention], *, nested: bool) -> Grounded:
    """Finds each mention in the text as whole words, longest first.

    A string with one label marks all its occurrences. With several labels, they go to its
    occurrences in the order of the answer.
    """
    dropped: list[Dropped] = []
    listings: dict[_Occurrences, list[Mention]] = {}
    for mention in mentions:
        if occurrences := _find(text, mention.text) or _find(text, mention.text.strip(_DECORATION)):
            listings.setdefault(occurrences, []).append(mention)
        else:
            dropped.append(Dropped(*mention, NOT_IN_TEXT))

    placed: dict[Span, str] = {}
    for occurrences in sorted(listings, key=lambda o: (o.spans[0].start - o.spans[0].end, o.match)):
        listed = listings[occurrences]
        labels = [mention.label for mention in listed]
        free = _free_spans(occurrences.spans, placed, nested=nested)
        if len(labels) > len(free):
            labels = list(dict.fromkeys(labels))
        for position, span in enumerate(free):
            placed[span] = labels[min(position, len(labels) - 1)]
        given = {placed.get(span) for span in occurrences.spans}
        reason = "overlaps another mention" if given == {None} else "already has another label"
        dropped.extend(Dropped(*mention, reason) for mention in listed if mention.label not in given)

    entities = [Entity(start, end, text[start:end], label) for (start, end), label in sorted(placed.items())]
    return Grounded(entities, dropped)


def without_overlaps(entities: Iterable[Entity], *, nested: bool) -> list[Entity]:
    """Of entities that conflict, keeps the higher score, then the longer, then the earlier."""
    kept: list[Entity] = []
    for cluster in _overlapping_clusters(entities):
        winners: dict[Span, Entity] = {}
        for entity in sorted(cluster, key=lambda e: (-e.score, e.start - e.end)):
            if not _conflicts(entity.span, winners, nested=nested):
                winners[entity.span] = entity
        kept.extend(winners.values())
    return sorted(kept)


def plain_spelling(word: str) -> str:
    """The word in one normal form, without invisible characters or typographic punctuation."""
    if word.isascii() and word != "`":
        return word
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", word.translate(_PLAIN_PUNCTUATION)))


def _overlapping_clusters(entities: Iterable[Entity]) -> list[list[Entity]]:
    clusters: list[list[Entity]] = []
    reach = 0
    for entity in sorted(entities, key=lambda e: e.start):
        if entity.start >= reach:
            clusters.append([])
        clusters[-1].append(entity)
        reach = max(reach, entity.end)
    return clusters


def _conflicts(span: Span, others: Iterable[Span], *, nested: bool) -> bool:
    return any(span.clashes(other, nested=nested) for other in others)


def _free_spans(spans: Sequence[Span], taken: Iterable[Span], *, nested: bool) -> list[Span]:
    free: list[Span] = []
    for span in spans:
        if not (free and free[-1].overlaps(span)) and not _conflicts(span, taken, nested=nested):
            free.append(span)
    return free


# Every sample of a sentence asks for much the same strings.
@lru_cache(maxsize=4096)
def _find(text: str, written: str) -> _Occurrences | None:
    for match in _Match:
        wanted = _spell(written, match).joined
        if wanted and (spans := tuple(_search(_spell(text, match), wanted))):
            return _Occurrences(match, spans)
    return None


def _search(spelling: _Spelling, wanted: str) -> Iterator[Span]:
    position = spelling.joined.find(wanted)
    while position >= 0:
        if position in spelling.starts and position + len(wanted) in spelling.ends:
            yield Span(spelling.starts[position], spelling.ends[position + len(wanted)])
        position = spelling.joined.find(wanted, position + 1)


@lru_cache(maxsize=1024)
def _spell(text: str, match: _Match) -> _Spelling:
    parts: list[str] = []
    starts: dict[int, int] = {}
    ends: dict[int, int] = {}
    length = 0
    for start, end in words(text):
        word = plain_spelling(text[start:end])
        if match is not _Match.SAME_CASE:
            # Turkish İ folds to an i with a second dot.
            word = word.casefold().replace("i\u0307", "i")
        # A Korean stem splits differently with and without a particle, so its edges are not spelt.
        if match is not _Match.ANY_SPACING and not "가" <= word[:1] <= "힣":
            word += " "
        if word.strip():
            parts.append(word)
            starts[length] = start
            length += len(word)
            ends[length] = end
    return _Spelling("".join(parts), starts, ends)
