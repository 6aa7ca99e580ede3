"""The prompt that asks for a sentence's entities."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from onoma_core.documents import Mention
from onoma_core.labels import Label, LabelSet
from onoma_core.llm.requests import Message
from onoma_core.llm.tables import Column, Style, Table
from prompts.rendering import examples, render


def non_entities(labels: LabelSet) -> tuple[str, ...]:
    """What a small model would rather call a span that fits no label. No prompt shows these."""
    choices = "none", "other", "date", "number", "process", "action", "property", "concept"
    return tuple(
        word for word in choices if not any(name.lower().startswith(word) for name in labels.shown_names)
    )


def entity_table(text: str, labels: LabelSet, *, may_reject: bool = False) -> Table:
    """With `may_reject`, a model that has written down a wrong span is not forced to give it a label."""
    options = labels.shown_names + (non_entities(labels) if labels and may_reject else ())
    # Room for a bare list of names, and a bound on a model that repeats itself.
    rows = 4 + max(len(text) // 6, len(text.encode()) // 8)
    return Table("entities", (Column("text", quotes=text), Column("label", options)), rows)


def write_entities(mentions: Iterable[Mention], labels: LabelSet, style: Style) -> str:
    rows = dict.fromkeys((" ".join(text.split()), labels.shown(label)) for text, label in mentions)
    return entity_table("", labels).write(rows, style)


def format_examples(style: Style) -> list[dict[str, Any]]:
    return examples("format_examples")[: None if style == "lines" else 1]


def example_labels(example: dict[str, Any]) -> LabelSet:
    return LabelSet(Label(*pair) for pair in example["labels"].items())


@cache
def opening(style: Style, *, nested: bool, judged: bool = False) -> tuple[Message, ...]:
    """The instructions and format examples that every prompt starts with, so that prefix caches hit.

    An answer that is `judged` afterwards should list too much rather than too little.
    """
    messages = [Message("system", render("system", style=style, nested=nested))]
    restraining = examples("technical_examples") if style == "lines" and not judged else []
    for example in format_examples(style) + restraining:
        labels = example_labels(example)
        messages.append(Message("user", render("annotate", labels=labels, text=example["text"])))
        messages.append(Message("assistant", write_entities(example["entities"], labels, style)))
    return tuple(messages)


def annotation_chat(
    text: str, labels: LabelSet, style: Style, *, nested: bool, judged: bool = False
) -> tuple[Message, ...]:
    question = Message("user", render("annotate", labels=labels, text=text))
    return *opening(style, nested=nested, judged=judged), question
