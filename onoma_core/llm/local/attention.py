"""Attention for CPUs with bfloat16, where torch's fused kernel does not use the fast instructions."""

from typing import Any

import torch
from transformers import AttentionInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward

_NAME = "onoma_by_head"
# Below this, the loop over heads costs more than it saves.
_MIN_QUERIES = 16


def _attend_by_head(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: Any, **options: Any
) -> tuple[torch.Tensor, None]:
    special = any(options.get(name) is not None for name in ("softcap", "position_bias", "s_aux"))
    if mask is None or special or query.shape[0] > 1 or query.shape[2] < _MIN_QUERIES:
        return sdpa_attention_forward(module, query, key, value, mask, **options)
    group = query.shape[1] // key.shape[1]
    scaled = (query[0] * (options.get("scaling") or query.shape[-1] ** -0.5)).contiguous()
    keys, values, bias = key[0].transpose(1, 2).unbind(), value[0].unbind(), mask[0, 0]
    # One head's scores stay in the CPU's cache from the first product to the second.
    heads = [
        (rows @ keys[head // group]).add_(bias).softmax(dim=-1) @ values[head // group]
        for head, rows in enumerate(scaled)
    ]
    return torch.stack(heads, dim=1)[None], None


def use_attention_by_head(model: Any) -> None:
    if model.config._attn_implementation == "sdpa":
        AttentionInterface.register(_NAME, _attend_by_head)
        model.set_attn_implementation(_NAME)
