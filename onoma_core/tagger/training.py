"""Training of a tagger on labelled documents."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from onoma_core.devices import best_device
from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.pretrained import load_pretrained
from onoma_core.progress import Progress, no_progress
from onoma_core.subwords import SubwordReader, padded
from onoma_core.tagger.bio import tag_names, to_tags
from onoma_core.tagger.windows import windows
from onoma_core.training import fine_tune, model_folder

DEFAULT_BASE_MODEL = "google-bert/bert-base-cased"
UNTYPED_LABEL = "mention"

_NO_TARGET = -100
_BATCHES_SORTED_TOGETHER = 20


class _Example(NamedTuple):
    ids: list[int]
    targets: list[int]


def train_tagger(
    documents: Iterable[Document],
    out: Path | str,
    *,
    typed: bool,
    base_model: str = DEFAULT_BASE_MODEL,
    epochs: int = 4,
    batch_size: int = 16,
    learning_rate: float = 5e-5,
    seed: int = 0,
    device: str | None = None,
    progress: Progress = no_progress,
) -> Path:
    """Fine-tune `base_model`, and write a folder that `TokenTagger` and transformers load.

    Unless `typed`, every entity is labelled `UNTYPED_LABEL`, which makes a mention detector. Of nested
    entities the outermost is learnt. Documents that are not `ok` are left out: their missing entities
    would be learnt as "no entity".
    """
    import torch
    from transformers import AutoModelForTokenClassification

    usable = [document if typed else _untyped(document) for document in documents if document.status == "ok"]
    tags = tag_names(entity.label for document in usable for entity in document.entities)
    if len(tags) == 1:
        raise InputError("The training documents hold no entities. Give labelled documents.")
    folder = model_folder(out)
    target_device = device or best_device()
    reader = SubwordReader(base_model)
    tag_ids = {tag: index for index, tag in enumerate(tags)}
    examples = [example for document in usable for example in _examples(document, reader, tag_ids)]
    shuffler = random.Random(seed)
    batches = [batch for _ in range(epochs) for batch in _epoch(examples, batch_size, shuffler)]

    torch.manual_seed(seed)
    model = load_pretrained(
        AutoModelForTokenClassification.from_pretrained,
        base_model,
        id2label=dict(enumerate(tags)),
        label2id=tag_ids,
        ignore_mismatched_sizes=True,
        dtype=torch.float32,
    )

    def loss_of(batch: list[_Example]) -> Any:
        inputs = reader.inputs([example.ids for example in batch], target_device)
        targets = padded([example.targets for example in batch], _NO_TARGET, target_device)
        return model(**inputs, labels=targets).loss

    fine_tune(model, batches, loss_of, learning_rate=learning_rate, device=target_device, progress=progress)
    model.save_pretrained(folder)
    reader.tokenizer.save_pretrained(folder)
    return folder


def _untyped(document: Document) -> Document:
    entities = tuple(replace(entity, label=UNTYPED_LABEL) for entity in document.entities)
    return replace(document, entities=entities)


def _examples(document: Document, reader: SubwordReader, tag_ids: dict[str, int]) -> Iterator[_Example]:
    parts = windows(document.text, reader)
    tags = iter(to_tags([word for window in parts for word in window.words], document.entities))
    for window in parts:
        targets = [_NO_TARGET] * (len(reader.opening) + len(window.ids) + len(reader.closing))
        for first in window.first_subwords:
            targets[len(reader.opening) + first] = tag_ids[next(tags)]
        yield _Example(window.ids, targets)


def _epoch(examples: list[_Example], batch_size: int, shuffler: random.Random) -> list[list[_Example]]:
    """Random batches of similar lengths, so that little time goes on padding."""
    shuffled = shuffler.sample(examples, len(examples))
    pool_size = batch_size * _BATCHES_SORTED_TOGETHER
    batches = []
    for start in range(0, len(shuffled), pool_size):
        pool = sorted(shuffled[start : start + pool_size], key=lambda example: len(example.ids))
        batches += [pool[first : first + batch_size] for first in range(0, len(pool), batch_size)]
    shuffler.shuffle(batches)
    return batches
