"""Loading of published models."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from onoma_core.errors import BackendError

Loaded = TypeVar("Loaded")

# Reading gigabytes would take seconds, and training changes nearly every weight.
_PROBES, _PROBE_BYTES = 512, 512


def model_identity(name: str) -> str:
    """What cache keys call a model. A folder goes by its weights, since it may be trained again."""
    files = sorted(file for kind in ("safetensors", "bin") for file in Path(name).glob(f"*.{kind}"))
    if not files:
        return name
    fingerprint = hashlib.sha256()
    for file in files:
        size = file.stat().st_size
        with file.open("rb") as weights:
            for offset in range(0, size, size // _PROBES + 1):
                weights.seek(offset)
                fingerprint.update(weights.read(_PROBE_BYTES))
    return f"folder-{fingerprint.hexdigest()[:16]}"


def load_pretrained(load: Callable[..., Loaded], name: str, **options: Any) -> Loaded:
    """Call a `from_pretrained`-like function, and explain a failure in one message."""
    from safetensors import SafetensorError
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        return load(name, **options)
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).strip().splitlines()[0]
        raise BackendError(
            f"Could not load the model {name!r}: {cause} "
            "Give the name of a model on huggingface.co, or a folder that holds one."
        ) from error
