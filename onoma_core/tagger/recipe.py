"""The choices that go into training a tagger."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from onoma_core.errors import InputError

DEFAULT_STUDENT_BASE = "FacebookAI/roberta-base"


class Recipe(BaseModel):
    """`freeze` is the share of the encoder's layers, from the lowest, that stay as they are."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    base: str = Field(DEFAULT_STUDENT_BASE, min_length=1)
    epochs: int | None = Field(None, ge=1, le=1000)
    learning_rate: float = Field(1e-4, gt=0, lt=1)
    batch_size: int = Field(8, ge=1)
    freeze: float = Field(0.5, ge=0, le=1)
    seed: int = Field(0, ge=0, lt=2**63)


def make_recipe(**values: Any) -> Recipe:
    """A recipe from the values that are not None."""
    try:
        return Recipe(**{name: value for name, value in values.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(
            f"The option {problem['loc'][0]} is {problem['input']!r}. {problem['msg']}."
        ) from None
