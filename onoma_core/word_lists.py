"""Finds the entries of word lists in a text, in one pass however long the lists are."""

from collections.abc import Iterable
from itertools import accumulate

import ahocorasick

from onoma_core.documents import Span
from onoma_core.grounding import plain_spelling
from onoma_core.labels import Label
from onoma_core.word_edges import words


def _units(text: str, spans: list[Span]) -> list[str]:
    """Each word with a space after it, so that an entry can match only whole words."""
    return [f"{plain_spelling(text[start:end])} " for start, end in spans]


class WordLists:
    """Entries match whole words, in their own case or with a capital first. The first label wins."""

    def __init__(self, labels: Iterable[Label]) -> None:
        self._automaton = ahocorasick.Automaton()
        for label in labels:
            for entry in label.words:
                for spelling in {entry, entry[:1].upper() + entry[1:]}:
                    units = _units(spelling, words(spelling))
                    if units and (key := " " + "".join(units)) not in self._automaton:
                        self._automaton.add_word(key, (len(units), label.name))
        self._automaton.make_automaton()

    @classmethod
    def of(cls, entries: Iterable[str]) -> "WordLists":
        """One list, of no label."""
        return cls([Label("", words=tuple(entries))])

    def find(self, text: str) -> dict[Span, str]:
        """Every match with its label, those inside longer ones too."""
        if not len(self._automaton):
            return {}
        spans = words(text)
        units = _units(text, spans)
        words_up_to = {end: count for count, end in enumerate(accumulate(map(len, units)), 1)}
        return {
            Span(spans[count - length].start, spans[count - 1].end): label
            for end, (length, label) in self._automaton.iter(" " + "".join(units))
            if (count := words_up_to.get(end, 0)) >= length
        }
