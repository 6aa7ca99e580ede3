"""The cache of the machine that started a run, as the workers of a Ray cluster see it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import ray

from onoma_core.errors import OnomaError
from onoma_core.llm.cache import Cache
from onoma_core.llm.gateway import stored_answers
from onoma_core.ray_cluster import Cluster


class RemoteCache(Cache):
    """Each answer is on that machine's disk before its worker goes on, so a dead node takes none with it."""

    def __init__(self, cluster: Cluster, folder: Path) -> None:
        self.folder = folder
        self.on_use = lambda key: None
        self._keeper = cluster.on_this_node(_Keeper, folder.absolute())

    def close(self) -> None:
        """Every worker fails at its next use of the cache, and so stops spending."""
        ray.kill(self._keeper)

    def keep_reserve(self) -> None:
        self._call("keep_reserve")

    def spent(self) -> tuple[int, int]:
        """The prompt and completion tokens of all the answers that workers have brought, dead ones too."""
        return self._call("spent")

    def _read(self, key: str) -> Any:
        return self._call("read", key)

    def _merge(self, entries: Mapping[str, Any], stays: Callable[[Any, Any], bool]) -> dict[str, Any]:
        return self._call("merge", entries, stays)

    def _call(self, method: str, *arguments: Any) -> Any:
        result = ray.get(self._keeper.call.remote(method, *arguments))
        if isinstance(result, OnomaError):
            raise result
        return result


class _Keeper:
    def __init__(self, folder: Path) -> None:
        self._cache = Cache(folder)
        self._prompt_tokens = self._completion_tokens = 0

    def call(self, method: str, *arguments: Any) -> Any:
        try:
            return getattr(self, method)(*arguments)
        except OnomaError as error:
            return error  # Raised, it would arrive wrapped in Ray's traceback.

    def keep_reserve(self) -> None:
        self._cache.keep_reserve()

    def read(self, key: str) -> Any:
        return self._cache.get(key)

    def merge(self, entries: Mapping[str, Any], stays: Callable[[Any, Any], bool]) -> dict[str, Any]:
        for newest in (stored_answers(value)[-1] for key, value in entries.items() if key.startswith("llm:")):
            self._prompt_tokens += newest.prompt_tokens
            self._completion_tokens += newest.completion_tokens
        return self._cache.offer(entries, stays)

    def spent(self) -> tuple[int, int]:
        return self._prompt_tokens, self._completion_tokens
