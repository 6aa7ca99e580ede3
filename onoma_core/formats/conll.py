"""Reads CoNLL files: one token a line, in whichever columns and tag scheme the file uses."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice, pairwise
from typing import Literal, NamedTuple

import regex

from onoma_core.documents import Document, Entity
from onoma_core.errors import InputError
from onoma_core.formats.conll_brackets import is_bracket_column, spans_from_brackets
from onoma_core.formats.limits import MAX_CHARACTERS, too_long

_SAMPLE_LINES = 2000
_PREFIX_MISSPELT = regex.compile(r"[BI](?:_.+)?|.+[-_][BI]")
_TAG = regex.compile(r"O|[BIESLUM]-\S.*", regex.I)
_CHUNK_TAGS = {"B-NP", "I-NP", "B-VP", "I-VP", "B-NC", "I-NC"}
_TAG_HEADERS = {"tag", "tags", "label", "labels", "ner", "ner_tag", "ner_tags"}


class TokenSpan(NamedTuple):
    """An entity counted in tokens, end exclusive."""

    start: int
    end: int
    label: str


class _Layout(NamedTuple):
    """`bare` tags have no prefix: `PER` in place of `I-PER`."""

    width: int
    token: int
    tag: int | None
    scheme: Literal["prefixed", "bare", "brackets"] = "prefixed"

    def fits(self, cells: Sequence[str]) -> bool:
        if len(cells) != self.width:
            return False
        return self.tag is None or self.scheme != "prefixed" or bool(_TAG.fullmatch(cells[self.tag]))


def looks_like_conll(lines: Iterable[str]) -> bool:
    """Whether the first lines are unmistakably CoNLL: nearly all tagged, some as O and some as entities."""
    rows = _sample_rows(islice(lines, _SAMPLE_LINES))
    layout = _find_layout(rows)
    if layout.tag is None or layout.scheme == "bare":
        return False
    tags = [cells[layout.tag].upper() for cells in rows if layout.fits(cells)]
    return len(tags) >= 0.8 * len(rows) and ("O" in tags or "_" in tags) and len(set(tags)) > 1


def read_conll(
    lines: Iterable[str], source: str, *, id_prefix: str = "", gold: bool
) -> Iterator[tuple[str, Document]]:
    """Each sentence's place and document. Tags become entities only with `gold`."""
    lines = iter(lines)
    head = list(islice(lines, _SAMPLE_LINES))
    rows = _sample_rows(head)
    layout = _find_layout(rows)
    if gold and rows and layout.tag is None:
        raise InputError(f"{source} has no column of entity tags. Tag each token, like O, B-PER or I-PER.")
    for count, (number, sentence) in enumerate(_sentences(chain(head, lines), layout, source), 1):
        place = f"{source}, line {number}"
        tags = [cells[layout.tag] for cells in sentence] if gold and layout.tag is not None else []
        if layout.scheme == "bare":
            if odd := next(filter(_PREFIX_MISSPELT.fullmatch, tags), None):
                raise InputError(
                    f"{place} begins a sentence that has the tag {odd!r}. Write tags like B-PER or I-PER."
                )
            tags = [tag if tag == "O" else f"I-{tag}" for tag in tags]
        spans = spans_from_brackets(tags, place) if layout.scheme == "brackets" else spans_from_tags(tags)
        document = from_tokens(f"{id_prefix}{count}", [cells[layout.token] for cells in sentence], spans)
        if len(document.text) > MAX_CHARACTERS:
            raise too_long(place)
        yield place, document


def from_tokens(document_id: str, tokens: Sequence[str], spans: Iterable[tuple[int, int, str]]) -> Document:
    """The document whose text is the tokens joined by spaces."""
    text = " ".join(tokens)
    starts = [0, *accumulate(len(token) + 1 for token in tokens)]
    offsets = ((starts[start], starts[end] - 1, label) for start, end, label in spans)
    entities = (Entity(start, end, text[start:end], label) for start, end, label in offsets)
    return Document(document_id, text, tuple(sorted(entities)))


def spans_from_tags(tags: Sequence[str]) -> list[TokenSpan]:
    """Decodes IO, BIO, BIOES and BILOU. An `I-` tag with nothing to continue starts an entity."""
    spans: list[TokenSpan] = []
    is_open = False
    for position, tag in enumerate(tags):
        prefix, _, label = tag.partition("-")
        prefix, label = prefix.upper(), label.strip()
        if is_open and prefix in ("I", "M", "E", "L") and label.casefold() == spans[-1].label.casefold():
            spans[-1] = spans[-1]._replace(end=position + 1)
        elif label:
            spans.append(TokenSpan(position, position + 1, label))
        is_open = prefix in ("B", "I", "M")
    return spans


