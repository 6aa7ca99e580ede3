"""Where a run gets its answers and leaves its results."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, aclosing, asynccontextmanager, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from langchain_core.runnables.config import var_child_runnable_config
from langsmith import tracing_context

from onoma_core.corpus import Survey
from onoma_core.errors import InputError, StorageError
from onoma_core.labels import LabelSet
from onoma_core.llm.budget import Limits
from onoma_core.llm.cache import Cache, digest
from onoma_core.llm.config import BackendConfig, ChatModelConfig
from onoma_core.llm.gateway import Gateway
from onoma_core.progress import Progress, no_progress
from onoma_core.runs.folder import DEFAULT_RUNS
from onoma_core.runs.writer import FolderBusyError, RunWriter
from onoma_core.settings import Settings


def run_identity(method: str, corpus: Survey, labels: LabelSet, settings: Settings) -> dict[str, Any]:
    """All but the backend that decides a run's results."""
    return {
        "method": method,
        "input": corpus.identity,
        "labels": [asdict(label) for label in labels],
        "settings": settings.model_dump(exclude_defaults=True),
    }


@dataclass(frozen=True)
class Session:
    backend: BackendConfig
    out: Path | None = None
    cache: Path | None = None
    offline: bool = False
    overwrite: bool = False
    limits: Limits = field(default_factory=Limits)
    ray: str | None = None
    langsmith: bool = False
    progress: Progress = no_progress

    def __post_init__(self) -> None:
        if self.ray and self.limits != Limits():
            raise InputError(
                "--max-tokens and --max-cost do not work with --ray: a dead worker's spending is unknown. "
                "Check the cost with --dry-run and leave them out, or leave out --ray."
            )
        if self.ray and isinstance(self.backend, ChatModelConfig):
            raise InputError(
                "A chat model and its key are not sent to Ray's workers. Use --base-url instead."
            )

    def gateway(self, cache: Cache) -> Gateway:
        return Gateway(self.backend, cache, offline=self.offline, limits=self.limits)

    @contextmanager
    def isolated(self) -> Iterator[None]:
        """Keeps our graphs from a caller's callbacks and checkpointer, and unless asked, from LangSmith."""
        inherited = var_child_runnable_config.set(None)
        try:
            with tracing_context(enabled=None if self.langsmith else False):
                yield
        finally:
            var_child_runnable_config.reset(inherited)

    @asynccontextmanager
    async def open(
        self, identity: dict[str, Any], *, with_labels: bool = False
    ) -> AsyncIterator[tuple[Gateway, RunWriter]]:
        """The identity names the default folder, so that the same command resumes."""
        identity = identity | {"backend": self.backend.identity}
        folder = self.out or DEFAULT_RUNS / f"{identity['method'].replace(':', '-')}-{digest(identity)[:8]}"
        with self.isolated(), Cache(self.cache) as cache, ExitStack() as stack:
            writer = RunWriter(folder, identity, overwrite=self.overwrite, with_labels=with_labels)
            while True:
                try:
                    stack.enter_context(writer)
                    break
                except FolderBusyError:
                    if self.out:
                        raise
                    # The very same run is under way, and its answers will be in the cache.
                    await asyncio.sleep(0.1)
            cache.on_use = writer.add_cache_key
            async with aclosing(self.gateway(cache)) as gateway:
                try:
                    yield gateway, writer
                except (StorageError, OSError):
                    await gateway.land()
                    raise
