"""A text as the tagger sees it: whole words, in overlapping windows of subwords."""

from typing import NamedTuple

import regex

from onoma_core.documents import Span
from onoma_core.subwords import SubwordReader

# Taggers are trained on sentences, and miss more as a window grows beyond a few of them.
WINDOW_SUBWORDS = 128

# In scripts without spaces, a name may begin at any subword.
_LETTER = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
_INSIDE_WORD = regex.compile(rf"(?V1)(?<={_LETTER}){_LETTER}")
_MARKS = regex.compile(r"\p{M}*")


class Window(NamedTuple):
    """Subword ids, and the words that this window labels, each with the index of its first subword."""

    ids: list[int]
    words: list[Span]
    first_subwords: list[int]


def windows(text: str, reader: SubwordReader) -> list[Window]:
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


def _words_by_first_subword(text: str, spans: list[Span], word_ids: list[int]) -> dict[int, Span]:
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
