"""Reads a corpus's sentences on a Ray cluster, with the state that this process has fitted."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice, takewhile
from typing import Any, NamedTuple

from agents.workbench import Workbench
from graphs.method import Context
from graphs.registry import METHODS, load_method
from graphs.session import Session
from graphs.streaming import Part, Readings, pieces, read_sentence
from onoma_core.corpus import Source
from onoma_core.labels import LabelSet
from onoma_core.llm.cache import Cache
from onoma_core.llm.gateway import Usage
from onoma_core.llm.remote_cache import RemoteCache
from onoma_core.progress import no_progress
from onoma_core.ray_cluster import Cluster
from onoma_core.settings import Settings

# A batch ends with its slowest request, so it should hold many rounds of them; yet all workers need work.
_MOST_ROUNDS, _BATCHES_PER_WORKER = 16, 4


class _Done(NamedTuple):
    sentences: list[list[Part]]
    usage: Usage
    cache_keys: list[str]


class _Worker:
    def __init__(
        self, name: str, labels: LabelSet, settings: Settings, fitted: Any, session: Session, cache: Cache
    ) -> None:
        self._method = load_method(name, METHODS)
        self._session = session
        self._context = Context(Workbench(session.gateway(cache), labels, settings), fitted)
        self._loop = asyncio.new_event_loop()

    def __call__(self, texts: list[str]) -> _Done:
        bench = self._context.bench
        done = _Done([], Usage(), [])
        bench.gateway.usage, bench.gateway.cache.on_use = done.usage, done.cache_keys.append
        with self._session.isolated():
            reading = bench.each("", partial(read_sentence, self._method, self._context), texts)
            done.sentences.extend(self._loop.run_until_complete(reading))
        return done


async def read_on_ray(
    cluster: Cluster, name: str, context: Context, source: Source, total: int, session: Session
) -> Readings:
    bench, backend = context.bench, session.backend
    if not backend.in_process:
        # A server's limit is shared. A model in a worker's own process has none.
        cluster.workers = min(cluster.workers, backend.concurrency)
        backend = backend.model_copy(update={"concurrency": backend.concurrency // cluster.workers})
    size = backend.concurrency * _MOST_ROUNDS
    size = min(size, max(backend.concurrency, total // (cluster.workers * _BATCHES_PER_WORKER)))
    theirs = replace(session, backend=backend, progress=no_progress)
    cache = RemoteCache(cluster, bench.gateway.cache.folder)
    start = partial(_Worker, name, bench.labels, bench.settings, context.fitted, theirs, cache)

    stopped = threading.Event()
    texts = (
        piece.text for piece in takewhile(lambda _: not stopped.is_set(), pieces(source(), bench.settings))
    )
    unanswered = pieces(source(), bench.settings)
    advance = bench.progress("Finding entities", total)
    results = cluster.map_in_order(start, iter(lambda: list(islice(texts, size)), []))
    # Leaving the `with` waits for the thread, which ends once the workers have lost their cache.
    with ThreadPoolExecutor(1) as thread, closing(cache):
        try:
            while done := await asyncio.wrap_future(thread.submit(next, results, None)):
                bench.gateway.usage.add(replace(done.usage, new_prompt_tokens=0, new_completion_tokens=0))
                for key in done.cache_keys:
                    bench.gateway.cache.on_use(key)
                for parts, piece in zip(done.sentences, unanswered, strict=False):
                    if piece.span:
                        advance()
                    yield piece, parts
        finally:
            stopped.set()
        prompt, completion = cache.spent()
    bench.gateway.usage.add(Usage(new_prompt_tokens=prompt, new_completion_tokens=completion))
    list(unanswered)  # At its end, a source checks that it has not changed.
