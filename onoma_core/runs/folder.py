"""The run folder: results, traces, and the record of how they were made."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from time import monotonic
from typing import Any, Self

from filelock import FileLock, Timeout

from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.formats.records import json_line, to_record

FORMAT = 1
ENTITIES, TRACES, RECORD, FITTED, KEYS = (
    "entities.jsonl",
    "traces.jsonl",
    "run.json",
    "fitted.json",
    "cache-keys.txt",
)
LABELS = "labels.yaml"
_STREAMS = (ENTITIES, TRACES, KEYS)


class FolderBusyError(InputError):
    """Another run holds the folder."""


class RunWriter:
    """Writes beside any earlier results, which are replaced only once the run has finished.

    `identity` is all that decides the results. A folder that holds another's is refused, and so is one in
    which the user has edited a result: entities.jsonl or, for a run `with_labels`, labels.yaml.
    """

    def __init__(
        self, folder: Path, identity: dict[str, Any], *, overwrite: bool = False, with_labels: bool = False
    ) -> None:
        self._results = (ENTITIES, LABELS) if with_labels else (ENTITIES,)
        self.folder = folder
        self.statuses: Counter[str] = Counter()
        self.started = monotonic()
        self._identity = json.loads(json.dumps(identity))
        self._overwrite = overwrite
        self._written = list(_STREAMS)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(self.folder / ".lock", timeout=0))
            except Timeout:
                raise FolderBusyError(
                    f"Another run is writing to {self.folder}. Choose another --out."
                ) from None
            except OSError as error:
                raise InputError(f"Cannot write to {self.folder}: {error.strerror}. Change --out.") from None
            self._check_what_is_there()
            if not (self.folder / RECORD).exists():
                write_json(self.folder / RECORD, {"format": FORMAT, "finished": False, **self._identity})
            self._files = {
                name: stack.enter_context(_partial(self.folder / name).open("w", 1, "utf-8", newline="\n"))
                for name in _STREAMS
            }
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _check_what_is_there(self) -> None:
        if self._overwrite or not any((self.folder / name).exists() for name in (*self._results, RECORD)):
            return
        fix = "Choose another --out, or add --overwrite to replace it."
        try:
            earlier = read_record(self.folder)
        except InputError as error:
            raise InputError(f"{self.folder} holds results that are not from this run. {fix}") from error
        changed = [name for name, value in self._identity.items() if earlier.get(name) != value]
        if changed and earlier.get("finished"):
            raise InputError(f"{self.folder} holds a run that differs in its {' and '.join(changed)}. {fix}")
        for name in self._results:
            file = self.folder / name
            if file.exists() and _sha256(file) != earlier.get("sha256", {}).get(name):
                raise InputError(f"{file} has been edited, or is not from this run. {fix}")

    def add_document(self, document: Document) -> None:
        self.statuses[document.status] += 1
        self._files[ENTITIES].write(json_line(to_record(document)))

    def add_trace(self, trace: dict[str, Any]) -> None:
        self._files[TRACES].write(json_line(trace))

    def add_cache_key(self, key: str) -> None:
        self._files[KEYS].write(f"{key}\n")

    def add_labels(self, text: str) -> None:
        _partial(self.folder / LABELS).write_text(text, encoding="utf-8")
        self._written.append(LABELS)

    def finish(self, fitted: dict[str, Any], summary: dict[str, Any]) -> None:
        for file in self._files.values():
            file.close()
        # The earlier results go first and the new ones come last, so that a crash here mixes no two runs.
        for name in self._results:
            (self.folder / name).unlink(missing_ok=True)
        hashes = {
            name: _sha256(_partial(self.folder / name)) for name in self._results if name in self._written
        }
        write_json(self.folder / FITTED, fitted)
        record = {"format": FORMAT, "finished": True, **self._identity, **summary, "sha256": hashes}
        write_json(self.folder / RECORD, record)
        for name in reversed(self._written):
            _partial(self.folder / name).replace(self.folder / name)


def _sha256(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _partial(file: Path) -> Path:
    return file.with_suffix(f".partial{file.suffix}")


def write_json(file: Path, value: Any) -> None:
    _partial(file).write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")
    _partial(file).replace(file)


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


def _whole_lines(folder: Path, name: str) -> Iterator[str]:
    """The lines of a finished run's file, or of what an interrupted one has written so far."""
    read_record(folder)
    file = folder / name if (folder / name).exists() else _partial(folder / name)
    with file.open("rb") as lines:
        yield from (line.decode() for line in lines if line.endswith(b"\n"))


def read_traces(folder: Path) -> Iterator[dict[str, Any]]:
    return map(json.loads, _whole_lines(folder, TRACES))


def read_cache_keys(folder: Path) -> set[str]:
    """The cache entries that a run used, or all the runs below a folder."""
    runs = [file.parent for file in folder.glob(f"**/{RECORD}")] or [folder]
    return {line.strip() for run in runs for line in _whole_lines(run, KEYS)}
