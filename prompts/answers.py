"""Reads a model's raw answer. One that cannot be read is never taken for "no entities"."""

from dataclasses import dataclass
from typing import Any, Literal

import regex

from onoma_core.documents import Mention
from onoma_core.labels import LabelSet
from prompts.answers_json import plain_key, read_value
from prompts.answers_lines import BULLET, NOTHING, Findings, answer_lines, read_lines, without_bullet
from prompts.json_values import json_values

# Anchored to the edges of a line, so that a mention may hold these tags.
_REASONING_START = regex.compile(r"^[ \t]*<(think|thinking|reasoning)>", regex.M | regex.I)
# Some chat templates put the opening tag in the prompt.
_REASONING_END = regex.compile(r"^[ \t]*</think>|</think>[ \t\r]*$", regex.M | regex.I)
_OWN_LINE = regex.compile(r"^[ \t]*- .* \| ", regex.M)
_SCORE_LINE = regex.compile(
    r"[|*\s]*(?:example\s*)?#?(\d{1,6})[*\s]*(?:[|:=.)]|-+>?\s)[*\s]*(?:score:?\s*)?(-?\d{1,6}(?:\.\d+)?)",
    regex.I,
)
_SCORE_KEYS = ("score", "helpfulness", "helpfulnessscore", "rating")
_ID_KEYS = ("example", "id", "exampleid", "index", "number", "demonstration")
_SCORES = range(1, 6)


@dataclass(frozen=True, slots=True)
class Reading:
    """The mentions of one answer, with labels as the model wrote them. `problem` says why it is not ok."""

    mentions: list[Mention]
    state: Literal["ok", "partial", "unreadable"]
    problem: str | None = None


def read_mentions(raw: str, labels: LabelSet | None, *, truncated: bool = False) -> Reading:
    """Reads the mentions in an answer of any common shape. `labels` only helps to tell shapes apart."""
    answer = _after_reasoning(raw)
    if answer is None:
        return Reading([], "unreadable", "the model's reasoning never ended")
    if not answer.strip():
        return Reading([], "unreadable", "the answer is empty")

    found, cut_off = Findings(labels), False
    if not _OWN_LINE.search(answer):
        found, cut_off = _read_json(answer, labels)
    if not found.mentions and not cut_off:
        in_lines = read_lines(answer.rpartition("\n")[0] if truncated else answer, labels)
        if in_lines.mentions or not (found.says_none or found.unread_items):
            found = in_lines

    if cut_off or truncated:
        problem = "the answer was cut off"
    elif found.unread_items:
        problem = f"{found.unread_items} of the answer's items could not be read"
    elif found.mentions or found.says_none:
        return Reading(found.mentions, "ok")
    else:
        problem = "the answer holds no list of entities"
    return Reading(found.mentions, "partial" if found.mentions else "unreadable", problem)


def read_strings(raw: str) -> list[str] | None:
    """Reads a list of words or phrases. None if the answer holds no such list."""
    answer = _after_reasoning(raw) or ""
    lines = answer_lines(answer)
    if items := [item for line in lines if BULLET.match(line) and (item := without_bullet(line))]:
        return [] if len(items) == 1 and NOTHING.fullmatch(items[0]) else items
    for parsed in json_values(answer):
        strings = _strings_in(parsed.value)
        if strings or (strings is not None and not parsed.cut_off):
            return strings
    return [] if any(NOTHING.fullmatch(line) for line in lines) else None


def read_scores(raw: str, count: int) -> list[int] | None:
    """Reads a score from 1 to 5 for each id from 1 to `count`. None if one is missing or out of range."""
    answer = _after_reasoning(raw) or ""
    pairs = [pair for parsed in json_values(answer) for pair in _scores_in(parsed.value)]
    if not pairs:
        matches = (_SCORE_LINE.match(line.removeprefix("- ")) for line in answer_lines(answer))
        pairs = [(match[1], match[2]) for match in matches if match]
    by_id = {_whole_number(key): _whole_number(score) for key, score in pairs}
    scores = [score for key in range(1, count + 1) if (score := by_id.get(key)) and score in _SCORES]
    return scores if len(scores) == count else None


def _after_reasoning(raw: str) -> str | None:
    """The answer that follows a reasoning model's thoughts. None if they never end."""
    answer = raw.removeprefix("\ufeff")
    while opening := _REASONING_START.search(answer):
        closing = regex.search(f"</{opening[1]}>", answer, regex.I, pos=opening.end())
        if not closing:
            return None
        answer = answer[closing.end() :]
    closing = _REASONING_END.search(answer)
    return answer[closing.end() :] if closing else answer


def _read_json(answer: str, labels: LabelSet | None) -> tuple[Findings, bool]:
    found, cut_off = Findings(labels), False
    for parsed in json_values(answer):
        cut_off |= parsed.cut_off
        # Empty brackets in the middle of a sentence are prose, not an answer.
        if parsed.value or parsed.value is None or parsed.ends_line:
            read_value(parsed.value, found)
    return found, cut_off


def _strings_in(value: Any) -> list[str] | None:
    if isinstance(value, dict):
        lists = [member for member in value.values() if isinstance(member, list)]
        value = lists[0] if len(lists) == 1 else None
    if not isinstance(value, list):
        return None
    items = [
        next(iter(item.values())) if isinstance(item, dict) and len(item) == 1 else item for item in value
    ]
    if not all(isinstance(item, str) for item in items):
        return None
    return [item.strip() for item in items if item.strip()]


def _scores_in(value: Any) -> list[tuple[Any, Any]]:
    if isinstance(value, list | tuple):
        return [pair for item in value for pair in _scores_in(item)]
    if not isinstance(value, dict):
        return []
    named = {plain_key(key): member for key, member in value.items()}
    ids = [named[key] for key in _ID_KEYS if key in named]
    scores = [named[key] for key in _SCORE_KEYS if key in named]
    if ids and scores:
        return [(ids[0], scores[0])]
    return [
        pair
        for key, member in value.items()
        for pair in (_scores_in(member) if isinstance(member, list | dict) else [(key, member)])
    ]


def _whole_number(written: Any) -> int | None:
    match = regex.fullmatch(r"(?:example|id)?[\s_#]*(\d{1,6})(?:\.0+|/5)?\s*", str(written), regex.I)
    return int(match[1]) if match else None
