"""Pictures of a clustering, as PNG files."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onoma_core.plots import MOST_TYPES, png_axes, shortened

_MOST_POINTS = 2000
_FEWEST_POINTS_FOR_TSNE = 10


def draw_bic_curve(bic_by_k: Mapping[int, float], chosen_k: int, path: Path) -> None:
    with png_axes(path, 6.4, 4) as axes:
        tried = sorted(bic_by_k)
        axes.plot(tried, [bic_by_k[k] for k in tried], marker="o", markersize=4)
        axes.axvline(chosen_k, color="tab:red", linestyle="--", linewidth=1)
        axes.set(xlabel="Clusters (k)", ylabel="BIC (lower is better)", title=f"Chosen: k = {chosen_k}")
        axes.locator_params(axis="x", integer=True)
        axes.spines[["top", "right"]].set_visible(False)


def draw_mention_map(
    vectors: NDArray[Any], type_names: Sequence[str], path: Path, *, seed: int = 0
) -> dict[int, list[float]]:
    """A t-SNE map of the mentions, or of a sample of them. Returns each drawn mention's place, by number."""
    from matplotlib import colormaps

    shown = np.random.default_rng(seed).permutation(len(vectors))[:_MOST_POINTS]
    points = _flattened(vectors[shown], seed)
    names = np.array(type_names, dtype=object)[shown]
    palette = [*colormaps["tab20"].colors[::2], *colormaps["tab20"].colors[1::2], *colormaps["tab20b"].colors]
    with png_axes(path, 9, 7) as axes:
        for rank, (name, _) in enumerate(Counter(names).most_common()):
            members, color = points[names == name], palette[rank % len(palette)]
            axes.scatter(*members.T, s=12, color=color, linewidths=0)
            if rank < MOST_TYPES:
                middle = members[np.linalg.norm(members - np.median(members, axis=0), axis=1).argmin()]
                box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": color, "alpha": 0.85}
                offset = {"xytext": (0, 8), "textcoords": "offset points"}
                axes.annotate(shortened(name), middle, ha="center", fontsize=9, bbox=box, **offset)
        axes.set_title(f"Mentions by type ({len(shown):,} of {len(vectors):,})")
        axes.set_axis_off()
    return dict(zip(shown.tolist(), points.astype(float).round(3).tolist(), strict=True))


def _flattened(vectors: NDArray[Any], seed: int) -> NDArray[Any]:
    from sklearn.manifold import TSNE

    if len(np.unique(vectors, axis=0)) < _FEWEST_POINTS_FOR_TSNE or vectors.shape[1] < 2:
        return np.pad(vectors, ((0, 0), (0, 2)))[:, :2]
    perplexity = min(30, len(vectors) / 4)
    return TSNE(perplexity=perplexity, max_iter=400, random_state=seed).fit_transform(vectors)
