"""Reads mentions from answers written as lines: lists, tables and `text (TYPE)`."""

from dataclasses import dataclass, field

import regex

from onoma_core.documents import Mention
from onoma_core.labels import LabelSet

BULLET = regex.compile(r"(?:[-*+•]|\d{1,3}[.)])(?:\s+|$)")
NOTHING = regex.compile(
    r"[\s*_`\"']*(?:none|n/a|not an entity|no (?:named )?entit(?:y|ies)(?: found)?)[\s*_`\"'.]*", regex.I
)
LABEL_LIKE = regex.compile(r"[\w/&-]+(?: [\w/&-]+){0,3}")

_FENCE = regex.compile(r"```\w*")
_HALF_A_CHARACTER = regex.compile(r"\p{Cs}")
_HEADING = regex.compile(r".*:\**|#+ .+|\*\*[^*]+\*\*")
_PREAMBLE = regex.compile(r"\b(?:answer|entities|results?|output|here|following|found)\b", regex.I)
_EMPHASIS = "*`\"' \t"
_BRACKETED_LABEL = regex.compile(r"(?<text>.*\S)\s*[(\[](?<label>[^()\[\]]+)[)\]][.,;]?")
_SEPARATOR = regex.compile(r":\**\s|\s(?:[-–—=]|[-=]>|→)\s|\t")
_TABLE_RULE = regex.compile(r"(?=.*\|)(?=.*--)[|:\s-]+")
_LABEL_HEADER = regex.compile(r"\b(?:label|type|category|tag|class)\b", regex.I)
_NUMBER_HEADER = regex.compile(r"#|no\.?|id|index|", regex.I)


@dataclass
class Findings:
    """What has been read from an answer so far."""

    labels: LabelSet | None
    mentions: list[Mention] = field(default_factory=list)
    unread_items: int = 0
    says_none: bool = False

    def is_label(self, written: object) -> bool:
        return isinstance(written, str) and self.labels is not None and bool(self.labels.resolve(written))

    @property
    def only_label(self) -> str | None:
        return self.labels.names[0] if self.labels is not None and len(self.labels) == 1 else None

    def add(self, text: str, label: str | None) -> None:
        if label and NOTHING.fullmatch(label) and not self.is_label(label):
            self.says_none = True
        elif text.strip() and label and label.strip() and not _HALF_A_CHARACTER.search(text + label):
            self.mentions.append(Mention(text.strip(), label.strip()))
        else:
            self.unread_items += 1


def answer_lines(answer: str) -> list[str]:
    """The lines with content. Unlike `splitlines`, this leaves a U+2028 inside a mention alone."""
    lines = (line.strip() for line in answer.split("\n"))
    return [line for line in lines if line and not _FENCE.fullmatch(line)]


def without_bullet(line: str) -> str:
    bullet = BULLET.match(line)
    return line[bullet.end() :] if bullet else line


def read_lines(answer: str, labels: LabelSet | None) -> Findings:
    found = Findings(labels)
    lines = answer_lines(answer)
    heading = found.only_label if all(map(BULLET.match, lines)) else None
    columns = (0, 1)
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        item = without_bullet(line)
        if not item or _TABLE_RULE.fullmatch(line):
            continue
        if _TABLE_RULE.fullmatch(following):
            columns = _text_and_label_columns(_cells(line))
        elif line.startswith("|"):
            cells = [*_cells(line), *[""] * (max(columns) + 1)]
            found.add(cells[columns[0]], cells[columns[1]])
        elif NOTHING.fullmatch(item):
            found.says_none = True
        elif _is_heading(line, found):
            heading = _heading_label(item.strip(_EMPHASIS + "#:"), found)
        elif read_labelled_item(item, found):
            continue
        elif BULLET.match(line):
            found.add(item, heading)
    # Prose has brackets and headings too, so unknown labels need a known one, or a bar, beside them.
    if labels is not None and "|" not in answer and not any(found.is_label(m.label) for m in found.mentions):
        found.unread_items += len(found.mentions)
        found.mentions.clear()
    return found


def read_labelled_item(item: str, found: Findings) -> bool:
    """Reads an item that carries its own label. False if it has none."""
    text, bar, label = item.rpartition(" | ")
    if not bar and found.is_label(item.rpartition("|")[2]):
        text, bar, label = item.rpartition("|")
    if bar:
        found.add(text, label)
        return True
    if bracketed := _BRACKETED_LABEL.fullmatch(item):
        label = bracketed["label"].strip(_EMPHASIS)
        if found.is_label(label) or label.isupper() or NOTHING.fullmatch(label):
            found.add(bracketed["text"], label)
            return True
    separators = list(_SEPARATOR.finditer(item))
    if separators and found.is_label(label := item[separators[-1].end() :].strip(_EMPHASIS + ".,")):
        found.add(item[: separators[-1].start()], label)
        return True
    if separators and (named := _label_named(item[: separators[0].start()], found)):
        listed = item[separators[0].end() :]
        if NOTHING.fullmatch(listed):
            found.says_none = True
        else:
            for text in regex.split(r"[,;]\s", listed):
                found.add(text, named)
        return True
    return False


def _is_heading(line: str, found: Findings) -> bool:
    return found.is_label(line) or (" | " not in line and _HEADING.fullmatch(line) is not None)


def _heading_label(title: str, found: Findings) -> str | None:
    """The label of the bullets under a heading. An unknown one still ends the section before it."""
    if named := _label_named(title, found):
        return named
    if _PREAMBLE.search(title):
        return found.only_label
    return title if LABEL_LIKE.fullmatch(title) else None


def _label_named(title: str, found: Findings) -> str | None:
    title = title.strip(_EMPHASIS)
    return next((name for name in (title, title.removesuffix("s")) if found.is_label(name)), None)


def _cells(row: str) -> list[str]:
    cells = regex.split(r"(?<!\\)\|", row.removeprefix("|").removesuffix("|"))
    return [cell.replace(r"\|", "|").strip("*` \t") for cell in cells]


def _text_and_label_columns(header: list[str]) -> tuple[int, int]:
    named = [column for column, title in enumerate(header) if not _NUMBER_HEADER.fullmatch(title)]
    label = next((column for column in named if _LABEL_HEADER.search(header[column])), len(header) - 1)
    return next((column for column in named if column != label), 0), label
