"""Caches what the small models compute. It shapes prompts, so a replay must see the very same values."""

import base64
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from onoma_core.concurrency import on_model_thread
from onoma_core.llm.cache import Cache, digest

Input = TypeVar("Input")

_BATCH = 256


@dataclass(frozen=True)
class ModelOutputs:
    cache: Cache
    offline: bool

    async def get(
        self, kind: str, model: str, inputs: Sequence[Input], compute: Callable[[list[Input]], Sequence[Any]]
    ) -> list[Any]:
        """One JSON value per input. `compute` sees only the inputs that the cache lacks."""
        keys = [f"{kind}:{digest(model, item)}" for item in inputs]
        values = {key: self.cache.get(key) for key in dict.fromkeys(keys)}
        missing = list(
            {key: item for key, item in zip(keys, inputs, strict=True) if values[key] is None}.items()
        )
        if missing and self.offline:
            raise self.cache.miss(f"{kind} by {model} of {missing[0][1]!r:.80}")

        def fill(batch: list[tuple[str, Input]]) -> None:
            # Another task may have stored some of these meanwhile, and its values must stand.
            values.update((key, self.cache.get(key)) for key, _ in batch)
            if todo := {key: item for key, item in batch if values[key] is None}:
                values.update(zip(todo, compute(list(todo.values())), strict=True))
                self.cache.put((key, values[key]) for key in todo)

        for start in range(0, len(missing), _BATCH):
            await on_model_thread(fill, missing[start : start + _BATCH])
        return [values[key] for key in keys]


def pack_array(array: np.ndarray) -> str:
    """An array as JSON-safe text, in half precision."""
    buffer = io.BytesIO()
    np.save(buffer, array.astype(np.float16), allow_pickle=False)
    return base64.b64encode(buffer.getvalue()).decode()


def unpack_array(packed: str) -> np.ndarray:
    return np.load(io.BytesIO(base64.b64decode(packed)), allow_pickle=False)
