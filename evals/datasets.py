"""The registry of benchmarks, with their labels, splits and unlabelled pools."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal, TypeVar

import regex
import yaml

from evals import dataset_readers as readers
from evals.dataset_files import benchmark_files, own_files
from onoma_core.documents import Document, Entity
from onoma_core.errors import InputError
from onoma_core.formats.labels_file import load_labels
from onoma_core.labels import LabelSet

Split = Literal["test", "dev"]
_Item = TypeVar("_Item")
_NOT_ALPHANUMERIC = regex.compile(r"[^\p{L}\p{N}]+")


@dataclass(frozen=True, slots=True)
class Benchmark:
    """A registry entry. Files are named as in dataset_sources.json; one with no `test` is the user's own.

    `borrowed_pool` is text for a benchmark that has nothing but a test set.
    `detector_saw_it` marks data from CoNLL-2003, on which the default mention detector was trained.
    """

    test: str | None = None
    dev: str | None = None
    train: str | None = None
    borrowed_pool: str | None = None
    read: Callable[[Path], list[Document]] = readers.read_tagged
    nested: bool = False
    detector_saw_it: bool = False


def _three_splits(folder: str, *, detector_saw_it: bool = False) -> Benchmark:
    return Benchmark(
        f"{folder}/test.txt", f"{folder}/dev.txt", f"{folder}/train.txt", detector_saw_it=detector_saw_it
    )


DATASETS: dict[str, Benchmark] = {
    "genia": Benchmark(
        "genia/w2ner/test.json", "genia/w2ner/dev.json", read=readers.read_token_indices, nested=True
    ),
    "wikigold": Benchmark(
        "wikigold/test.json",
        train="wikigold/train.json",
        read=partial(readers.read_sentence_list, tagged_file="wikigold/wikigold.conll.txt"),
    ),
    "wnut17": Benchmark(
        "wnut17/emerging.test.annotated", "wnut17/emerging.dev.conll", "wnut17/wnut17train.conll"
    ),
    "bionlp11": Benchmark("bionlp11/test.tsv", "bionlp11/devel.tsv", "bionlp11/train.tsv"),
    "conll03": _three_splits("conll2003", detector_saw_it=True),
    "crossner-ai": _three_splits("crossner/ai"),
    "crossner-literature": _three_splits("crossner/literature"),
    "crossner-music": _three_splits("crossner/music"),
    "crossner-politics": _three_splits("crossner/politics"),
    "crossner-science": _three_splits("crossner/science"),
    "mit-movie": Benchmark("mit_movie/test.txt", train="mit_movie/train.txt"),
    "mit-restaurant": Benchmark("mit_restaurant/test.txt", train="mit_restaurant/train.txt"),
    "fabner": Benchmark("fabner/S1-test.txt", "fabner/S3-val.txt", "fabner/S2-train.txt"),
    "gum": Benchmark(
        "gum/test/", borrowed_pool="gentle/test/", read=readers.read_chain_brackets, nested=True
    ),
    "gentle": Benchmark(
        "gentle/test/", borrowed_pool="gum/test/", read=readers.read_chain_brackets, nested=True
    ),
    "germeval": Benchmark(
        "germeval2014/NER-de-test.tsv", "germeval2014/NER-de-dev.tsv", read=readers.read_names_proper
    ),
    "ontonotes": Benchmark(read=readers.read_own_file),
    "i2b2": Benchmark(read=readers.read_own_file),
}


class Dataset:
    """A benchmark whose files are fetched and read when first needed. `path` is the user's file or folder."""

    holds_sentences = True
    pools_its_input = False

    def __init__(self, name: str, benchmark: Benchmark, labels: LabelSet, path: Path | None) -> None:
        self.name = name
        self.labels = labels
        self.nested = benchmark.nested
        self.detector_saw_it = benchmark.detector_saw_it
        self._benchmark = benchmark
        self.path = path
        self._parts: dict[str, list[Document]] = {}

    def split(self, split: Split) -> list[Document]:
        """The split's sentences, with gold.

        Where one file must give both dev and the pool, dev is every other sentence of it.
        """
        if split not in ("test", "dev"):
            raise InputError(f"There is no split {split!r}. Use test or dev.")
        if split == "test":
            documents = self._part("test")
        elif self._files("dev") and self._files("train"):
            documents = self._part("dev")
        else:
            documents = (self._part("dev") or self._part("train"))[::2]
        if not documents:
            in_folder = self.path and self.path.is_dir()
            fix = f"Add a file or folder named {split} to {self.path}" if in_folder else "Use test"
            raise InputError(f"{self.name} has no {split} split. {fix}.")
        return list(documents)

    def pool_texts(self, split: Split) -> list[str]:
        return [document.text for document in self.other_sentences(split)]

    def other_sentences(self, split: Split) -> list[Document]:
        """Distinct sentences with their gold, none of which occurs in the split or in the test set."""
        seen = {letters_and_digits(document.text) for document in (*self.split(split), *self._part("test"))}
        others = []
        for document in self._part("train") or self._part("dev") or self._part("borrowed_pool"):
            if (key := letters_and_digits(document.text)) and key not in seen:
                seen.add(key)
                others.append(document)
        return others

    def _files(self, part: str) -> list[Path]:
        if self.path and part != "borrowed_pool":
            return own_files(self.path, part)
        name = getattr(self._benchmark, part)
        return benchmark_files(name) if name else []

    def _part(self, part: str) -> list[Document]:
        if part not in self._parts:
            keeps_ids = self.path and self.path.is_file()
            found = (
                (path, document) for path in self._files(part) for document in self._benchmark.read(path)
            )
            self._parts[part] = [
                replace(
                    document,
                    id=document.id if keeps_ids else f"{part}-{number}",
                    entities=tuple(self._with_own_label(entity, path) for entity in document.entities),
                )
                for number, (path, document) in enumerate(found, 1)
            ]
        return self._parts[part]

    def _with_own_label(self, entity: Entity, path: Path) -> Entity:
        if entity.label in self.labels.names:
            return entity
        if label := self.labels.resolve(entity.label):
            return replace(entity, label=label)
        raise InputError(
            f"{path} labels {entity.text!r} as {entity.label!r}, which {self.name} does not have. "
            f"Use one of {', '.join(self.labels.names)}."
        )


