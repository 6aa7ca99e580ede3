"""Next-token logits, one sequence at a time, for models that a token tree does not suit."""

from collections.abc import Sequence
from typing import Any

import torch


class Sequential:
    def __init__(self, model: Any) -> None:
        self._model = model
        self._states: list[tuple[list[int], Any]] = []

    def next_logits(self, sequences: Sequence[Sequence[int]]) -> torch.Tensor:
        earlier, self._states = self._states, []
        return torch.stack([self._continue(list(sequence), earlier) for sequence in sequences])

    def _continue(self, tokens: list[int], earlier: list[tuple[list[int], Any]]) -> torch.Tensor:
        read, cache = 0, None
        for index, (prefix, _) in enumerate(earlier):
            if len(prefix) < len(tokens) and tokens[: len(prefix)] == prefix:
                read, cache = len(prefix), earlier.pop(index)[1]
                break
        # A recurrent state is only sure to continue correctly by one token at a time.
        for chunk in [[token] for token in tokens[read:]] if read else [tokens]:
            ids = torch.tensor([chunk], device=self._model.device)
            output = self._model(input_ids=ids, cache=cache, use_cache=True, logits_to_keep=1)
            cache = output.cache
        self._states.append((tokens, cache))
        return output.logits[0, -1].float().cpu()
