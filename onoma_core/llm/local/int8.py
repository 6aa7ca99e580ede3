"""8-bit matrix products on x86 CPUs, through the oneDNN kernels that ship with torch."""

import torch
from scipy.linalg import hadamard

# Language models have a few huge activations, which would take up the whole 8-bit range. Rotating
# blocks of inputs, and the weights to match, spreads them out and leaves the product unchanged.
_BLOCK = 64
_ZERO = 128
# Weights are converted in pieces that fit the CPU's cache, which is several times faster.
_CACHED_VALUES = 2**18


class _Rounder:
    """Rotates and rounds rows. Remembers the last input, since sibling layers receive the same one."""

    def __init__(self, dtype: torch.dtype) -> None:
        self._rotation = (torch.from_numpy(hadamard(_BLOCK)) / _BLOCK**0.5).to(dtype)
        self._last: tuple[torch.Tensor, torch.Tensor, torch.Tensor] | None = None

    def scaled(self, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Rotated rows that lie within ±127, and the scale that restores each."""
        rotated = (rows.reshape(-1, _BLOCK) @ self._rotation).view(-1, rows.shape[-1])
        scales = rotated.abs().amax(dim=1, keepdim=True).float().clamp_(min=1e-9).div_(127)
        return rotated.float().div_(scales), scales

    def __call__(self, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        if self._last is None or self._last[0] is not rows:
            values, scales = self.scaled(rows)
            self._last = rows, values.add_(_ZERO + 0.5).to(torch.uint8), scales
        return self._last[1:]


class _Int8Linear(torch.nn.Module):
    def __init__(self, linear: torch.nn.Linear, rounder: _Rounder) -> None:
        super().__init__()
        weights = torch.empty(linear.weight.shape, dtype=torch.int8)
        self._scales = torch.empty(linear.out_features)
        step = max(1, _CACHED_VALUES // linear.in_features)
        for start in range(0, linear.out_features, step):
            rows = slice(start, start + step)
            values, scales = rounder.scaled(linear.weight.detach()[rows])
            weights[rows], self._scales[rows] = values.round_(), scales.flatten()
        self._packed = torch.ops.onednn.qlinear_prepack(weights, None)
        self._zero_points = torch.zeros(linear.out_features, dtype=torch.long)
        self._round = rounder
        self.bias = linear.bias

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        values, scales = self._round(rows)
        product = torch.ops.onednn.qlinear_pointwise(
            values, 1.0, _ZERO, self._packed, self._scales, self._zero_points,
            None, 1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip
        product = product.mul_(scales).to(rows.dtype).view(*rows.shape[:-1], -1)
        return product if self.bias is None else product + self.bias


def use_int8(model: torch.nn.Module) -> None:
    """Replace the model's linear layers in place."""
    rounder = _Rounder(next(model.parameters()).dtype)
    names = [
        name
        for name, module in model.named_modules()
        if type(module) is torch.nn.Linear and module.in_features % _BLOCK == 0
    ]
    for name in names:
        model.set_submodule(name, _Int8Linear(model.get_submodule(name), rounder))
    # What remains would otherwise keep the whole checkpoint file mapped in memory.
    for parameter in model.parameters():
        parameter.data = parameter.data.clone()
