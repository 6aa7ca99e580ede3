"""A student's folder, and onoma.json, the record of what the student is and how it was trained."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copymode, rmtree
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field, ValidationError

from onoma_core.errors import InputError
from onoma_core.runs.folder import is_run
from onoma_core.scoring import Scores
from onoma_core.tagger.recipe import Recipe
from onoma_core.training import model_folder

MODEL_RECORD, CARD, INT8, TOKENIZER = "onoma.json", "README.md", "model_int8.onnx", "tokenizer.json"
_SCRATCH = ".partial"


class Teacher(BaseModel):
    """A source of labels. `method` and `model` are a run's, and `reviewed` counts settled sentences."""

    name: str
    documents: int
    left_out: int = 0
    method: str | None = None
    model: str | None = None
    reviewed: int = 0


class ModelRecord(BaseModel):
    """`fingerprint` stands for all that went into training. `taught` counts the entities of each label.

    `agreement` is with the teachers' labels of the `dev_passages`, and `marks` is its F1 after each epoch.
    """

    format: Literal[1, 2] = 2
    fingerprint: str
    tags: list[str]
    levels: int = Field(ge=1)
    longest_input: int = Field(ge=8)
    min_score: float = Field(gt=0, le=1)
    recipe: Recipe
    teachers: list[Teacher]
    taught: dict[str, int]
    masked: int
    training_passages: int
    dev_passages: int
    marks: list[float]
    kept_epoch: int
    agreement: Scores | None
    seconds: float

    @property
    def has_span_head(self) -> bool:
        return self.format >= 2


def read_model_record(folder: Path) -> ModelRecord | None:
    """None for a model that is no student."""
    if not (folder / MODEL_RECORD).is_file():
        return None
    try:
        return ModelRecord.model_validate_json((folder / MODEL_RECORD).read_bytes())
    except ValidationError as error:
        problem = error.errors()[0]
    if problem["loc"] == ("format",):
        raise InputError(f"{folder} is in model format {problem['input']!r}. Upgrade Onoma to use it.")
    raise InputError(f"{folder / MODEL_RECORD} is damaged ({problem['msg']}). Copy the folder again.")


def write_model_record(folder: Path, record: ModelRecord) -> None:
    (folder / MODEL_RECORD).write_text(json.dumps(record.model_dump(), indent=2) + "\n", encoding="utf-8")


@contextmanager
def replacing(folder: Path, *, overwrite: bool) -> Iterator[Path]:
    """A scratch folder, whose files move into `folder` if all goes well. Until then an older model works."""
    try:
        lock = FileLock(model_folder(folder) / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another run is writing to {folder}. Choose another --out.") from None
    with lock:
        if is_run(folder):
            raise InputError(f"{folder} is a run's folder. Choose another --out for the model.")
        scratch = folder / _SCRATCH
        # The record is written last and moves last, so a killed run that left one was moving its files in.
        ours = overwrite or (scratch / MODEL_RECORD).exists()
        if not ours and any(not file.name.startswith(".") for file in folder.iterdir()):
            raise InputError(
                f"{folder} holds another model, or other files. Choose another --out, or add --overwrite."
            )
        rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            yield scratch
        except BaseException:
            rmtree(scratch)
            raise
        (folder / MODEL_RECORD).unlink(missing_ok=True)
        for file in sorted(scratch.iterdir(), key=lambda file: file.name == MODEL_RECORD):
            # safetensors lets only the owner read its files.
            copymode(scratch / MODEL_RECORD, file)
            file.replace(folder / file.name)
        scratch.rmdir()
