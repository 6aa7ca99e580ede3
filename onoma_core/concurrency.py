"""Bounded, ordered concurrency on asyncio."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each model already uses every core, so they take turns.
_MODEL_THREAD = ThreadPoolExecutor(1, thread_name_prefix="onoma-model")
# How far work may run ahead of one slow item, as a multiple of the concurrency.
_LOOKAHEAD = 16


async def on_model_thread(work: Callable[..., Result], *arguments: Any) -> Result:
    return await asyncio.wrap_future(_MODEL_THREAD.submit(work, *arguments))


async def gather_or_cancel(work: Iterable[Awaitable[Result]]) -> list[Result]:
    """Like `asyncio.gather`, but the first error cancels the rest."""
    tasks = [asyncio.ensure_future(piece) for piece in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        await cancel(tasks)


async def map_in_order(
    work: Callable[[Item], Awaitable[Result]], items: Iterable[Item], concurrency: int
) -> AsyncGenerator[Result, None]:
    """Results in the order of `items`, in flat memory. An error in any item is raised at once."""
    slots = asyncio.Semaphore(concurrency)
    failure: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
    waiting: deque[asyncio.Task[Any]] = deque()

    async def run(item: Item) -> Any:
        async with slots:
            try:
                return None if failure.done() else await work(item)
            except Exception as error:
                if not failure.done():
                    failure.set_result(error)

    async def next_result() -> Result:
        if not waiting[0].done():
            await asyncio.wait([waiting[0], failure], return_when=asyncio.FIRST_COMPLETED)
        if failure.done():
            raise failure.result()
        return waiting.popleft().result()

    try:
        for item in items:
            waiting.append(asyncio.create_task(run(item)))
            if len(waiting) >= concurrency * _LOOKAHEAD:
                yield await next_result()
        while waiting:
            yield await next_result()
    finally:
        await cancel(waiting)


async def cancel(tasks: Iterable[asyncio.Future[Any]]) -> None:
    await asyncio.gather(*(task for task in tasks if task.cancel()), return_exceptions=True)


def wait_for(future: Future[Result]) -> Result:
    """Its result. An interrupt cancels the work, so that the spending stops."""
    try:
        return future.result()
    finally:
        future.cancel()


def run_blocking(work: Coroutine[Any, Any, Result]) -> Result:
    """Like `asyncio.run`, but it also works where a loop is already running, as in Jupyter."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _run_beside_loop(work)
    return asyncio.run(work)


def _run_beside_loop(work: Coroutine[Any, Any, Result]) -> Result:
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    try:
        with ThreadPoolExecutor(1) as thread:
            try:
                return thread.submit(loop.run_until_complete, task).result()
            finally:
                loop.call_soon_threadsafe(task.cancel)  # An interrupt must stop the spending.
    finally:
        loop.close()
