"""Training of a tagger on lessons."""

import random
from collections.abc import Callable, Sequence
from itertools import islice
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from onoma_core.errors import InputError
from onoma_core.progress import Progress
from onoma_core.scoring import Scores
from onoma_core.subwords import SubwordReader
from onoma_core.tagger.bio import levels, tag_names
from onoma_core.tagger.examples import Example, Targets, epoch, examples, label_boosts, weighed
from onoma_core.tagger.heads import TaggerModel, new_classifier
from onoma_core.tagger.lessons import Lesson
from onoma_core.tagger.networks import TorchNetwork
from onoma_core.tagger.recipe import Recipe
from onoma_core.training import training_steps

MAX_LEVELS = 4

# A student that goes on for longer starts to learn its teacher's mistakes.
_EPOCHS, _LEAST_STEPS, _MOST_EPOCHS = 3, 120, 30
_PATIENCE = 2
_TYPICAL_ROWS = 24
_WARM_UP = 0.1
# The classifier starts from nothing, and has only a few hundred steps.
_CLASSIFIER_SPEED = 10


class Trained(NamedTuple):
    """`marks` holds the examiner's F1 after each epoch. The network is that of `kept_epoch`."""

    network: TorchNetwork
    levels: int
    marks: list[float]
    kept_epoch: int


def train(
    lessons: Sequence[Lesson],
    recipe: Recipe,
    device: str,
    progress: Progress,
    examiner: Callable[[TorchNetwork], Scores] | None = None,
    *,
    with_span_head: bool = True,
) -> Trained:
    """With an `examiner`, training stops once its marks no longer rise, and the best epoch is kept."""
    boosts = label_boosts(lessons)
    if not boosts:
        raise InputError("The training documents hold no entities. Give labelled documents.")
    depth = min(max(len(levels(lesson.entities)) for lesson in lessons), MAX_LEVELS)
    reader = SubwordReader(recipe.base)
    rows = [example for lesson in weighed(lessons) for example in examples(lesson, reader, boosts, depth)]
    enough = ceil(_LEAST_STEPS / max(ceil(len(rows) / recipe.batch_size), 1))
    shuffler = random.Random(recipe.seed)
    epochs = [
        epoch(rows, recipe.batch_size, shuffler)
        for _ in range(recipe.epochs or min(max(_EPOCHS, enough), _MOST_EPOCHS))
    ]

    torch.manual_seed(recipe.seed)
    classifier = new_classifier(recipe.base, tag_names(boosts), depth)
    _freeze_lower_layers(classifier, recipe.freeze)
    model = TaggerModel(classifier, with_span_head=with_span_head)
    heads = [*classifier.classifier.parameters()]
    if model.span_head and rows:
        heads += model.span_head.parameters()
        typical = reader.inputs([row.ids for row in rows[:: ceil(len(rows) / _TYPICAL_ROWS)]], "cpu")
        with torch.no_grad():
            states = classifier(**typical, output_hidden_states=True).hidden_states
        model.span_head.standardize(states, typical["attention_mask"].bool())
    network = TorchNetwork(model, reader, device)
    steps = training_steps(
        model,
        [batch for batches in epochs for batch in batches],
        lambda batch: _loss(network, batch),
        [
            (classifier.base_model.parameters(), recipe.learning_rate),
            (heads, recipe.learning_rate * _CLASSIFIER_SPEED),
        ],
        device=device,
        warm_up=_WARM_UP,
    )
    marks: list[float] = []
    kept_epoch, kept_weights = 0, {}
    for number, batches in enumerate(epochs, 1):
        advance = progress(f"Epoch {number} of {len(epochs)}", len(batches))
        for _ in islice(steps, len(batches)):
            advance()
        if examiner:
            marks.append(examiner(network).span.f1)
        if not marks or marks[-1] == max(marks):
            kept_epoch, kept_weights = number, _learnt_weights(model)
        # Until the rate has fallen for a while, marks go up and down by chance.
        elif number - kept_epoch >= _PATIENCE and number > len(epochs) / 2:
            break
    model.load_state_dict(kept_weights, strict=False)
    return Trained(network, depth, marks, kept_epoch)


def _freeze_lower_layers(model: Any, share: float) -> None:
    encoder = model.base_model
    stack: Any = next((module for module in encoder.modules() if isinstance(module, torch.nn.ModuleList)), [])
    for part in [encoder.embeddings, *stack[: int(share * len(stack))]] if share else []:
        part.requires_grad_(False)
        # Drawing dropout's random numbers is slow on a CPU.
        for dropout in (module for module in part.modules() if isinstance(module, torch.nn.Dropout)):
            dropout.p = 0


def _loss(network: TorchNetwork, batch: list[Example]) -> torch.Tensor:
    rows, *targets = zip(*batch, strict=True)
    words = sum(np.count_nonzero(example.tags.weights.any(axis=1)) for example in batch)
    tags, *spans = map(_summed_loss, network.logits(rows), targets)
    return (tags / batch[0].tags.classes.shape[1] + sum(spans)) / words


def _summed_loss(logits: torch.Tensor, targets: Sequence[Targets]) -> torch.Tensor:
    classes, weights = (
        pad_sequence([torch.from_numpy(cell) for cell in column], batch_first=True).to(logits.device)
        for column in zip(*targets, strict=True)
    )
    losses = cross_entropy(logits[:, : classes.shape[1]].movedim(-1, 1), classes, reduction="none")
    return (losses * weights).sum()


def _learnt_weights(model: Any) -> dict[str, torch.Tensor]:
    return {name: p.detach().to("cpu", copy=True) for name, p in model.named_parameters() if p.requires_grad}
