"""The conversation of ChatIE, Decomposed-QA and SALLM, which ask for one label's entities a turn."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

from onoma_core.documents import Mention
from onoma_core.labels import LabelSet
from onoma_core.llm.requests import Message
from onoma_core.llm.tables import Column, Style, Table
from onoma_core.settings import Settings
from prompts import syntax
from prompts.entities import entity_table, example_labels, format_examples, opening, write_entities
from prompts.rendering import examples, render


@dataclass(frozen=True)
class Dialogue:
    """The turns so far. `preamble` presents the text, and goes in front of the next question."""

    text: str
    labels: LabelSet
    style: Style
    messages: tuple[Message, ...]
    preamble: str = ""
    ending: str = ""

    def chat(self, question: str) -> tuple[Message, ...]:
        return *self.messages, Message("user", f"{self.preamble}\n\n{question}".strip())

    def after(self, question: str, answer: str) -> Self:
        return replace(self, messages=(*self.chat(question), Message("assistant", answer)), preamble="")

    def types_question(self) -> tuple[str, Table]:
        return _question("types"), label_table(self.labels)

    def after_types(self, names: Iterable[str]) -> Self:
        question, table = self.types_question()
        return self.after(question, table.write(([self.labels.shown(name)] for name in names), self.style))

    def mentions_question(self, label: str) -> tuple[str, Table]:
        """A small model may give another label, or it would have to accept all that it writes down."""
        shown = self.labels.shown(label)
        table = entity_table(self.text, self.labels, may_reject=True)
        if self.style == "json":
            table = replace(table, columns=(table.columns[0], Column("label", (shown,))))
        return f"{_question('mentions', label=shown)} {self.ending}".strip(), table

    def after_mentions(self, label: str, texts: Iterable[str]) -> Self:
        answer = write_entities((Mention(text, label) for text in texts), self.labels, self.style)
        return self.after(self.mentions_question(label)[0], answer)

    def after_analysis(self, question: str, answer: str) -> Self:
        """The text is shown again, or a small model takes the analysis's rows for the entities."""
        return replace(self.after(question, answer), preamble=render("annotate", **vars(self)))

    def analysis_question(self, settings: Settings) -> tuple[str, Table]:
        """Given a parse, the model has no need to repeat it, and reasons on from it."""
        name = syntax.NAMES[settings.syntax]
        if settings.syntax_source == "both":
            return _question("phrases", name=name), syntax.noun_phrase_table(self.text)
        return _question("analysis", name=name), syntax.analysis_table(self.text, settings.syntax)


def label_table(labels: LabelSet) -> Table:
    return Table("labels", (Column("label", labels.shown_names),), len(labels))


def order_chat(labels: LabelSet, style: Style) -> tuple[Message, ...]:
    form = label_table(labels).write([["..."]], style)
    return (Message("user", f"{render('labels', labels=labels)}\n\n{_question('order')} Write:\n{form}"),)


def open_dialogue(
    text: str,
    labels: LabelSet,
    style: Style,
    settings: Settings,
    *,
    lists_types: bool = False,
    parse: syntax.Parse | None = None,
) -> Dialogue:
    earlier = _earlier_dialogues(labels, style, settings, lists_types)
    return _present(Dialogue(text, labels, style, earlier), settings, parse)


def _present(dialogue: Dialogue, settings: Settings, parse: syntax.Parse | None) -> Dialogue:
    hint = "" if settings.syntax == "none" else _question("hint", name=syntax.NAMES[settings.syntax])
    front, back = (hint, "") if settings.hint == "front" else ("", hint)
    preamble = render("dialogue_text", labels=dialogue.labels, text=dialogue.text, hint=front, parse=parse)
    return replace(dialogue, preamble=preamble, ending=back)


@lru_cache(maxsize=8)
def _earlier_dialogues(
    labels: LabelSet, style: Style, settings: Settings, lists_types: bool
) -> tuple[Message, ...]:
    """The invented examples of the other methods' prompts, then any gold ones, each asked in this way."""
    plain = settings.model_copy(update={"syntax": "none"})
    invented = format_examples(style) + (examples("technical_examples") if style == "lines" else [])
    shown = [(e["text"], example_labels(e), e["entities"]) for e in invented]
    shown += [(e.text, labels, e.in_labels(labels).mentions) for e in settings.examples]
    messages = opening(style, nested=settings.nested)[:1]
    for text, own_labels, mentions in shown:
        dialogue = _present(Dialogue(text, own_labels, style, messages), plain, None)
        messages = _answered(dialogue, mentions, lists_types)
    if settings.syntax != "none":
        example = examples("syntax_example")
        messages = _answered(_analysed(example, style, settings, messages), example["entities"], lists_types)
    return messages


def _answered(
    dialogue: Dialogue, mentions: Sequence[Sequence[str]], lists_types: bool
) -> tuple[Message, ...]:
    asked = list(dict.fromkeys(label for _, label in mentions)) if lists_types else dialogue.labels.names
    if lists_types:
        dialogue = dialogue.after_types(asked)
    for label in asked:
        dialogue = dialogue.after_mentions(label, (text for text, own in mentions if own == label))
    return dialogue.messages


def _analysed(
    example: dict[str, Any], style: Style, settings: Settings, before: tuple[Message, ...]
) -> Dialogue:
    tokens = [syntax.Token(*row) for row in example["tokens"]]
    parse = None if settings.syntax_source == "model" else syntax.write_parse(tokens, settings.syntax)
    dialogue = _present(Dialogue(example["text"], example_labels(example), style, before), settings, parse)
    if settings.syntax_source == "parser":
        return dialogue
    rows = example["phrases"]
    if settings.syntax_source == "both":
        rows = [[phrase] for phrase, category in rows if category == "NP"]
    elif settings.syntax != "constituents":
        rows = syntax.token_rows(tokens, settings.syntax)
    question, table = dialogue.analysis_question(settings)
    return dialogue.after_analysis(question, table.write(rows, style))


def _question(which: str, /, **values: str) -> str:
    return examples("dialogue_questions")[which].format(**values)
