"""A method that stays fitted and connected between calls, and writes no run folder."""

import asyncio
import threading
import weakref
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

from agents.workbench import Workbench
from graphs.method import Context, FitState
from graphs.runner import choose_method
from graphs.session import Session
from graphs.streaming import collect, fit, read_here
from onoma_core.corpus import Source, survey_aside
from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.labels import LabelSet
from onoma_core.llm.cache import Cache
from onoma_core.llm.gateway import Gateway, Usage
from onoma_core.settings import Settings

Result = TypeVar("Result")


class ResidentMethod:
    """It works on an event loop of its own, so any thread or loop may call it, and many at once.

    All calls share the connections, the limit on concurrency and the spending limits. Each returns a
    future, for `concurrency.wait_for` or `asyncio.wrap_future`.
    """

    def __init__(self, name: str, labels: LabelSet, settings: Settings, session: Session) -> None:
        if session.out or session.ray:
            raise InputError("This runs in one process and writes no run folder. Leave out `out` and `ray`.")
        self._method, settings, session = choose_method(name, labels, settings, session)
        self._session = session
        self._bench = Workbench(session.gateway(Cache(session.cache)), labels, settings, session.progress)
        self._fit: FitState | None = None
        self._loop = loop = asyncio.new_event_loop()
        threading.Thread(target=_serve, args=(loop, self._bench.gateway), daemon=True).start()
        weakref.finalize(self, loop.call_soon_threadsafe, loop.stop).atexit = False

    @property
    def usage(self) -> Usage:
        """Of all calls so far."""
        return self._bench.gateway.usage

    def fit(self, source: Source) -> Future[None]:
        """Learn from this corpus, for every later call."""

        async def keep() -> None:
            corpus = await survey_aside(source, self._bench.settings)
            self._fit = await fit(self._method, self._bench, corpus)

        return self._submit(keep())

    def find(self, source: Source) -> Future[list[Document]]:
        """Before any `fit`, each call learns from its own documents, as a run does."""
        return self._submit(self._find(source))

    async def _find(self, source: Source) -> list[Document]:
        bench, documents = self._bench, list[Document]()
        bench.gateway.forget_failures()
        corpus = await survey_aside(source, bench.settings)
        state = await fit(self._method, bench, corpus) if self._fit is None else self._fit
        readings = read_here(self._method, Context(bench, state.get("fitted")), source(), corpus.sentences)
        await collect(readings, bench.settings, lambda assembly: documents.append(assembly.result()))
        return documents

    def _submit(self, work: Coroutine[Any, Any, Result]) -> Future[Result]:
        # The task inherits a copy of the context in which it is submitted.
        with self._session.isolated():
            return asyncio.run_coroutine_threadsafe(work, self._loop)


def _serve(loop: asyncio.AbstractEventLoop, gateway: Gateway) -> None:
    with gateway.cache:
        loop.run_forever()
        loop.run_until_complete(gateway.aclose())
    loop.close()
