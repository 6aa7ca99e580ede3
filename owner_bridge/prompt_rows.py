"""The encoder's input: a stretch of a sentence, followed by filled-in templates."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from onoma_core.documents import Span
from onoma_core.errors import InputError
from onoma_core.subwords import SubwordReader, Subwords

SENTENCE_BRANCH = 0

_LONGEST_PROMPT = 256
_LONGEST_MENTION = 32
# Attention is quadratic in a row's length, so past this it is cheaper to read the sentence again.
_MOST_BRANCHES = 24


class MarkedText(NamedTuple):
    """A sentence, or a longer text, and the mentions to encode in it. They may overlap."""

    text: str
    spans: Sequence[Span]


class Slot(NamedTuple):
    """Where a row holds one mention: its subwords in the sentence, and each template's mask."""

    mention: int
    subwords: range
    masks: list[int]


@dataclass
class Row:
    """Each template is a branch, whose positions continue from the sentence's end."""

    ids: list[int]
    positions: list[int]
    branches: list[int]
    slots: list[Slot] = field(default_factory=list)


class RowBuilder:
    """A template holds `{}` for the mention, and `[MASK]`."""

    def __init__(self, reader: SubwordReader, templates: Sequence[str], *, packed: bool) -> None:
        self._reader = reader
        self._templates = [[self._ids(side) for side in template.split("{}")] for template in templates]
        self._mentions_per_row = _MOST_BRANCHES // len(templates) if packed else 1
        room = min(_LONGEST_PROMPT, reader.capacity) - max(len(a) + len(b) for a, b in self._templates)
        self._longest_mention = min(_LONGEST_MENTION, room // 4)
        self._window = room - self._longest_mention

    def rows(self, texts: Sequence[MarkedText]) -> list[Row]:
        """Mentions are numbered through all the texts, in the order given."""
        rows: list[Row] = []
        numbered = 0
        for text, spans in texts:
            subwords = self._reader.read(text)
            mentions = {
                numbered + index: self._locate(span, text, subwords) for index, span in enumerate(spans)
            }
            numbered += len(spans)
            rows += self._rows_of_text(subwords.ids or [self._reader.tokenizer.unk_token_id], mentions)
        return rows

    def _ids(self, words: str) -> list[int]:
        tokenizer = self._reader.tokenizer
        # Tokenizers that mark the start of a word expect a space before it.
        spaced = f" {words.strip()}" if words.strip(" .") else words
        ids = tokenizer(spaced.replace("[MASK]", tokenizer.mask_token), add_special_tokens=False)["input_ids"]
        return list(ids)

    def _locate(self, span: Span, text: str, subwords: Subwords) -> range:
        start, end = span
        if not 0 <= start < end <= len(text):
            raise InputError(f"The span {start} to {end} is empty or outside its text, {text!r:.60}.")
        first = bisect_right(subwords.spans, start, key=lambda subword: subword.end)
        stop = bisect_left(subwords.spans, end, key=lambda subword: subword.start)
        # A mention of characters that the tokenizer drops is read at the nearest subword.
        first = max(0, min(first, len(subwords.ids) - 1))
        return range(first, min(max(stop, first + 1), first + self._longest_mention))

    def _rows_of_text(self, ids: list[int], mentions: dict[int, range]) -> Iterator[Row]:
        waiting = sorted(mentions, key=lambda number: mentions[number].start)
        while waiting:
            leader = mentions[waiting[0]]
            start = max(0, min(leader.start - (self._window - len(leader)) // 2, len(ids) - self._window))
            stop = start + self._window
            # Followers need some context on their right too.
            reach = stop if stop >= len(ids) else max(leader.stop, stop - self._window // 8)
            group = [number for number in waiting[: self._mentions_per_row] if mentions[number].stop <= reach]
            waiting = [number for number in waiting if number not in group]
            yield self._row(ids[start:stop], start, {number: mentions[number] for number in group})

    def _row(self, ids: list[int], offset: int, mentions: dict[int, range]) -> Row:
        sentence = [*self._reader.opening, *ids]
        row = Row(list(sentence), list(range(len(sentence))), [SENTENCE_BRANCH] * len(sentence))
        shift = len(self._reader.opening) - offset
        for number, mention in mentions.items():
            slot = Slot(number, range(mention.start + shift, mention.stop + shift), [])
            for before, after in self._templates:
                branch = [
                    *before,
                    *(sentence[index] for index in slot.subwords),
                    *after,
                    *self._reader.closing,
                ]
                slot.masks.append(len(row.ids) + branch.index(self._reader.tokenizer.mask_token_id))
                row.ids += branch
                row.positions += range(len(sentence), len(sentence) + len(branch))
                row.branches += [row.branches[-1] + 1] * len(branch)
            row.slots.append(slot)
        return row
