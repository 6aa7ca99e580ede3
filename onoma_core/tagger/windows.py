"""A text as the tagger sees it: whole words, in overlapping windows of subwords."""

from bisect import bisect_left
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from onoma_core.documents import Span
from onoma_core.sentences import split_sentences
from onoma_core.subwords import SubwordSplitter

# Taggers are trained on sentences, and miss more as a window grows beyond a few of them.
WINDOW_SUBWORDS = 128
# The longest span that the span head judges. It fits into the margin of a window.
SPAN_SUBWORDS = 20

# In scripts without spaces, a name may begin at any subword.
_LETTER = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
_INSIDE_WORD = regex.compile(rf"(?V1)(?<={_LETTER}){_LETTER}")
_MARKS = regex.compile(r"\p{M}*")
_AFTER_A_SHORT_WORD = regex.compile(r"(?<=\b\w{1,5}\.[^\S\r\n]*\r?\n?[^\S\r\n]*)")


class Words(NamedTuple):
    """A text's words, with the index of the first and of the last subword of each."""

    spans: list[Span]
    firsts: list[int]
    lasts: list[int]

    def last_words(self) -> np.ndarray:
        """By word and number of further subwords: the word that ends there, or -1."""
        ending = np.full(self.lasts[-1] + SPAN_SUBWORDS, -1)
        ending[self.lasts] = range(len(self.lasts))
        return ending[np.add.outer(self.firsts, range(SPAN_SUBWORDS))]


class Window(NamedTuple):
    """Subword ids, which of the text's words they label, and where in `ids` each of those begins."""

    ids: list[int]
    words: slice
    first_subwords: list[int]


def passages(text: str) -> list[Span]:
    """The text cut at the ends of its sentences, but not after what may be an abbreviation or an ordinal.

    Two sentences in a passage do little harm, and a cut in "Dr. rer. nat. Anna Weiß" loses the name.
    """
    starts = [sentence.start for sentence in split_sentences(text, len(text) + 1)]
    cuts = [start for start in starts[1:] if not _AFTER_A_SHORT_WORD.match(text, start)]
    return [Span(*pair) for pair in pairwise([*starts[:1], *cuts, len(text)])]


def windows(text: str, reader: SubwordSplitter) -> tuple[Words, list[Window]]:
    """Every word is labelled by exactly one window, in order, and has context on both sides there."""
    subwords = reader.read(text)
    words = _words(text, subwords.spans, subwords.word_ids)
    size = min(WINDOW_SUBWORDS, reader.capacity)
    margin = size // 6
    result = []
    labelled_to = 0
    while labelled_to < len(subwords.ids):
        start = max(0, labelled_to - margin)
        end = start + size
        stop = len(subwords.ids) if end >= len(subwords.ids) else end - margin
        own = slice(bisect_left(words.firsts, labelled_to), bisect_left(words.firsts, stop))
        if firsts := words.firsts[own]:
            result.append(Window(subwords.ids[start:end], own, [index - start for index in firsts]))
        labelled_to = stop
    return words, result


def _words(text: str, subwords: list[Span], word_ids: list[int | None]) -> Words:
    spans, firsts, lasts = words = Words([], [], [])
    for index, (start, end) in enumerate(subwords):
        start = end - len(text[start:end].lstrip())
        if start == end:
            continue
        # An uncased tokenizer leaves a final accent out of its offsets.
        if marks := _MARKS.match(text, end):
            end = marks.end()
        if spans and (
            start < spans[-1].end
            or (word_ids[index] == word_ids[firsts[-1]] and _INSIDE_WORD.match(text, start))
        ):
            spans[-1], lasts[-1] = Span(spans[-1].start, end), index
        else:
            spans.append(Span(start, end))
            firsts.append(index)
            lasts.append(index)
    return words
