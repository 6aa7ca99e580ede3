"""The per-sentence step: mentions in their text become raw arrays that depend on nothing else."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma_core.devices import best_device
from onoma_core.precision import freeze, mixed_precision
from onoma_core.settings import DEFAULT_ENCODER
from owner_bridge.masked_model import VIEWS_READING, MaskedModel, Reading
from owner_bridge.prompt_rows import MarkedText

_PREDICTED_WORDS = 20


class EncodedMentions(NamedTuple):
    """`states` is (mentions, views, width). `words` has each mention's likeliest words for its masks."""

    states: NDArray[np.float16]
    words: list[dict[str, float]]


def concatenated(parts: Sequence[EncodedMentions]) -> EncodedMentions:
    """The mentions of several texts as one corpus."""
    if not parts:
        return EncodedMentions(np.zeros((0, 0, 0), dtype=np.float16), [])
    states = np.concatenate([part.states for part in parts])
    return EncodedMentions(states, [words for part in parts for words in part.words])


class MentionEncoder:
    """With `VIEWS_READING`, the packed several-view encoder. With `PAPER_READING`, OWNER's own."""

    def __init__(
        self,
        name_or_folder: str | Path = DEFAULT_ENCODER,
        reading: Reading = VIEWS_READING,
    ) -> None:
        self._device = best_device()
        self._model = MaskedModel(str(name_or_folder), reading, self._device)
        self._shape = (reading.view_count, freeze(self._model.network, self._device).config.hidden_size)

    def encode(self, texts: Sequence[MarkedText]) -> list[EncodedMentions]:
        """One result for each text, with its mentions in the order of its spans."""
        ends = np.cumsum([0, *(len(spans) for _, spans in texts)])
        states = np.empty((ends[-1], *self._shape), dtype=np.float16)
        words: dict[int, dict[str, float]] = {}
        with mixed_precision(self._device):
            for part in self._model.read(texts):
                states[part.mentions] = part.views.cpu().numpy()
                words.update(zip(part.mentions, self._likeliest_words(part.final_masks), strict=True))
        return [
            EncodedMentions(states[start:end], [words[number] for number in range(start, end)])
            for start, end in pairwise(ends)
        ]

    def _likeliest_words(self, mask_states: Any) -> list[dict[str, float]]:
        best = self._model.word_head(mask_states).float().softmax(-1).mean(1).topk(_PREDICTED_WORDS)
        decode = self._model.reader.tokenizer.decode
        return [
            {
                word: round(probability, 4)
                for word_id, probability in zip(word_ids, probabilities, strict=True)
                if (word := decode([word_id]).strip()).isalpha()
            }
            for word_ids, probabilities in zip(best.indices.tolist(), best.values.tolist(), strict=True)
        ]
