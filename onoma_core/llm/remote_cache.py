"""The cache of the machine that started a run, as the workers of a Ray cluster see it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import ray

from onoma_core.cluster import Cluster
from onoma_core.errors import OnomaError
from onoma_core.llm.cache import Cache


class RemoteCache(Cache):
    """Each answer is on that machine's disk before its worker goes on, so a dead node takes none with it."""

    def __init__(self, cluster: Cluster, folder: Path) -> None:
        self.folder = folder
        self.on_use = lambda key: None
        self._keeper = cluster.on_this_node(_Keeper, folder.absolute())

    def _read(self, key: str) -> Any:
        return self._call("_read", key)

    def _merge(self, entries: Mapping[str, Any], stays: Callable[[Any, Any], bool]) -> dict[str, Any]:
        return self._call("_merge", entries, stays)

    def _call(self, method: str, *arguments: Any) -> Any:
        result = ray.get(self._keeper.call.remote(method, *arguments))
        if isinstance(result, OnomaError):
            raise result
        return result


class _Keeper:
    def __init__(self, folder: Path) -> None:
        self._cache = Cache(folder)

    def call(self, method: str, *arguments: Any) -> Any:
        try:
            return getattr(self._cache, method)(*arguments)
        except OnomaError as error:
            return error  # Raised, it would arrive wrapped in Ray's traceback.
