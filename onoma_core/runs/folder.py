"""The run folder: results, traces, and the record of how they were made."""

import errno
import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from time import monotonic
from typing import Any, Self

from filelock import FileLock, Timeout

from onoma_core.documents import Document
from onoma_core.errors import InputError, StorageError
from onoma_core.formats.records import json_line, record_line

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
_STREAMS = (ENTITIES, TRACES, KEYS)


class FolderBusyError(InputError):
    """Another run holds the folder."""


class RunWriter:
    """Writes beside any earlier results, which are replaced only once the run has finished.

    `identity` is all that decides the results. A folder that holds another's is refused, and so is one in
    which the user has edited a result: entities.jsonl or, for a run `with_labels`, labels.yaml.

    With `keep_documents`, those that an interrupted run of this identity wrote stay, and count in `statuses`.
    """

    def __init__(
        self,
        folder: Path,
        identity: dict[str, Any],
        *,
        overwrite: bool = False,
        with_labels: bool = False,
        keep_documents: bool = False,
    ) -> None:
        self._with_labels = with_labels
        self.folder = folder
        self.statuses: Counter[str] = Counter()
        self.started = monotonic()
        self._identity = json.loads(json.dumps(identity))
        self._overwrite = overwrite
        self._keep_documents = keep_documents and not overwrite
        self._labels: str | None = None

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
            unfinished = {"format": FORMAT, "finished": False, **self._identity}
            resuming = (self.folder / RECORD).exists() and self._keep_documents
            kept = self._whole_documents() if resuming and read_record(self.folder) == unfinished else 0
            self._files = {}
            for name in _STREAMS:
                file = partial_file(self.folder / name).open("a", 1, "utf-8", newline="\n")
                self._files[name] = stack.enter_context(file)
                file.truncate(kept if name == ENTITIES else 0)
            if not (self.folder / ENTITIES).exists():
                write_json(self.folder / RECORD, unfinished)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        # Only a failed run has files left open, and its own error is the one to tell.
        with suppress(OSError):
            self._stack.close()
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise StorageError(
                f"The disk that holds {self.folder} is full. Make room, and run the same command again: "
                "finished answers are cached."
            ) from error

    @property
    def _results(self) -> tuple[str, ...]:
        """The files that a user might edit, and that are this run's to replace."""
        own_labels = self._with_labels and not (self.folder / DISCOVERED_LABELS).exists()
        return (ENTITIES, LABELS) if own_labels else (ENTITIES,)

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
            if is_edited(file, earlier):
                raise InputError(f"{file} has been edited, or is not from this run. {fix}")

    def _whole_documents(self) -> int:
        """Counts the documents before the first damaged line, and returns their size in bytes."""
        size = 0
        with (
            suppress(FileNotFoundError, ValueError),
            partial_file(self.folder / ENTITIES).open("rb") as lines,
        ):
            for line in lines:
                if line.endswith(b"\n"):
                    self.statuses[json.loads(line)["status"]] += 1
                    size += len(line)
        return size

    def add_document(self, document: Document) -> None:
        self.statuses[document.status] += 1
        self._files[ENTITIES].writelines(record_line(document))

    def add_trace(self, trace: dict[str, Any]) -> None:
        self._files[TRACES].write(json_line(trace))

    def add_cache_key(self, key: str) -> None:
        self._files[KEYS].write(f"{key}\n")

    def add_labels(self, text: str) -> None:
        self._labels = text

    def finish(self, fitted: dict[str, Any], summary: dict[str, Any]) -> None:
        for file in self._files.values():
            file.close()
        results, written = self._results, [KEYS, TRACES, ENTITIES]
        if self._labels is not None:
            written.insert(0, LABELS if LABELS in results else DISCOVERED_LABELS)
            partial_file(self.folder / written[0]).write_text(self._labels, encoding="utf-8")
        hashes = {name: _sha256(partial_file(self.folder / name)) for name in results if name in written}
        record = {"format": FORMAT, "finished": True, **self._identity, **summary, "sha256": hashes}
        _write_beside(self.folder / FITTED, fitted)
        _write_beside(self.folder / RECORD, record)
        # All is written. The earlier results go first and the new ones last, so no crash mixes two runs.
        for name in (*results, TRACES, KEYS):
            (self.folder / name).unlink(missing_ok=True)
        for name in (FITTED, RECORD, *written):
            partial_file(self.folder / name).replace(self.folder / name)


def is_edited(file: Path, record: dict[str, Any]) -> bool:
    """Whether a result differs from what the run with this record wrote."""
    return file.exists() and _sha256(file) != record.get("sha256", {}).get(file.name)


def _sha256(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def partial_file(file: Path) -> Path:
    return file.with_suffix(f".partial{file.suffix}")


def _write_beside(file: Path, value: Any) -> None:
    partial_file(file).write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")


def write_json(file: Path, value: Any) -> None:
    _write_beside(file, value)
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


def _whole_lines(folder: Path, name: str) -> Iterator[str]:
    """The lines of a finished run's file, or of what an interrupted one has written so far."""
    read_record(folder)
    file = folder / name if (folder / name).exists() else partial_file(folder / name)
    with file.open("rb") as lines:
        yield from (line.decode() for line in lines if line.endswith(b"\n"))


def read_traces(folder: Path) -> Iterator[dict[str, Any]]:
    return map(json.loads, _whole_lines(folder, TRACES))


def read_cache_keys(folder: Path) -> set[str]:
    """The cache entries that a run used, or all the runs below a folder."""
    runs = [file.parent for file in folder.glob(f"**/{RECORD}")] or [folder]
    return {line.strip() for run in runs for line in _whole_lines(run, KEYS)}
