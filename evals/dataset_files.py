"""Finds a benchmark's files: in ONOMA_DATA, in the download cache, or in the user's own folder."""

import json
import os
from functools import cache
from pathlib import Path

import platformdirs
import regex

from onoma_core.errors import InputError

_SPLIT_WORDS = {
    "test": "test(?:ing)?",
    "dev": "dev|devel|development|val|valid|validation",
    "train": "train(?:ing)?",
}
_OWN_FILE_ENDINGS = ("conll", ".jsonl", ".xml", ".iob", ".iob2", ".bio", ".txt", ".tsv", ".bmes", ".ner")


@cache
def sources() -> dict[str, dict[str, str]]:
    """The pinned address and SHA-256 of each file, by its path under the data folder."""
    return json.loads(Path(__file__).with_name("dataset_sources.json").read_text(encoding="utf-8"))


def benchmark_files(name: str) -> list[Path]:
    """The local copy of a file, or of every file in a folder if the name ends with a slash."""
    names = [known for known in sources() if known.startswith(name)] if name.endswith("/") else [name]
    return [benchmark_file(name) for name in names]


def benchmark_file(name: str) -> Path:
    if folder := os.environ.get("ONOMA_DATA"):
        path = Path(folder).expanduser() / name
        if not path.is_file():
            raise InputError(
                f"ONOMA_DATA is set, but {path} does not exist. Put the file there, or unset ONOMA_DATA "
                "to download it."
            )
        return path
    path = _download(name)
    # Some licences ask that their text be kept with the data.
    if (licence := f"{name.partition('/')[0]}/LICENSE") in sources():
        _download(licence)
    return path


def own_files(folder: Path, split: str) -> list[Path]:
    """The files under a user's folder that have the split's name in their own or in a subfolder's.

    A single file is the test split.
    """
    if not folder.is_dir():
        return [folder] if split == "test" else []
    names_split = regex.compile(rf"(?<![a-z])(?:{_SPLIT_WORDS[split]})(?![a-z])")
    names_any = regex.compile(rf"(?<![a-z])(?:{'|'.join(_SPLIT_WORDS.values())})(?![a-z])")
    found = []
    for path in sorted(folder.rglob("*")):
        parts = [part.lower() for part in path.relative_to(folder).parts]
        if path.is_file() and parts[-1].endswith(_OWN_FILE_ENDINGS) and not any(p[0] == "." for p in parts):
            # The outermost name decides, so that no file is in two splits.
            first = names_any.search("/".join(parts))
            if first and names_split.fullmatch(first.group()):
                found.append(path)
    return found


def _download(name: str) -> Path:
    import pooch  # Slow to import, and not needed with ONOMA_DATA.

    source = sources()[name]
    target = platformdirs.user_cache_path("onoma") / "datasets" / name
    try:
        pooch.retrieve(source["url"], f"sha256:{source['sha256']}", fname=target.name, path=target.parent)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not download {source['url']}: {error}\n"
            f"Check the connection and try again, or save the file as {name} in a folder and set ONOMA_DATA "
            "to that folder."
        ) from error
    return target
