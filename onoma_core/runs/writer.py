"""Writes a run folder so that no crash, and no second run, mixes two runs' results."""

import errno
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from time import monotonic
from typing import Any, Self

from filelock import FileLock, Timeout

from onoma_core.documents import Document, Entity
from onoma_core.errors import InputError, StorageError
from onoma_core.formats.records import json_line, record_line
from onoma_core.runs.folder import (
    BIC_CURVE,
    DISCOVERED_LABELS,
    ENTITIES,
    FITTED,
    FORMAT,
    KEYS,
    LABELS,
    MENTION_MAP,
    MENTION_POINTS,
    RECORD,
    REVIEWS,
    TRACES,
    file_sha256,
    is_edited,
    partial_file,
    read_record,
    whole_lines,
    write_beside,
    write_json,
)

_BESIDE_RESULTS = (RECORD, TRACES, FITTED, KEYS, REVIEWS, BIC_CURVE, MENTION_MAP, MENTION_POINTS)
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
        held = [name for name in (*self._results, *_BESIDE_RESULTS) if (self.folder / name).exists()]
        if self._overwrite or not held:
            return
        fix = "Choose another --out, or add --overwrite to replace it."
        try:
            earlier = read_record(self.folder)
        except InputError as error:
            raise InputError(f"{self.folder} holds {held[0]}, which is not from this run. {fix}") from error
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
        with suppress(FileNotFoundError, ValueError):
            for line in whole_lines(partial_file(self.folder / ENTITIES)):
                self.statuses[json.loads(line)["status"]] += 1
                size += len(line)
        return size

    def add_document(self, document: Document, entities: Iterator[Entity] | None = None) -> None:
        """`entities`, if given, stand for the document's own."""
        self.statuses[document.status] += 1
        self._files[ENTITIES].writelines(record_line(document, entities))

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
        hashes = {name: file_sha256(partial_file(self.folder / name)) for name in results if name in written}
        record = {"format": FORMAT, "finished": True, **self._identity, **summary, "sha256": hashes}
        write_beside(self.folder / FITTED, fitted)
        write_beside(self.folder / RECORD, record)
        # All is written. The earlier results go first and the new ones last, so no crash mixes two runs.
        for name in (*results, TRACES, KEYS):
            (self.folder / name).unlink(missing_ok=True)
        for name in (FITTED, RECORD, *written):
            partial_file(self.folder / name).replace(self.folder / name)
