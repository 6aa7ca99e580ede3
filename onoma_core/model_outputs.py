"""Caches what the small models compute. It shapes prompts, so a replay must see the very same values."""

import base64
import io
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any, TypeVar

import numpy as np

from onoma_core.concurrency import on_model_thread
from onoma_core.llm.cache import Cache, digest
from onoma_core.pretrained import model_identity
from onoma_core.progress import Progress, no_progress

Input = TypeVar("Input")

_BATCH = 128


class ModelOutputs:
    """Serves one run. Each model is loaded at its first miss, if there is one."""

    def __init__(self, store: Cache, *, offline: bool, progress: Progress = no_progress) -> None:
        self._cache, self._offline, self._progress = store, offline, progress
        self._identity = cache(model_identity)

    async def get(
        self,
        kind: str,
        model: str,
        inputs: Sequence[Input],
        compute: Callable[[list[Input]], Sequence[Any]],
    ) -> list[Any]:
        """One JSON value per input. `compute` sees only the inputs that the cache lacks."""
        keys = [f"{kind}:{digest(self._identity(model), item)}" for item in inputs]
        by_key = dict(zip(keys, inputs, strict=True))
        values = {key: self._cache.get(key) for key in by_key}
        missing = [key for key, value in values.items() if value is None]
        if missing and self._offline:
            raise self._cache.miss(f"{kind} by {model} of {by_key[missing[0]]!r:.80}")

        def fill(batch: list[str]) -> None:
            # Another task may have stored some of these meanwhile, and its values must stand.
            values.update((key, self._cache.get(key)) for key in batch)
            if todo := [key for key in batch if values[key] is None]:
                computed = compute([by_key[key] for key in todo])
                values.update(self._cache.offer(dict(zip(todo, computed, strict=True))))

        starts = range(0, len(missing), _BATCH)
        advance = (self._progress if len(starts) > 2 else no_progress)(f"Computing {kind}s", len(starts))
        for start in starts:
            await on_model_thread(fill, missing[start : start + _BATCH])
            advance()
        return [values[key] for key in keys]

    def loaded(self, load: Callable[..., Any], model: str, *arguments: Any) -> Any:
        return _load_once(load, self._identity(model), model, *arguments)


@lru_cache(maxsize=4)
def _load_once(load: Callable[..., Any], identity: str, *arguments: Any) -> Any:
    return load(*arguments)


def pack_array(array: np.ndarray) -> str:
    """An array as JSON-safe text, in half precision."""
    buffer = io.BytesIO()
    np.save(buffer, array.astype(np.float16), allow_pickle=False)
    return base64.b64encode(buffer.getvalue()).decode()


def unpack_array(packed: str) -> np.ndarray:
    return np.load(io.BytesIO(base64.b64decode(packed)), allow_pickle=False)
