"""Annotated sentences as earlier turns of a chat: retrieved demonstrations, and gold examples."""

from collections.abc import Sequence

from onoma_core.examples import Example
from onoma_core.labels import LabelSet
from onoma_core.llm.requests import Message
from onoma_core.llm.tables import Style
from prompts.entities import write_entities
from prompts.rendering import render


def with_shown(
    chat: Sequence[Message], shown: Sequence[Example], labels: LabelSet, style: Style
) -> tuple[Message, ...]:
    """The chat with a turn for each sentence before its last question."""
    turns: list[Message] = []
    for example in shown:
        question = render("shown", labels=labels, text=example.text, first=not turns)
        answer = write_entities(example.in_labels(labels).mentions, labels, style)
        turns += [Message("user", question), Message("assistant", answer)]
    return *chat[:-1], *turns, chat[-1]
