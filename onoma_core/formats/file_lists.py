"""Finds the files that a user means by a path: a file, a folder, a glob, a pipe or standard input."""

import glob
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from onoma_core.errors import InputError
from onoma_core.formats.text_files import File, Piped
from onoma_core.runs.folder import ENTITIES, is_run

# Hidden files, Office's lock files, and what Windows leaves in folders.
_HIDDEN = (".", "~$", "Thumbs.db", "desktop.ini")


class NamedFile(NamedTuple):
    """`name` goes into the ids of the file's documents."""

    file: File
    name: str


def list_files(paths: Sequence[Path]) -> list[NamedFile]:
    files = [named for path in paths for named in _files_at(path)]
    uses = Counter(name for _, name in files)
    distinct = ((file, name if uses[name] == 1 else str(file)) for file, name in files)
    # A name that is not UTF-8 comes with lone surrogates, which no id may hold.
    return [NamedFile(file, name.encode(errors="backslashreplace").decode()) for file, name in distinct]


def _files_at(path: Path) -> list[NamedFile]:
    if str(path) == "-":
        return [NamedFile(Piped(sys.stdin.buffer, "standard input"), "stdin")]
    if path.is_fifo():
        with path.open("rb") as pipe:
            return [NamedFile(Piped(pipe, str(path)), path.name)]
    if not path.exists():
        return _matches(path)
    if not path.is_dir():
        return [NamedFile(path, path.name)]
    if is_run(path):
        raise InputError(f"{path} is a run's folder. To read its results, pass {path / ENTITIES}.")
    return [NamedFile(file, file.relative_to(path).as_posix()) for file in _files_under(path, above=())]


def _matches(pattern: Path) -> list[NamedFile]:
    if not glob.has_magic(str(pattern)):
        raise InputError(f"{pattern} does not exist. Check the path.")
    root = Path(*takewhile(lambda part: not glob.has_magic(part), pattern.parts))
    # Unlike Path.glob, this leaves hidden folders out, and a final ** matches files.
    found = sorted(map(Path, glob.glob(str(pattern), recursive=True)))  # noqa: PTH207
    files = dict.fromkeys(
        file
        for match in found
        for file in (_files_under(match, above=()) if match.is_dir() else [match])
        if not file.name.startswith(_HIDDEN) and (file.parent == root or not is_run(file.parent))
    )
    if not files:
        raise InputError(f"No file matches {pattern}. Check the pattern; ** stands for any folders.")
    return [NamedFile(file, file.relative_to(root).as_posix()) for file in files]


def _files_under(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    real_folder = folder.resolve()
    if real_folder in above:  # A link back to a parent.
        return
    try:
        children = sorted(child for child in folder.iterdir() if not child.name.startswith(_HIDDEN))
    except OSError as error:
        raise InputError(f"Cannot list {folder}: {error.strerror}. Check its permissions.") from error
    for child in children:
        if not child.is_dir():
            yield child
        elif not is_run(child):
            yield from _files_under(child, (*above, real_folder))
