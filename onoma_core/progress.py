"""How long work reports its progress."""

from collections.abc import Callable

# Called with a stage's name and size. What it returns is called after each item.
Progress = Callable[[str, int], Callable[[], None]]


def no_progress(stage: str, total: int) -> Callable[[], None]:
    return lambda: None
