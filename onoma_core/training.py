"""The fine-tuning loop that the tagger and the mention encoder share."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from onoma_core.errors import InputError
from onoma_core.precision import compute_dtype, mixed_precision
from onoma_core.progress import Progress

Batch = TypeVar("Batch")


def model_folder(out: Path | str) -> Path:
    """Make the folder before training, so that a bad path costs no time."""
    folder = Path(out)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write a model to {folder}: {error.strerror}. Give a folder.") from error
    return folder


def fine_tune(
    model: Any,
    batches: Sequence[Batch],
    loss_of: Callable[[Batch], Any],
    *,
    learning_rate: float,
    device: str,
    progress: Progress,
) -> None:
    """Train the whole model on all the batches."""
    advance = progress("Training", len(batches))
    for _ in training_steps(model, batches, loss_of, [(model.parameters(), learning_rate)], device=device):
        advance()
    model.eval()


def training_steps(
    model: Any,
    batches: Sequence[Batch],
    loss_of: Callable[[Batch], Any],
    rates: Sequence[tuple[Any, float]],
    *,
    device: str,
    warm_up: float = 0,
) -> Iterator[None]:
    """Take an AdamW step for each batch, and yield after each. `rates` pairs parameters with their rate.

    The rates rise over the share `warm_up` of the steps, and fall linearly to zero.
    """
    import torch

    if not batches:
        raise InputError("There is no training step to take. Give at least 1 epoch.")
    model.to(device)
    optimizer = torch.optim.AdamW([{"params": parameters} for parameters, _ in rates], fused=True)
    # Small gradients vanish in float16 unless the loss is scaled up.
    scaler = torch.amp.GradScaler(enabled=compute_dtype(device) == torch.float16)
    for index, batch in enumerate(batches):
        rising = (index + 1) / max(warm_up * len(batches), 1)
        falling = (1 - index / len(batches)) / (1 - warm_up)
        for group, (_, rate) in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * min(rising, falling)
        model.train()
        with mixed_precision(device):
            loss = loss_of(batch)
        scaler.scale(loss).backward()
        scaler.unscale_(optimizer)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
        yield
