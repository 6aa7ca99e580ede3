"""Loading of published models."""

from collections.abc import Callable
from typing import Any, TypeVar

from onoma_core.errors import BackendError

Loaded = TypeVar("Loaded")


def load_pretrained(load: Callable[..., Loaded], name: str, **options: Any) -> Loaded:
    """Call a `from_pretrained`-like function, and explain a failure in one message."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        return load(name, **options)
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise BackendError(
            f"Could not load the model {name!r}: {cause} "
            "Give the name of a model on huggingface.co, or a folder that holds one."
        ) from error
