"""Finds the entries of the labels' word lists in a text."""

import unicodedata
from collections.abc import Iterable

from onoma_core.documents import Span
from onoma_core.labels import Label
from onoma_core.word_edges import words


def _units(text: str) -> tuple[list[Span], tuple[str, ...]]:
    spans = words(text)
    return spans, tuple(unicodedata.normalize("NFC", text[start:end]) for start, end in spans)


class WordLists:
    """Entries match whole words, in their own case or with a capital first. The first label wins."""

    def __init__(self, labels: Iterable[Label]) -> None:
        self._labels: dict[tuple[str, ...], str] = {}
        for label in labels:
            for entry in label.words:
                for spelling in (entry, entry[:1].upper() + entry[1:]):
                    self._labels.setdefault(_units(spelling)[1], label.name)
        self._lengths = sorted({len(entry) for entry in self._labels} - {0})

    def find(self, text: str) -> dict[Span, str]:
        if not self._lengths:
            return {}
        spans, units = _units(text)
        return {
            Span(spans[first].start, spans[first + length - 1].end): label
            for length in self._lengths
            for first in range(len(units) - length + 1)
            if (label := self._labels.get(units[first : first + length]))
        }
