"""Cuts a document into pieces that a model can take, and puts their entities back together."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex
import sentencex

from onoma_core.documents import Entity, Span
from onoma_core.errors import InputError
from onoma_core.grounding import without_overlaps
from onoma_core.word_edges import words

# A stretch of a document, and its entities with offsets in that stretch.
Window = tuple[Span, Sequence[Entity]]

_MAX_OVERLAP = 120

# sentencex is quadratic in the length of a paragraph of Chinese, so it gets one stretch at a time.
_STRETCH = 2000
_LOOKAHEAD = 200

_LINE = regex.compile(r"[^\r\n\u2029]*(?:\r\n?|[\n\u2029]|\Z)")
_WHOLE_LINE_BLOCK = regex.compile(r"[ \t]*(?:#{1,6}[ \t]|\||```|[-=*_]{3,}\s*$)")
_LIST_MARKER = regex.compile(r"[ \t]*(?:[-*+•]|(?<number>\d{1,3})[.)])[ \t]")
# sentencex reads some single line breaks as paragraph ends, and cannot take a lone surrogate.
_READ_AS_SPACE = regex.compile(r"[\r\n\p{Cs}]")


def split_sentences(text: str, max_chars: int = 600) -> list[Span]:
    """The sentences of a text, trimmed. One over `max_chars` comes as overlapping windows."""
    if max_chars < 1:
        raise InputError(f"max_chars is {max_chars}. Give a positive number of characters.")
    spans: list[Span] = []
    for block in _blocks(text):
        for start, end in pairwise([block.start, *_sentence_starts(text, block), block.end]):
            spans.extend(_windows(text, _trimmed(text, start, end), max_chars))
    return spans


def merge_windows(windows: Sequence[Window], *, nested: bool) -> list[Entity]:
    """Moves each window's entities to document offsets, each once and without cut-off fragments."""
    return [entity for run in _overlapping_runs(windows) for entity in _merged(run, nested=nested)]


def _overlapping_runs(windows: Sequence[Window]) -> Iterator[list[Window]]:
    """Windows that share no text cannot conflict, so a long document is merged a sentence at a time."""
    run: list[Window] = []
    end = 0
    for window in sorted(windows, key=lambda pair: pair[0]):
        if run and window[0].start >= end:
            yield run
            run = []
        run.append(window)
        end = max(end, window[0].end)
    yield run


def _merged(windows: Sequence[Window], *, nested: bool) -> list[Entity]:
    placed = [(window, [entity.moved(window.start) for entity in found]) for window, found in windows]
    whole = [
        entity
        for index, (window, entities) in enumerate(placed)
        for entity in entities
        if not any(
            _is_fragment(entity.span, window, *other) for other in placed[max(index - 1, 0) : index + 2]
        )
    ]
    return without_overlaps(whole, nested=nested)


def _is_fragment(span: Span, window: Span, neighbour: Span, neighbours_entities: Sequence[Entity]) -> bool:
    """Whether the span touches a cut edge of its window, and the neighbour had the better view."""
    cut_before = neighbour.start < window.start == span.start < neighbour.end
    cut_after = neighbour.start < span.end == window.end < neighbour.end
    if not (cut_before or cut_after):
        return False
    seen_with_context = neighbour.start < span.start and span.end < neighbour.end
    return seen_with_context or any(e.span != span and e.span.contains(span) for e in neighbours_entities)


def _blocks(text: str) -> Iterator[Span]:
    """Paragraphs, and Markdown's headings, list items and table rows. No sentence crosses one."""
    start = 0
    in_list = False
    for line in _LINE.finditer(text):
        content = line.group()
        marker = _LIST_MARKER.match(content)
        if not content.strip() or _WHOLE_LINE_BLOCK.match(content):
            yield Span(start, line.start())
            yield Span(*line.span())
            start, in_list = line.end(), False
        # A wrapped line may start with a number: "Apollo\n11. Then..." is no list.
        elif marker and (in_list or start == line.start() or marker["number"] in (None, "1")):
            yield Span(start, line.start())
            start, in_list = line.start(), True
        if content.endswith("\u2029"):
            yield Span(start, line.end())
            start, in_list = line.end(), False
    yield Span(start, len(text))


def _sentence_starts(text: str, block: Span) -> Iterator[int]:
    marker = _LIST_MARKER.match(text, block.start, block.end)
    position = marker.end() if marker else block.start
    while position < block.end:
        stretch = _READ_AS_SPACE.sub(" ", text[position : min(position + _STRETCH, block.end)])
        is_last = position + _STRETCH >= block.end
        settled = len(stretch) if is_last else _STRETCH - _LOOKAHEAD
        found = (boundary["start_index"] for boundary in sentencex.get_sentence_boundaries("en", stretch))
        starts = [position + offset for offset in found if 0 < offset < settled]
        yield from starts
        if is_last:
            return
        position = starts[-1] if starts else position + settled - _LOOKAHEAD


def _trimmed(text: str, start: int, end: int) -> Span:
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    return Span(start, end)


def _windows(text: str, sentence: Span, max_chars: int) -> Iterator[Span]:
    overlap = min(max_chars // 2, _MAX_OVERLAP)
    start = covered = sentence.start
    while sentence.end - start > max_chars:
        # One character more than fits shows whether the last word is whole.
        units = words(text[start : start + max_chars + 1])
        length = max((unit.end for unit in units if unit.end <= max_chars), default=max_chars)
        if start + length <= covered:
            # The next word does not fit beside the overlap.
            start = _trimmed(text, covered, sentence.end).start
            continue
        yield _trimmed(text, start, start + length)
        covered = start + length
        step = next((u.start for u in units if max(length - overlap, 1) <= u.start < length), length)
        start = _trimmed(text, start + step, sentence.end).start
    if start < sentence.end:
        yield Span(start, sentence.end)
