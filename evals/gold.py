"""The gold documents that an evaluation's run was scored against."""

from pathlib import Path

from evals.datasets import DATASETS, load_dataset, sample
from evals.own_dataset import own_dataset
from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.labels import Label, LabelSet
from onoma_core.runs.folder import read_record
from onoma_core.runs.reviews import reviewed_documents


def gold_of_run(folder: Path) -> list[Document] | None:
    """In the order of the run's documents, and with their ids. None unless `onoma eval` finished the run.

    They are read from the data set again, which raises InputError if it cannot be had.
    """
    record = read_record(folder)
    if (about := record.get("dataset")) is None:
        return None
    labels = LabelSet(Label(label["name"], prompt_name=label["prompt_name"]) for label in record["labels"])
    if "path" in about and about["name"] not in DATASETS:
        dataset = own_dataset(Path(about["path"]), labels)
    else:
        dataset = load_dataset(about["name"], Path(about["path"]) if "path" in about else None, labels)
    gold = sample(dataset.split(about["split"]), about["sentences"], about["seed"])
    if [document.text for document in gold] != [document.text for document in reviewed_documents(folder)]:
        raise InputError(
            f"The texts of {about['name']} have changed since the run in {folder}. Run it again."
        )
    return gold
