"""Mixed precision for the encoders, in inference and in training."""

from typing import Any

from onoma_core.devices import cpu_has


def compute_dtype(device: str) -> Any:
    """The fastest type for matrix products. Emulated bfloat16 is slower than float32."""
    import torch

    if device.startswith("cuda"):
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.bfloat16 if device == "cpu" and cpu_has("avx512_bf16") else torch.float32


def mixed_precision(device: str) -> Any:
    """The context to run a model's forward pass in."""
    import torch

    dtype = compute_dtype(device)
    return torch.autocast(torch.device(device).type, dtype=dtype, enabled=dtype != torch.float32)


def freeze(model: Any, device: str) -> Any:
    """Ready a model for inference under `mixed_precision`, which would otherwise cast it on every pass."""
    import torch

    dtype = compute_dtype(device)
    for module in model.modules():
        if isinstance(module, torch.nn.Linear):
            module.to(dtype)
    return model.to(device).eval().requires_grad_(False)
