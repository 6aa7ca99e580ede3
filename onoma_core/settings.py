"""The settings of the methods. docs/methods.md and docs/comparing.md explain each."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from onoma_core.errors import InputError
from onoma_core.examples import Example, read_examples
from onoma_core.labels import MAX_LABELS

DEFAULT_DETECTOR, DEFAULT_ENCODER = "dslim/bert-base-NER", "google-bert/bert-base-uncased"
MOST_SAMPLES = 50
POOL_VARIANTS = ("pool_strategy", "pool_threshold", "retrieval", "neighbours", "demonstrations", "shrink")
# The settings that make a variant of some methods, and mean nothing to the others.
VARIANTS = (*POOL_VARIANTS, "extractor", "discriminator", "syntax", "parser", "syntax_source", "hint", "vote")

PoolStrategy = Literal["two-stage", "entity-threshold", "sample-threshold"]
Syntax = Literal["none", "segmentation", "pos", "constituents", "dependencies"]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    seed: int = Field(0, ge=0)
    nested: bool = False
    split: bool = True
    max_chars: int = Field(600, ge=20, le=4000)
    join: bool = False
    samples: int = Field(5, ge=1, le=MOST_SAMPLES)
    temperature: float = Field(0.7, ge=0, le=2)

    pool: int = Field(50, ge=0, le=1_000_000)
    pool_strategy: PoolStrategy = "two-stage"
    pool_threshold: float = Field(0.8, gt=0, le=1)
    neighbours: int = Field(50, ge=1)
    demonstrations: int = Field(16, ge=0, le=100)
    embedder: str = "sentence-transformers/all-MiniLM-L6-v2"
    retrieval: Literal["voted", "nearest", "random-neighbours", "random"] = "voted"
    shrink: bool = True
    discriminator: bool = True
    extractor: bool = True

    # The sentences themselves and not their file, so that a run's identity changes with them.
    examples: tuple[Example, ...] = ()
    shots: int | None = Field(None, ge=0, le=100)

    syntax: Syntax = "none"
    parser: str = "en_core_web_sm"
    syntax_source: Literal["model", "parser", "both"] = "model"
    hint: Literal["front", "back"] = "front"
    vote: Literal["question", "conversation"] = "question"

    detector: str = DEFAULT_DETECTOR
    encoder: str = DEFAULT_ENCODER
    min_score: float = Field(0.3, ge=0, le=1)
    escalate: float = Field(0, ge=0, le=1)

    given_spans: bool = False
    clusters: int | None = Field(None, ge=1, le=MAX_LABELS)
    search: Literal["brute-force", "ternary"] = "brute-force"
    penalty: Literal["authors", "paper"] = "authors"

    @property
    def analyses_itself(self) -> bool:
        """Whether SALLM's model writes an analysis before it answers."""
        return self.syntax != "none" and self.syntax_source != "parser"

    def with_defaults(self, defaults: dict[str, Any]) -> "Settings":
        """A method's own defaults, for the settings that the user left alone."""
        return self.model_copy(update={k: v for k, v in defaults.items() if k not in self.model_fields_set})


def make_settings(**values: Any) -> Settings:
    """Settings from the values that are not None. `examples` may be the path of a labelled file."""
    if isinstance(path := values.get("examples"), str | Path):
        rest = make_settings(**values | {"examples": None})
        drawn = read_examples(Path(path), shots=rest.shots, seed=rest.seed, max_chars=rest.max_chars)
        return make_settings(**values | {"examples": drawn})
    try:
        return Settings(**{name: value for name, value in values.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        name = problem["loc"][0]
        if problem["type"] == "extra_forbidden":
            known = ", ".join(Settings.model_fields)
            raise InputError(f"There is no setting {name!r}. The settings are {known}.") from None
        raise InputError(f"The setting {name} is {problem['input']!r}. {problem['msg']}.") from None
