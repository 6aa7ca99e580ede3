"""Where a run gets its answers and leaves its results."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from langsmith import tracing_context

from onoma_core.llm.cache import Cache, digest
from onoma_core.llm.config import BackendConfig
from onoma_core.llm.gateway import Gateway
from onoma_core.progress import Progress, no_progress
from onoma_core.runs.folder import RunWriter

DEFAULT_RUNS = Path("onoma-runs")


@dataclass(frozen=True)
class Session:
    backend: BackendConfig
    out: Path | None = None
    cache: Path | None = None
    offline: bool = False
    overwrite: bool = False
    progress: Progress = no_progress

    @asynccontextmanager
    async def open(self, identity: dict[str, Any]) -> AsyncIterator[tuple[Gateway, RunWriter]]:
        """`identity` is all but the backend that decides the results. It names the default folder too."""
        identity = identity | {"backend": self.backend.identity}
        folder = self.out or DEFAULT_RUNS / f"{identity['method']}-{digest(identity)[:8]}"
        # A LangSmith variable left in the shell must not send users' text anywhere.
        with (
            tracing_context(enabled=False),
            Cache(self.cache) as cache,
            RunWriter(folder, identity, overwrite=self.overwrite) as writer,
        ):
            cache.on_use = writer.add_cache_key
            gateway = Gateway(self.backend, cache, offline=self.offline)
            try:
                yield gateway, writer
            finally:
                await gateway.close()
