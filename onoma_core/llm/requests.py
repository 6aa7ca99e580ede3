"""What is asked of a model, and what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from onoma_core.llm.tables import Table


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


def rough_tokens(messages: Sequence[Message]) -> int:
    """About right for English, with no tokenizer."""
    return sum(len(message.content.encode()) // 4 + 4 for message in messages)


@dataclass(frozen=True, slots=True)
class Request:
    """A chat to continue `samples` times. With a `table`, backends that can will enforce its shape."""

    messages: tuple[Message, ...]
    table: Table | None = None
    samples: int = 1
    temperature: float = 0.0
    max_tokens: int = 512
    seed: int = 0


@dataclass(frozen=True, slots=True)
class Ballot:
    """Asks how likely each of `options` is to follow each of `openings` in the model's reply.

    The answer's text is a JSON list with a row of log-probabilities per opening. If `closed`, the model
    must choose among the options, and only the tokens that tell them apart are read. Otherwise an option
    that is already under 0.4% as likely as a shorter one that it continues is read no further, and scores
    next to nothing.
    """

    messages: tuple[Message, ...]
    openings: tuple[str, ...]
    options: tuple[str, ...]
    closed: bool = True


# The last two mean that the model never answered; `Answer.text` then holds the cause.
Finish = Literal["stop", "length", "refusal", "too_long", "error"]


@dataclass(frozen=True, slots=True)
class Answer:
    """One sample. Tokens that several samples share are counted on the first of them."""

    text: str
    finish: Finish = "stop"
    prompt_tokens: int = 0
    completion_tokens: int = 0

    @property
    def received(self) -> bool:
        return self.finish not in ("error", "too_long")


class Draw(NamedTuple):
    """Which sample of a request is meant, how often it has been answered, and whether the last try failed."""

    sample: int
    attempt: int = 0
    failed_before: bool = False

    def seed(self, request: Request) -> int:
        return (request.seed * 10_000 + self.attempt * 100 + self.sample) % 2**31


class Backend(Protocol):
    @property
    def samples_at_once(self) -> bool:
        """Whether one call of `complete` can serve several draws."""

    async def complete(self, request: Request | Ballot, draws: Sequence[Draw]) -> list[Answer]:
        """Answer the first of `draws`, and as many of the following ones as the model returns."""

    async def close(self) -> None: ...
