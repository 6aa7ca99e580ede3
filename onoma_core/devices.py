"""Where models run."""


def best_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def cpu_has(feature: str) -> bool:
    """Whether this CPU has an instruction set, such as `avx512_bf16`."""
    import torch

    return bool(torch.cpu.get_capabilities().get(feature))
