"""Tagging with no training: the labels' word lists, and their rules about titles (Schwarz)."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import regex

from onoma_core.documents import Entity, Span
from onoma_core.errors import InputError
from onoma_core.grounding import without_overlaps
from onoma_core.labels import LabelSet, TitleRule, meaning_key
from onoma_core.settings import DEFAULT_DETECTOR
from onoma_core.tagger.tagging import TokenTagger
from onoma_core.word_lists import WordLists

_SPACE = regex.compile(r"[^\S\r\n]*\r?\n?[^\S\r\n]*")
_SPACE_OR_COMMA = regex.compile(rf" ?,?{_SPACE.pattern}")


class RuleTagger:
    """Of matches that overlap, the longest is kept. The detector reads only the texts that hold a title."""

    nested = False

    def __init__(self, labels: LabelSet, detector: str = DEFAULT_DETECTOR, device: str | None = None) -> None:
        if not labels.title_rules and not any(label.words for label in labels):
            raise InputError("No label has `words` or `titles`, so nothing could be found. Add some.")
        self.labels = labels.names
        self._lists = WordLists(labels)
        self._titles = {rule: WordLists.of(rule.titles) for rule in labels.title_rules}
        self._detector_name, self._device = detector, device

    def tag(self, texts: Sequence[str]) -> list[list[Entity]]:
        titles = [{rule: lists.find(text) for rule, lists in self._titles.items()} for text in texts]
        titled = [text for text, found in zip(texts, titles, strict=True) if any(found.values())]
        detected = dict(zip(titled, self._detector.tag(titled), strict=True)) if titled else {}
        return [
            self._entities(text, found, detected.get(text, []))
            for text, found in zip(texts, titles, strict=True)
        ]

    @cached_property
    def _detector(self) -> TokenTagger:
        detector = TokenTagger(self._detector_name, device=self._device)
        for rule in self._titles:
            if meaning_key(rule.detected) not in map(meaning_key, detector.labels):
                raise InputError(
                    f"The titles of {rule.label!r} go with {rule.detected!r}, which the detector lacks. "
                    f"Set `detected:` to one of {', '.join(detector.labels)}."
                )
        return detector

    def _entities(
        self, text: str, titles: dict[TitleRule, dict[Span, str]], detected: list[Entity]
    ) -> list[Entity]:
        found = self._lists.find(text)
        for rule, spans in titles.items():
            names = [e.span for e in detected if meaning_key(e.label) == meaning_key(rule.detected)]
            found |= dict.fromkeys(titled_names(text, names, spans), rule.label)
        entities = (Entity(start, end, text[start:end], label) for (start, end), label in found.items())
        return without_overlaps(entities, nested=False)


def titled_names(text: str, names: Sequence[Span], titles: Iterable[Span]) -> Iterator[Span]:
    """Each name that has titles before or after it, together with them.

    A title between two names goes with the second, as in "Anna Weiß, Prof. Max Roth".
    """
    runs = _joined(text, titles)
    in_titles = {offset for run in runs for offset in range(*run)}
    # A detector may take a title for a name, or for a part of one, and may cut a name in two.
    proper = _joined(text, (name for name in names if not in_titles.issuperset(range(*name))))
    starts = [run.start for run in runs]
    before = {name: runs[n - 1] for name in proper if (n := bisect_right(starts, name.start))}
    before = {name: run for name, run in before.items() if _meet(text, run, name)}
    leading = set(before.values())
    for name in proper:
        following = runs[(n := bisect_right(starts, name.start)) : n + 1]
        parts = [run for run in following if run not in leading and _meet(text, name, run, _SPACE_OR_COMMA)]
        if parts := parts + ([before[name]] if name in before else []):
            yield Span(min(part.start for part in (name, *parts)), max(part.end for part in (name, *parts)))


def _joined(text: str, spans: Iterable[Span]) -> list[Span]:
    runs: list[Span] = []
    for span in sorted(spans):
        if runs and _meet(text, runs[-1], span):
            runs[-1] = Span(runs[-1].start, max(runs[-1].end, span.end))
        else:
            runs.append(span)
    return runs


def _meet(text: str, first: Span, second: Span, gap: regex.Pattern[str] = _SPACE) -> bool:
    return second.start < first.end or bool(gap.fullmatch(text, first.end, second.start))
