"""The run folder: results, traces, and the record of how they were made."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from onoma_core.errors import InputError

FORMAT = 1
DEFAULT_RUNS = Path("onoma-runs")
ENTITIES, TRACES, RECORD, FITTED, KEYS = (
    "entities.jsonl",
    "traces.jsonl",
    "run.json",
    "fitted.json",
    "cache-keys.txt",
)
LABELS = "labels.yaml"
# Once this exists, labels.yaml is the user's, and a run's own labels go here.
DISCOVERED_LABELS = "labels.discovered.yaml"
REVIEWS = "reviews.jsonl"
BIC_CURVE, MENTION_MAP, MENTION_POINTS = "bic.png", "mentions.png", "mentions.json"


def is_edited(file: Path, record: dict[str, Any]) -> bool:
    """Whether a result differs from what the run with this record wrote."""
    return file.exists() and file_sha256(file) != record.get("sha256", {}).get(file.name)


def file_sha256(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def partial_file(file: Path) -> Path:
    return file.with_suffix(f".partial{file.suffix}")


def write_beside(file: Path, value: Any) -> None:
    partial_file(file).write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")


def write_json(file: Path, value: Any) -> None:
    write_beside(file, value)
    partial_file(file).replace(file)


def read_record(folder: Path) -> dict[str, Any]:
    """The contents of run.json."""
    try:
        record = json.loads((folder / RECORD).read_text(encoding="utf-8"))
        version = record["format"]
    except (OSError, ValueError, KeyError, TypeError):
        inside = ", ".join(str(file.parent) for file in sorted(folder.glob(f"**/{RECORD}"))[:9])
        raise InputError(
            f"{folder} is not a run folder: it has no readable {RECORD}. "
            + (f"Choose one of {inside}." if inside else "Give the folder that --out named.")
        ) from None
    if version != FORMAT:
        raise InputError(f"{folder} is in run format {version!r}. Upgrade Onoma to read it.")
    return record


def settings_of(record: dict[str, Any]) -> dict[str, Any]:
    """An unfinished run has recorded only the settings that differ from the defaults."""
    return record.get("all_settings") or record.get("settings", {})


def is_run(folder: Path) -> bool:
    """A run.json alone may be the user's own, or the Label Studio export of a run named `run`."""
    results = folder / ENTITIES
    return (folder / RECORD).is_file() and (results.exists() or partial_file(results).exists())


def file_of_run(folder: Path, name: str) -> Path:
    """A folder may come from someone else, and a link in it must not lead a reader to other files."""
    file = folder / name
    if not file.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{file} is a link that leads out of the run folder. Replace it with a copy.")
    return file


def stream_of_run(folder: Path, name: str) -> Path:
    """A finished run's file, or what an unfinished one has written so far."""
    file = file_of_run(folder, name)
    return file if file.exists() else file_of_run(folder, partial_file(file).name)


def whole_lines(file: Path) -> Iterator[bytes]:
    with file.open("rb") as lines:
        yield from (line for line in lines if line.endswith(b"\n"))


def read_traces(folder: Path) -> Iterator[dict[str, Any]]:
    """None, if the run was shared without them."""
    read_record(folder)
    file = stream_of_run(folder, TRACES)
    for number, line in enumerate(whole_lines(file) if file.exists() else (), 1):
        try:
            yield json.loads(line)
        except ValueError as error:
            raise not_a_trace(file, number, error) from None


def not_a_trace(file: Path, line: int, cause: Exception) -> InputError:
    return InputError(f"{file}, line {line} is not a trace ({cause}). Run its command again.")


def read_cache_keys(folder: Path) -> set[str]:
    """The cache entries that a run used, or all the runs below a folder."""
    runs = [file.parent for file in folder.glob(f"**/{RECORD}")] or [folder]
    for run in runs:
        read_record(run)
    return {line.decode().strip() for run in runs for line in whole_lines(stream_of_run(run, KEYS))}
