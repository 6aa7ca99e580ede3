"""The prompts of CMAS's extractor, discriminator and predictor. All three begin alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from onoma_core.documents import Mention
from onoma_core.examples import Example
from onoma_core.labels import LabelSet
from onoma_core.llm.requests import Message
from onoma_core.llm.tables import Column, Style, Table
from prompts.entities import annotation_chat, example_labels, opening, write_entities
from prompts.rendering import examples, render
from prompts.shown import with_shown
from prompts.syntax import Parse

FEATURES_PER_SENTENCE = 5


@dataclass(frozen=True)
class Demonstration:
    """A pool sentence with the model's own annotation. `score` is the mean vote share of its entities."""

    text: str
    mentions: tuple[Mention, ...]
    score: float
    features: tuple[str, ...] = ()


@dataclass(frozen=True)
class Case:
    """What the three agents know of one target sentence. `guides` are those that ran before the predictor."""

    text: str
    labels: LabelSet
    style: Style
    nested: bool
    demonstrations: Sequence[Demonstration]
    mined_features: Sequence[str]
    features: Sequence[str] = ()
    helpfulness: Sequence[int] | None = None
    examples: Sequence[Example] = ()
    parse: Parse | None = None
    guides: Literal["none", "features", "scores"] = "none"

    def _opening_with(self, last: str) -> tuple[Message, ...]:
        """A small model follows a demonstration far better as a turn of the chat than as a quotation."""
        messages = list(opening(self.style, nested=self.nested))
        if self.style == "lines":
            messages[-2:-1] = _worked_example()
        for number, shown in enumerate(self.demonstrations, 1):
            question = render("cmas_demonstration", labels=self.labels, number=number, demonstration=shown)
            answer = write_entities(shown.mentions, self.labels, self.style)
            messages += [Message("user", question), Message("assistant", answer)]
        return with_shown([*messages, Message("user", last)], self.examples, self.labels, self.style)

    def feature_table(self) -> Table:
        """A small model picks among the mined features. Left free, it lists words and then tags them all."""
        choices = tuple(self.mined_features) if self.style == "lines" else ()
        return Table("features", (Column("word", choices),), FEATURES_PER_SENTENCE)

    def extractor_chat(self) -> tuple[Message, ...]:
        return self._opening_with(render("cmas_extractor", **vars(self), limit=FEATURES_PER_SENTENCE))

    def score_table(self) -> Table:
        count = len(self.demonstrations)
        numbers = Column("example", tuple(str(number) for number in range(1, count + 1)))
        return Table("scores", (numbers, Column("score", tuple("12345"))), count, count, numbered=True)

    def discriminator_chat(self) -> tuple[Message, ...]:
        return self._opening_with(render("cmas_discriminator", **vars(self)))

    def predictor_chat(self) -> tuple[Message, ...]:
        """The discriminator's conversation, continued, if there was one."""
        if self.guides == "none" or not self.demonstrations:
            return self._plain_chat()
        if self.guides == "features":
            return self._opening_with(render("cmas_predictor", **vars(self), unscored_features=self.features))
        scores = "I have no scores to give."
        if self.helpfulness:
            rows = [(str(number), str(score)) for number, score in enumerate(self.helpfulness, 1)]
            scores = self.score_table().write(rows, self.style)
        question = render("cmas_predictor", **vars(self))
        return *self.discriminator_chat(), Message("assistant", scores), Message("user", question)

    def _plain_chat(self) -> tuple[Message, ...]:
        """SILLM's prompt, which with no demonstrations is the self-annotator's."""
        *chat, question = annotation_chat(self.text, self.labels, self.style, nested=self.nested)
        if self.parse:
            question = Message("user", f"{render('parse', parse=self.parse)}\n\n{question.content}")
        shown = [Example(demonstration.text, demonstration.mentions) for demonstration in self.demonstrations]
        return with_shown([*chat, question], [*shown, *self.examples], self.labels, self.style)


@cache
def _worked_example() -> tuple[Message, ...]:
    """The last format example's question, asked the long way, to show that features are not copied."""
    example = examples("technical_examples")[-1]
    values = {"text": example["text"], "features": example["features"], "style": "lines"}
    scores = "\n".join(f"- {number} | {score}" for number, score in enumerate(example["helpfulness"], 1))
    return (
        Message("user", render("cmas_discriminator", **values)),
        Message("assistant", scores),
        Message("user", render("cmas_predictor", labels=example_labels(example), **values)),
    )
