"""Training of a mention detector: a tagger that marks spans, and gives them all one label."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from onoma_core.devices import best_device
from onoma_core.documents import Document
from onoma_core.progress import Progress, no_progress
from onoma_core.tagger.bio import levels
from onoma_core.tagger.lessons import Lesson, in_passages
from onoma_core.tagger.recipe import make_recipe
from onoma_core.tagger.training import train
from onoma_core.training import model_folder

DEFAULT_BASE_MODEL = "google-bert/bert-base-cased"
UNTYPED_LABEL = "mention"


def train_detector(
    documents: Iterable[Document],
    out: Path,
    *,
    base_model: str = DEFAULT_BASE_MODEL,
    epochs: int = 4,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Path:
    """Of nested entities the outermost is learnt."""
    recipe = make_recipe(
        base=base_model, epochs=epochs, seed=seed, learning_rate=5e-5, batch_size=16, freeze=0
    )
    folder = model_folder(out)
    parts = in_passages(Lesson(document.text, document.entities) for document in documents)
    network = train(list(map(_untyped, parts)), recipe, best_device(), progress, with_span_head=False).network
    network.model.save(folder)
    network.reader.tokenizer.save_pretrained(folder)
    return folder


def _untyped(lesson: Lesson) -> Lesson:
    outermost = levels(lesson.entities)[0]
    return Lesson(lesson.text, tuple(replace(e, label=UNTYPED_LABEL, score=1.0) for e in outermost))
