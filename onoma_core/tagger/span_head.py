"""A student's second opinion, which judges each span as a whole.

A word's tag is chosen with little regard to the span's last word, although that often decides the label, as
in "IL-2 gene". A few hundred sentences are too few to learn that through the tags.
"""

from collections.abc import Sequence

import torch
from torch.nn.functional import gelu, layer_norm, pad

from onoma_core.tagger.windows import SPAN_SUBWORDS

# How far up the encoder each layer that it reads lies.
_DEPTHS = (1 / 3, 1 / 2, 2 / 3, 5 / 6, 1)
_WIDTH = 128
_DROPOUT = 0.3
# Keeps the first steps small, although thousands of inputs add up.
_INPUT_SCALE = 0.3
# Nearly every span is no entity.
_FIRST_LOG_ODDS_OF_NONE = 5


class SpanHead(torch.nn.Module):
    """Its logits are indexed by row, first subword, further subwords and label. Label 0 is no entity."""

    def __init__(self, hidden_size: int, labels: int) -> None:
        super().__init__()
        inputs = hidden_size * len(_DEPTHS)
        self.centre, self.factor = torch.nn.Buffer(torch.zeros(inputs)), torch.nn.Buffer(torch.ones(inputs))
        self.dropout = torch.nn.Dropout(_DROPOUT)
        self.parts = torch.nn.Linear(inputs, 3 * _WIDTH)
        self.lengths = torch.nn.Parameter(torch.zeros(SPAN_SUBWORDS, _WIDTH))
        self.labels = torch.nn.Linear(_WIDTH, labels + 1)
        self.labels.bias.data[0] = _FIRST_LOG_ODDS_OF_NONE

    def standardize(self, states: Sequence[torch.Tensor], is_text: torch.Tensor) -> None:
        """Takes each input's mean and spread from a typical batch."""
        rows = _joined(states)[is_text]
        self.centre.copy_(rows.mean(dim=0))
        self.factor.copy_(_INPUT_SCALE / (rows.std(dim=0, correction=0) + 0.01))

    def forward(self, states: Sequence[torch.Tensor]) -> torch.Tensor:
        rows = self.dropout((_joined(states) - self.centre) * self.factor)
        as_first, as_last, as_inside = self.parts(rows).chunk(3, dim=-1)
        # The strongest signal inside a span, such as a verb or an "and", survives a maximum.
        insides = _following(as_inside)
        for length in range(1, SPAN_SUBWORDS):
            insides[length] = torch.maximum(insides[length - 1], insides[length])
        rests = torch.stack(
            [last + inside for last, inside in zip(_following(as_last), insides, strict=True)], 2
        )
        return self.labels(gelu(as_first[:, :, None] + rests + self.lengths))


def _joined(states: Sequence[torch.Tensor]) -> torch.Tensor:
    chosen = (states[round(depth * (len(states) - 1))].float() for depth in _DEPTHS)
    return torch.cat([layer_norm(state, (int(state.shape[-1]),)) for state in chosen], dim=-1)


def _following(rows: torch.Tensor) -> list[torch.Tensor]:
    """For each distance, the rows that lie so many subwords further on."""
    padded = pad(rows, (0, 0, 0, SPAN_SUBWORDS))
    return [padded[:, distance : distance - SPAN_SUBWORDS] for distance in range(SPAN_SUBWORDS)]
