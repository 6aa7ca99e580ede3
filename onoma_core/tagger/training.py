"""Training of a tagger on lessons."""

import random
from collections.abc import Callable, Sequence
from itertools import islice
from math import ceil
from typing import Any, NamedTuple

import torch
from torch.nn.utils.rnn import pad_sequence

from onoma_core.errors import InputError
from onoma_core.progress import Progress
from onoma_core.scoring import Scores
from onoma_core.subwords import SubwordReader
from onoma_core.tagger.bio import levels, tag_names
from onoma_core.tagger.examples import Example, epoch, examples, weighed
from onoma_core.tagger.heads import new_classifier
from onoma_core.tagger.lessons import Lesson
from onoma_core.tagger.networks import TorchNetwork
from onoma_core.tagger.recipe import Recipe
from onoma_core.training import training_steps

MAX_LEVELS = 4

# A student that goes on for longer starts to learn its teacher's mistakes.
_EPOCHS, _LEAST_STEPS, _MOST_EPOCHS = 3, 120, 30
_PATIENCE = 2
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
) -> Trained:
    """With an `examiner`, training stops once its marks no longer rise, and the best epoch is kept."""
    tags = tag_names(entity.label for lesson in lessons for entity in lesson.entities)
    if len(tags) == 1:
        raise InputError("The training documents hold no entities. Give labelled documents.")
    depth = min(max(len(levels(lesson.entities)) for lesson in lessons), MAX_LEVELS)
    reader = SubwordReader(recipe.base)
    rows = [example for lesson in weighed(lessons) for example in examples(lesson, reader, tags, depth)]
    enough = ceil(_LEAST_STEPS / max(ceil(len(rows) / recipe.batch_size), 1))
    shuffler = random.Random(recipe.seed)
    epochs = [
        epoch(rows, recipe.batch_size, shuffler)
        for _ in range(recipe.epochs or min(max(_EPOCHS, enough), _MOST_EPOCHS))
    ]

    torch.manual_seed(recipe.seed)
    model = new_classifier(recipe.base, tags, depth)
    _freeze_lower_layers(model, recipe.freeze)
    network = TorchNetwork(model, reader, device)
    steps = training_steps(
        model,
        [batch for batches in epochs for batch in batches],
        lambda batch: _loss(network, batch),
        [
            (model.base_model.parameters(), recipe.learning_rate),
            (model.classifier.parameters(), recipe.learning_rate * _CLASSIFIER_SPEED),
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
    rows, *columns = zip(*batch, strict=True)
    targets, weights = (
        pad_sequence([torch.from_numpy(cell) for cell in column], batch_first=True).to(network.device)
        for column in columns
    )
    logits = network.logits(rows)[:, : targets.shape[1]]
    losses = torch.nn.functional.cross_entropy(logits.movedim(-1, 1), targets, reduction="none")
    return (losses * weights).sum() / weights.count_nonzero()


def _learnt_weights(model: Any) -> dict[str, torch.Tensor]:
    return {name: p.detach().to("cpu", copy=True) for name, p in model.named_parameters() if p.requires_grad}