def _cells(line: str) -> list[str]:
    # Not str.split(): a token may be a no-break space, or hold a space where tabs part the columns.
    line = line.removeprefix("\ufeff").strip(" \t\r\n")
    cells = (cell.strip(" ") for cell in line.split("\t" if "\t" in line else " "))
    return [cell for cell in cells if cell] if line.strip() else []


def _is_header(cells: Sequence[str]) -> bool:
    return any(cell.lower() in _TAG_HEADERS for cell in cells) and not any(map(_TAG.fullmatch, cells))


def _sample_rows(lines: Iterable[str]) -> list[list[str]]:
    rows = [cells for cells in map(_cells, lines) if cells and "-DOCSTART-" not in cells]
    rows = [cells for cells in rows if not cells[0].startswith("#")] or rows
    return rows[1:] if rows and _is_header(rows[0]) else rows


def _find_layout(rows: Sequence[Sequence[str]]) -> _Layout:
    if not rows:
        return _Layout(0, 0, None)
    width = Counter(map(len, rows)).most_common(1)[0][0]
    columns = list(zip(*(cells for cells in rows if len(cells) == width), strict=True))
    tagged = [n for n, column in enumerate(columns) if _is_tag_column(column)] if width > 1 else []
    # Words such as B-52 may make the tokens resemble tags, but less so than a column of entity tags does.
    clear = [n for n in tagged if _share_of_tags(columns[n]) >= 0.9]
    if any(_CHUNK_TAGS.isdisjoint(columns[n]) and set(columns[n]) != {"O"} for n in clear):
        tagged = clear
    if len(tagged) == width:
        tagged = tagged[1:]
    # CoNLL-2003 has chunk tags before the entity tags; GermEval has inner entities after them.
    tag = next((n for n in tagged[:-1] if _CHUNK_TAGS.isdisjoint(columns[n])), tagged[-1] if tagged else None)
    bare = tag is None and width > 1 and "O" in columns[-1]
    brackets = tag is None and width > 1 and is_bracket_column(columns[-1])
    if bare or brackets:
        tag = width - 1
    others = [n for n in range(width) if n != tag]
    token = next((n for n in others[:-1] if _holds_words(columns[n])), others[-1])
    return _Layout(width, token, tag, "bare" if bare else "brackets" if brackets else "prefixed")


def _share_of_tags(column: Sequence[str]) -> float:
    return sum(bool(_TAG.fullmatch(cell)) for cell in column) / len(column)


def _is_tag_column(column: Sequence[str]) -> bool:
    # A few strays among prefixed tags are mistakes; with no prefixed tag at all, the scheme is bare.
    tags = [cell for cell in column if _TAG.fullmatch(cell)]
    return len(tags) == len(column) or (2 * len(tags) >= len(column) and set(tags) != {"O"})


def _holds_words(column: Sequence[str]) -> bool:
    """False for the columns that come before the tokens: a document's name, or a running index."""
    repeats = sum(a == b for a, b in pairwise(column))
    if repeats >= max(0.7 * len(column), 3):
        return False
    numbers = [int(cell) for cell in column if cell.isdecimal() and len(cell) < 10]
    counts_up = all(b in (0, 1, a, a + 1) for a, b in pairwise(numbers))
    return len(numbers) < 0.9 * len(column) or not (counts_up or len(numbers) > 20)


def _sentences(lines: Iterable[str], layout: _Layout, source: str) -> Iterator[tuple[int, list[list[str]]]]:
    """Each sentence's first line number and rows."""
    rows: list[list[str]] = []
    first = 0
    for number, line in enumerate(chain(lines, [""]), 1):
        cells = _cells(line)
        if not cells or "-DOCSTART-" in cells:
            if rows:
                yield first, rows
            rows = []
        elif not first and _is_header(cells):
            continue
        # A hashtag is a token: it stands in the token column of a whole row.
        elif layout.fits(cells) and not (layout.token > 0 and cells[0].startswith("#")):
            first = first if rows else number
            rows.append(cells)
        elif not (cells[0] == "#" or (cells[0].startswith("#") and not rows)):
            tag = "" if layout.tag is None else f", with a tag like O or B-PER in column {layout.tag + 1}"
            raise InputError(
                f"{source}, line {number}: cannot read {line.strip()!r:.80}. "
                f"Give it {layout.width} columns like the other lines{tag}."
            )