def load_dataset(name: str, path: Path | None = None, labels: LabelSet | None = None) -> Dataset:
    """A benchmark by name. `path` is the folder of the user's own copy of one that cannot be downloaded."""
    if name not in DATASETS:
        raise InputError(
            f"There is no data set or file {name!r}. Give a labelled file, or one of {', '.join(DATASETS)}."
        )
    benchmark = DATASETS[name]
    if benchmark.test and path is not None:
        raise InputError(f"{name} takes no path, as it is downloaded. To read local copies, set ONOMA_DATA.")
    if not benchmark.test and (path is None or not path.is_dir()):
        cause = f"{name} is licensed and cannot be downloaded" if path is None else f"{path} is not a folder"
        raise InputError(
            f"{cause}. Give the path of a folder with your own copy, in files or subfolders named test, dev "
            "and train."
        )
    return Dataset(name, benchmark, labels or load_labels(_label_sets()[name]), path)


def sample(items: Sequence[_Item], size: int, seed: int) -> list[_Item]:
    """A seeded random sample. If there are fewer items than `size`, all of them in their order."""
    if size < 0:
        raise InputError(f"Cannot take a sample of {size}. Give a size of 0 or more.")
    return random.Random(seed).sample(items, size) if size <= len(items) else list(items)


@cache
def _label_sets() -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_name("dataset_labels.yaml").read_text(encoding="utf-8"))


def letters_and_digits(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text).casefold()
