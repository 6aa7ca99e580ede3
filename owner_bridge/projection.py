"""Principal components."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


def unit(vectors: NDArray[Any]) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-6), dtype=np.float32)


def principal_axes(centred: Vectors, count: int, seed: int) -> Vectors:
    """At most `count` axes, as columns."""
    from sklearn.utils.extmath import randomized_svd

    _, _, axes = randomized_svd(centred, min(count, *centred.shape), n_iter=4, random_state=seed)
    return np.asarray(axes.T, dtype=np.float32)
