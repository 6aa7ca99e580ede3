"""The gold documents that an evaluation's run was scored against."""

from pathlib import Path

from evals.datasets import load_dataset, sample
from onoma_core.documents import Document
from onoma_core.runs.folder import read_record


def gold_of_run(folder: Path) -> list[Document] | None:
    """In the order of the run's documents, and with their ids. None unless `onoma eval` finished the run.

    They are read from the data set again, which raises InputError if it cannot be had.
    """
    about = read_record(folder).get("dataset")
    if about is None:
        return None
    dataset = load_dataset(about["name"], Path(about["data"]) if "data" in about else None)
    return sample(dataset.split(about["split"]), about["sentences"], about["seed"])
