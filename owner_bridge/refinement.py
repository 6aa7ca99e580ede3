"""Refinement of the mention encoder on labelled documents, with the batch-all triplet loss."""

import random
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from onoma_core.devices import best_device
from onoma_core.documents import Document, Entity
from onoma_core.errors import InputError
from onoma_core.progress import Progress, no_progress
from onoma_core.settings import DEFAULT_ENCODER
from onoma_core.training import fine_tune, model_folder
from owner_bridge.masked_model import VIEWS_READING, MaskedModel, Reading
from owner_bridge.prompt_rows import MarkedText

_MARGIN = 1.0
_BATCH_MENTIONS = 128
# Keeps a long document from filling a batch alone.
_MOST_MENTIONS_TOGETHER = 8


class _Example(NamedTuple):
    text: str
    entities: tuple[Entity, ...]


def batch_all_triplet_loss(vectors: Any, types: Any) -> Any:
    """The mean of max(0, d(a, p) - d(a, n) + 1) over all triplets where only p has a's type; 0 if none."""
    import torch

    distances = torch.cdist(vectors, vectors, compute_mode="donot_use_mm_for_euclid_dist")
    same = types[:, None] == types[None, :]
    positive = same & ~torch.eye(len(types), dtype=torch.bool, device=types.device)
    valid = positive[:, :, None] & ~same[:, None, :]
    losses = (distances[:, :, None] - distances[:, None, :] + _MARGIN).relu()
    return (losses * valid).sum() / valid.sum().clamp(min=1)


def refine_encoder(
    documents: Iterable[Document],
    out: Path | str,
    *,
    base_model: str = DEFAULT_ENCODER,
    reading: Reading = VIEWS_READING,
    epochs: int = 4,
    learning_rate: float = 2e-5,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Path:
    """Draw together the mask states of mentions of one type, and write a folder for `MentionEncoder`.

    The folder loads with any reading, but `reading` is the one that is trained.
    """
    import torch

    examples = [
        _Example(document.text, document.entities[start : start + _MOST_MENTIONS_TOGETHER])
        for document in documents
        for start in range(0, len(document.entities), _MOST_MENTIONS_TOGETHER)
    ]
    labels = [entity.label for example in examples for entity in example.entities]
    type_ids = {label: index for index, label in enumerate(sorted(set(labels)))}
    if not 1 < len(type_ids) < len(labels):
        raise InputError(
            f"The training documents hold {len(labels)} entities of {len(type_ids)} types. "
            "Give at least two types, and two entities of one of them."
        )
    folder = model_folder(out)
    device = best_device()
    model = MaskedModel(base_model, reading, device)
    shuffler = random.Random(seed)
    batches = [batch for _ in range(epochs) for batch in _epoch(examples, shuffler)]

    def loss_of(batch: list[_Example]) -> Any:
        texts = [MarkedText(text, [entity.span for entity in entities]) for text, entities in batch]
        wanted = [type_ids[entity.label] for example in batch for entity in example.entities]
        parts = list(model.read(texts))
        types = torch.tensor([wanted[number] for part in parts for number in part.mentions], device=device)
        masks = torch.cat([part.views for part in parts])[:, : len(reading.templates)]
        return torch.stack([batch_all_triplet_loss(view, types) for view in masks.unbind(1)]).mean()

    torch.manual_seed(seed)
    fine_tune(model.network, batches, loss_of, learning_rate=learning_rate, device=device, progress=progress)
    model.network.save_pretrained(folder)
    model.reader.tokenizer.save_pretrained(folder)
    return folder


def _epoch(examples: list[_Example], shuffler: random.Random) -> list[list[_Example]]:
    batches: list[list[_Example]] = []
    mentions = _BATCH_MENTIONS
    for example in shuffler.sample(examples, len(examples)):
        if mentions >= _BATCH_MENTIONS:
            batches.append([])
            mentions = 0
        batches[-1].append(example)
        mentions += len(example.entities)
    return batches
