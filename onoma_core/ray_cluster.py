"""Maps batches over a Ray cluster with Ray Data, in order."""

import logging
import os
import pickle
import socket
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack
from functools import lru_cache, partial
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

from onoma_core.errors import BackendError, InputError, OnomaError
from onoma_core.extras import require

Batch = TypeVar("Batch")
Result = TypeVar("Result")

# A batch that has killed this many workers, by their memory for instance, would kill every other.
_RETRIES = 5


class Cluster:
    """A running cluster, of which this machine is a node. It has a worker per GPU or, with none, per node."""

    def __init__(self, address: str) -> None:
        # Otherwise a thread of Ray's that outlives the connection would start a cluster of its own.
        os.environ.setdefault("RAY_ENABLE_AUTO_CONNECT", "0")
        self._ray = require("ray", "ray")
        self._address = address

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            if not self._ray.is_initialized():
                self._connect()
                stack.callback(self._ray.shutdown)
            nodes = [n["Resources"] for n in self._ray.nodes() if n["Alive"] and n["Resources"].get("CPU")]
            if not nodes:
                raise InputError(f"No node of the Ray cluster at {self._address} offers a CPU. Add one.")
            with_gpus = [node for node in nodes if node.get("GPU")]
            self.workers = int(sum(node.get("GPU", 1) for node in with_gpus or nodes))
            cpus = min(node["CPU"] // node.get("GPU", 1) for node in with_gpus or nodes)
            self._share = {"num_cpus": cpus, "num_gpus": int(bool(with_gpus))}
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _connect(self) -> None:
        try:
            if self._address != "auto":
                _knock(self._address)
            self._ray.init(self._address, logging_level=logging.ERROR, log_to_driver=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot join the Ray cluster at {self._address!r}: {error}. Run Onoma on one of its nodes, "
                "and give --ray the head's HOST:PORT, or auto."
            ) from None

    def on_this_node(self, actor: type, *arguments: Any) -> Any:
        """The handle of a new Ray actor that sees this machine's files."""
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        here = NodeAffinitySchedulingStrategy(self._ray.get_runtime_context().get_node_id(), soft=False)
        return self._ray.remote(actor).options(num_cpus=0, scheduling_strategy=here).remote(*arguments)

    def map_in_order(
        self, start: Callable[[], Callable[[Batch], Result]], batches: Iterable[Batch]
    ) -> Iterator[Result]:
        """Each worker calls `start` once, and what that returns on each of its batches. All must pickle.

        The batches are first put into Ray's object store, which spills to disk. At most `workers` run at
        once, and a dead worker's batch is done again. A worker's OnomaError is raised here as it is.
        """
        results = self._map(start, batches)
        self._stack.callback(results.close)
        return results

    def _map(self, start: Callable[[], Any], batches: Iterable[Any]) -> Generator[Any, None, None]:
        import pyarrow

        data = require("ray.data", "ray")
        tables = [self._ray.put(pyarrow.table({"pickle": [pickle.dumps(batch)]})) for batch in batches]
        if not tables:
            return
        try:
            dataset = data.from_arrow_refs(tables)
            _in_order_and_quiet(dataset.context)
            # Ray deprecates max_retries here, but without it would try a fatal batch for ever.
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                # Tasks, as an actor's batches would wait for good if its node died and the others were full.
                mapped = dataset.map_batches(
                    partial(_work, self._ray.put(start)),
                    batch_size=None,
                    batch_format="pyarrow",
                    compute=data.TaskPoolStrategy(size=self.workers),
                    max_retries=_RETRIES,
                    max_calls=0,
                    **self._share,
                )
            # Unlike iter_batches, this starts no thread that would go on after an interrupt.
            blocks = (block for bundle in mapped.iter_internal_ref_bundles() for block in bundle.block_refs)
            for table in map(self._ray.get, blocks):
                for result in map(pickle.loads, table["pickle"].to_pylist()):
                    if isinstance(result, OnomaError):
                        raise result
                    yield result
        except self._ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise BackendError(f"The Ray cluster could not finish a batch: {cause}") from error


def _knock(address: str) -> None:
    """Ray itself would try a dead address for many minutes, and take `local` as an order to start."""
    parts = urlsplit(f"//{address}")
    if "/" in address or not parts.hostname or not parts.port:
        raise ValueError("that is no HOST:PORT")
    socket.create_connection((parts.hostname, parts.port), timeout=10).close()


def _in_order_and_quiet(context: Any) -> None:
    context.execution_options.preserve_order = True
    context.enable_progress_bars = context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)


@lru_cache(maxsize=1)
def _started(start: Any) -> Callable[[Any], Any]:
    """Ray keeps its worker processes between tasks."""
    import ray

    return ray.get(start)()


def _work(start: Any, table: Any) -> dict[str, list[bytes]]:
    try:
        results = [_started(start)(pickle.loads(batch)) for batch in table["pickle"].to_pylist()]
    except OnomaError as error:
        results = [error]
    return {"pickle": list(map(pickle.dumps, results))}
