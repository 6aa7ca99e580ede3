"""A user's own labelled file, or folder of test, dev and train files, as a data set."""

from itertools import pairwise
from pathlib import Path

from evals.dataset_files import own_files
from evals.datasets import DATASETS, Benchmark, Dataset
from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.formats.inputs import read_documents
from onoma_core.labels import LabelSet
from onoma_core.settings import Settings


def own_dataset(path: Path, labels: LabelSet | None) -> Dataset:
    """Without `labels`, the label set is the names that the files use."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Put the labelled data back there.")
    files = [file for split in ("test", "dev", "train") for file in own_files(path, split)]
    if not files:
        raise InputError(f"{path} has no file with test, dev or train in its name. Name one file instead.")
    read = {file: list(read_documents([file], gold=True)) for file in files}
    documents = [document for found in read.values() for document in found]
    if unfinished := next((document for document in documents if document.status != "ok"), None):
        raise InputError(
            f"{path} cannot serve as gold, as the status of {unfinished.id!r} is {unfinished.status}. "
            "Label that record and set its status to ok, or remove it."
        )
    names = sorted({entity.label for document in documents for entity in document.entities})
    if not names:
        raise InputError(f"{path} marks no entities. Give a labelled file.")
    nested = any(b.start < a.end for document in documents for a, b in pairwise(sorted(document.entities)))
    name = path.name if path.suffix else path.resolve().name
    # A benchmark's name would bring that benchmark's published figures.
    name = f"own-{name}" if name in DATASETS else name
    dataset = Dataset(name, Benchmark(read=read.__getitem__, nested=nested), labels or LabelSet(names), path)
    dataset.holds_sentences = all(map(_is_short, documents))
    # With no other sentences, the pool is drawn as `extract` draws it.
    dataset.pools_its_input = not dataset.holds_sentences or files == own_files(path, "test")
    return dataset


def _is_short(document: Document) -> bool:
    return len(document.text) <= Settings.model_fields["max_chars"].default
