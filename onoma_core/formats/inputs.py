"""Reads documents from the files and folders that a user names."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.formats.conll import looks_like_conll, read_conll
from onoma_core.formats.records import read_jsonl
from onoma_core.formats.text_files import read_lines, read_text, split_lines

_TEXT_SUFFIXES = (".txt", ".md")
_CONLL_SUFFIXES = (".conll", ".iob", ".iob2", ".bio")
_SUFFIXES = (*_TEXT_SUFFIXES, ".jsonl", *_CONLL_SUFFIXES, ".tsv")


def read_documents(
    paths: Sequence[Path], *, gold: bool = False, text_column: str | None = None
) -> Iterator[Document]:
    """Streams the documents in order. The input's entities and status are kept only with `gold`."""
    files = [named_file for path in paths for named_file in _named_files(path)]
    for path, _ in files:
        if path.suffix.lower() not in _SUFFIXES:
            raise _unsupported(path)
    ids: set[str] = set()
    for path, name in files:
        for place, document in _read_file(path, name, f"{name}:" if len(files) > 1 else "", gold=gold):
            if document.id in ids:
                raise InputError(
                    f"{place}: an earlier document also has the id {document.id!r}. Give each record its own "
                    "id; for files of the same name, pass the folder that holds them all."
                )
            ids.add(document.id)
            yield document
    if not ids:
        raise InputError(f"Found no documents in {', '.join(map(str, paths))}. Give a file that holds text.")


def _named_files(path: Path) -> list[tuple[Path, str]]:
    """The files at a path, each with the name that goes into its documents' ids."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if not path.is_dir():
        return [(path, path.name)]
    if _is_run(path):
        raise InputError(f"{path} is a run's folder. To read its results, pass {path / 'entities.jsonl'}.")
    return [(file, file.relative_to(path).as_posix()) for file in _files_under(path, above=())]


def _is_run(folder: Path) -> bool:
    return (folder / "run.json").is_file()


def _files_under(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    real_folder = folder.resolve()
    if real_folder in above:  # A link back to a parent.
        return
    try:
        children = sorted(child for child in folder.iterdir() if not child.name.startswith("."))
    except OSError as error:
        raise InputError(f"Cannot list {folder}: {error.strerror}. Check its permissions.") from error
    for child in children:
        if not child.is_dir():
            yield child
        elif not _is_run(child):
            yield from _files_under(child, (*above, real_folder))


def _read_file(path: Path, name: str, id_prefix: str, *, gold: bool) -> Iterator[tuple[str, Document]]:
    suffix = path.suffix.lower()
    if suffix == ".jsonl":
        return read_jsonl(read_lines(path), str(path), id_prefix=id_prefix, gold=gold)
    if suffix in _CONLL_SUFFIXES:
        return read_conll(read_lines(path), str(path), id_prefix=id_prefix, gold=gold)
    text = read_text(path)
    if suffix != ".md" and looks_like_conll(split_lines(text)):
        return read_conll(split_lines(text), str(path), id_prefix=id_prefix, gold=gold)
    if suffix not in _TEXT_SUFFIXES:
        raise _unsupported(path)
    if gold:
        raise InputError(f"{path} is plain text, with no entities marked. Give a JSONL or CoNLL file.")
    return iter([(str(path), Document(name, text))])


def _unsupported(path: Path) -> InputError:
    return InputError(
        f"Cannot read the format of {path}. Leave it out, or save it as text ({', '.join(_TEXT_SUFFIXES)}), "
        f"JSON Lines (.jsonl) or CoNLL ({', '.join(_CONLL_SUFFIXES)})."
    )
