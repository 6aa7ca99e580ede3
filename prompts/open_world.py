"""The prompts that ask for entities with no label set, and for what a label means."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from onoma_core.labels import LabelSet
from onoma_core.llm.requests import Message
from onoma_core.llm.tables import Column, Style, Table
from prompts.entities import entity_table, format_examples
from prompts.rendering import examples, one_line, render

TYPE_TABLE = Table("types", (Column("type"),), max_rows=8)
DESCRIPTION_TABLE = Table("definitions", (Column("definition"),), max_rows=1, min_rows=1)


def typed_mention_table(text: str, given: Sequence[str] = ()) -> Table:
    table = entity_table(text, LabelSet(()))
    if not given:
        return table
    mentions = Column("text", tuple(map(one_line, given)))
    return replace(table, columns=(mentions, table.columns[1]), min_rows=len(given), max_rows=len(given))


def mention_table(text: str) -> Table:
    table = typed_mention_table(text)
    return replace(table, columns=table.columns[:1])


def _question(
    text: str = "", *, given: Sequence[str] = (), types_only: bool = False, about: str = ""
) -> Message:
    return Message(
        "user", render("open_question", text=text, given=given, types_only=types_only, about=about)
    )


def one_turn_chat(text: str, style: Style, given: Sequence[str] = ()) -> tuple[Message, ...]:
    return *_one_turn_opening(style), _question(text, given=given)


@cache
def _one_turn_opening(style: Style) -> tuple[Message, ...]:
    messages = [Message("system", render("open_system", style=style))]
    for example in format_examples(style):
        answer = typed_mention_table("").write(example["entities"], style)
        messages += [_question(example["text"]), Message("assistant", answer)]
    return tuple(messages)


def types_chat(text: str, style: Style) -> tuple[Message, ...]:
    return *_two_turn_opening(style), _question(text, types_only=True)


def mentions_turn(types: Sequence[str], about: str, style: Style) -> tuple[Message, ...]:
    """The model's list of types, and the question about one of them."""
    return Message("assistant", TYPE_TABLE.write(([name] for name in types), style)), _question(about=about)


@cache
def _two_turn_opening(style: Style) -> tuple[Message, ...]:
    messages = [Message("system", render("open_system", style=style))]
    for example in format_examples(style):
        types = list(dict.fromkeys(label for _, label in example["entities"]))
        about = types[-1] if types else ""
        listing, question = mentions_turn(types, about, style)
        messages += [_question(example["text"], types_only=True), listing]
        if about:
            rows = ([text] for text, label in example["entities"] if label == about)
            messages += [question, Message("assistant", mention_table("").write(rows, style))]
    return tuple(messages)


def description_chat(name: str, mentions: Sequence[str], style: Style) -> tuple[Message, ...]:
    shown = examples("description_examples")
    messages = [Message("system", shown["instructions"])]
    for example in shown["examples"]:
        answer = DESCRIPTION_TABLE.write([[example["description"]]], style)
        messages += [Message("user", render("describe", **example)), Message("assistant", answer)]
    return *messages, Message("user", render("describe", name=name, examples=mentions))
