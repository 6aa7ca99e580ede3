"""`evaluate`: scores of methods on benchmarks or on a user's labelled files."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from evals.datasets import DATASETS, Dataset, Split, load_dataset
from evals.evaluation import ProtocolName
from evals.own_dataset import own_dataset
from evals.sweep import Comparison, run_sweep
from evals.sweep_file import read_sweep_file
from evals.sweep_plan import Sweep
from graphs.registry import DEFAULT_METHOD
from graphs.session import Session
from onoma.options import Options, given_settings, open_session
from onoma_core.concurrency import run_blocking
from onoma_core.errors import InputError
from onoma_core.formats.labels_file import LabelSpec, load_labels


def evaluate(
    dataset: str | Path | Sequence[str | Path] | None = None,
    method: str | Sequence[str] | None = None,
    *,
    limit: int | None = None,
    protocol: ProtocolName | None = None,
    split: Split | None = None,
    data: str | Path | None = None,
    given_spans: bool = False,
    labels: LabelSpec | None = None,
    seeds: str | Sequence[int] | None = None,
    sweep: Mapping[str, Any] | None = None,
    config: str | Path | None = None,
    **options: Unpack[Options],
) -> Comparison:
    """Score each method on the same sample, like `onoma eval`. docs/comparing.md describes the arguments.

    `dataset`, `method` and `backend` may each name several. Arguments win over the TOML file `config`.
    """
    named = {"dataset": dataset, "method": method, "limit": limit, "protocol": protocol, "split": split}
    given: dict[str, Any] = named | {
        "data": data,
        "labels": labels,
        "seeds": seeds,
        "sweep": sweep,
        **options,
    }
    from_file: Any = read_sweep_file(Path(config)) if config else {}
    chosen: Any = from_file | {name: value for name, value in given.items() if value is not None}
    settings = (
        given_settings(from_file) | given_settings(options) | ({"given_spans": True} if given_spans else {})
    )
    shared: Any = {
        name: value for name, value in chosen.items() if name in {*options, *Options.__annotations__}
    }
    plan = Sweep(
        sessions=_sessions(shared),
        datasets=_datasets(chosen),
        methods=_several(chosen.get("method", DEFAULT_METHOD), "method"),
        settings=settings,
        seeds=_seeds(chosen["seeds"]) if "seeds" in chosen else (),
        **{name: chosen[name] for name in ("limit", "protocol", "split") if name in chosen},
        **_swept(chosen.get("sweep")),
    )
    return run_blocking(run_sweep(plan))


def _several(given: Any, what: str) -> list[Any]:
    """A list, one item, or a string with commas between."""
    if isinstance(given, str):
        given = [item.strip() for item in given.split(",") if item.strip()]
    if not (items := list(dict.fromkeys(given)) if isinstance(given, Iterable) else [given]):
        raise InputError(f"No {what} is named. Give one, or several with commas between.")
    return items


def _sessions(options: Options) -> list[Session]:
    backends = _several(options["backend"], "backend") if "backend" in options else [None]
    if len(backends) > 1 and options.keys() & {"model", "base_url", "chat_model"}:
        raise InputError(
            "Several backends cannot share one --model or --base-url. Describe each in onoma.toml."
        )
    return [open_session(options | {"backend": backend}) for backend in backends]


def _datasets(chosen: Mapping[str, Any]) -> list[Dataset]:
    names = _several(chosen.get("dataset", ""), "--dataset")
    labels = load_labels(chosen["labels"]) if "labels" in chosen else None
    folder = Path(chosen["data"]) if chosen.get("data") else None
    licensed = [name for name in names if name in DATASETS and not DATASETS[name].test]
    if folder and len(licensed) != 1:
        raise InputError(
            "--data is for one licensed data set. To read local copies of others, set ONOMA_DATA."
        )
    return [
        own_dataset(Path(name), labels)
        if isinstance(name, Path) or (name not in DATASETS and Path(name).exists())
        else load_dataset(name, folder if name in licensed else None, labels)
        for name in names
    ]


def _seeds(given: Any) -> list[int]:
    seeds = [str(seed) for seed in _several(given, "seed")]
    if not all(map(str.isdecimal, seeds)):
        raise InputError(f"The seeds are {', '.join(seeds)}. Give whole numbers, such as 0,1,2.")
    return list(dict.fromkeys(map(int, seeds)))


def _swept(sweep: Mapping[str, Any] | None) -> dict[str, Any]:
    if not sweep:
        return {}
    if not isinstance(sweep, Mapping) or len(sweep) > 1:
        raise InputError(
            'A sweep varies one setting, such as {"shots": [3, 5]}. Give others to a method: cmas+syntax=pos.'
        )
    ((setting, values),) = sweep.items()
    return {"setting": setting.replace("-", "_"), "values": _several(values, f"value of {setting}")}
