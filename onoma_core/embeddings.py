"""Sentence and word vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from onoma_core.model_outputs import ModelOutputs, pack_array, unpack_array
from onoma_core.pretrained import load_pretrained


@dataclass(frozen=True)
class Embedder:
    model: str
    outputs: ModelOutputs

    async def embed(self, texts: Sequence[str]) -> np.ndarray:
        """A unit vector per text.

        Half-precision values multiply and add exactly as doubles, so similarities, and the rankings
        made from them, are the same on every machine.
        """
        packed = await self.outputs.get("embedding", self.model, texts, self._compute)
        return np.array([unpack_array(vector) for vector in packed], dtype=np.float64)

    def _compute(self, texts: list[str]) -> list[str]:
        model = self.outputs.loaded(_load, self.model)
        vectors = model.encode(texts, normalize_embeddings=True, show_progress_bar=False)
        return [pack_array(vector) for vector in vectors]


def _load(model: str) -> Any:
    from sentence_transformers import SentenceTransformer

    return load_pretrained(SentenceTransformer, model)
