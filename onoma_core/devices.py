"""Where models run."""

from onoma_core.errors import InputError


def choose_device(wanted: str | None) -> str:
    """The device that the user asked for, or else the best."""
    if wanted == "cpu":
        return wanted
    best = best_device()
    if wanted and wanted.partition(":")[0] != best:
        raise InputError(f"There is no device {wanted!r} here. Use {best}, or leave the choice to Onoma.")
    return wanted or best


def best_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def cpu_has(feature: str) -> bool:
    """Whether this CPU has an instruction set, such as `avx512_bf16`."""
    import torch

    return bool(torch.cpu.get_capabilities().get(feature))
