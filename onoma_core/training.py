"""The fine-tuning loop that the tagger and the mention encoder share."""

from collections.abc import Callable, Sequence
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
    """Take one AdamW step for each batch, at a rate that falls linearly to zero."""
    import torch

    if not batches:
        raise InputError("There is no training step to take. Give at least 1 epoch.")
    model.to(device).train()
    optimizer = torch.optim.AdamW(model.parameters(), lr=learning_rate, fused=True)
    # Small gradients vanish in float16 unless the loss is scaled up.
    scaler = torch.amp.GradScaler(enabled=compute_dtype(device) == torch.float16)
    advance = progress("Training", len(batches))
    for index, batch in enumerate(batches):
        optimizer.param_groups[0]["lr"] = learning_rate * (1 - index / len(batches))
        with mixed_precision(device):
            loss = loss_of(batch)
        scaler.scale(loss).backward()
        scaler.unscale_(optimizer)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
        advance()
    model.eval()
