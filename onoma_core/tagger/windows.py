"""A text as the tagger sees it: whole words, in overlapping windows of subwords."""

from itertools import pairwise
from typing import NamedTuple

import regex

from onoma_core.documents import Span
from onoma_core.sentences import split_sentences
from onoma_core.subwords import SubwordSplitter

# Taggers are trained on sentences, and miss more as a window grows beyond a few of them.
WINDOW_SUBWORDS = 128

# In scripts without spaces, a name may begin at any subword.
_LETTER = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
_INSIDE_WORD = regex.compile(rf"(?V1)(?<={_LETTER}){_LETTER}")
_MARKS = regex.compile(r"\p{M}*")
_AFTER_A_SHORT_WORD = regex.compile(r"(?<=\b\w{1,5}\.[^\S\r\n]*\r?\n?[^\S\r\n]*)")


class Window(NamedTuple):
    """Subword ids, and the words that this window labels, each with the index of its first subword."""

    ids: list[int]
    words: list[Span]
    first_subwords: list[int]


def passages(text: str) -> list[Span]:
    """The text cut at the ends of its sentences, but not after what may be an abbreviation or an ordinal.

    Two sentences in a passage do little harm, and a cut in "Dr. rer. nat. Anna Weiß" loses the name.
    """
    starts = [sentence.start for sentence in split_sentences(text, len(text) + 1)]
    cuts = [start for start in starts[1:] if not _AFTER_A_SHORT_WORD.match(text, start)]
    return [Span(*pair) for pair in pairwise([*starts[:1], *cuts, len(text)])]


def windows(text: str, reader: SubwordSplitter) -> list[Window]:
    """Every word is labelled by exactly one window, in order, and has context on both sides there."""
    subwords = reader.read(text)
    words = _words_by_first_subword(text, subwords.spans, subwords.word_ids)
    size = min(WINDOW_SUBWORDS, reader.capacity)
    margin = size // 6
    result = []
    labelled_to = 0
    while labelled_to < len(subwords.ids):
        start = max(0, labelled_to - margin)
        end = start + size
        stop = len(subwords.ids) if end >= len(subwords.ids) else end - margin
        if firsts := [index for index in range(labelled_to, stop) if index in words]:
            spans = [words[index] for index in firsts]
            result.append(Window(subwords.ids[start:end], spans, [index - start for index in firsts]))
        labelled_to = stop
    return result


def _words_by_first_subword(text: str, spans: list[Span], word_ids: list[int | None]) -> dict[int, Span]:
    words: dict[int, Span] = {}
    first = -1
    for index, (start, end) in enumerate(spans):
        start = end - len(text[start:end].lstrip())
        if start == end:
            continue
        # An uncased tokenizer leaves a final accent out of its offsets.
        if marks := _MARKS.match(text, end):
            end = marks.end()
        if first >= 0 and (
            start < words[first].end
            or (word_ids[index] == word_ids[first] and _INSIDE_WORD.match(text, start))
        ):
            words[first] = Span(words[first].start, end)
        else:
            first = index
            words[first] = Span(start, end)
    return words
