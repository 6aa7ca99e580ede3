"""Pictures of a clustering, as PNG files."""

import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MOST_POINTS = 2000
_MOST_TYPES = 60
_LONGEST_NAME = 28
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
            if rank < _MOST_TYPES:
                middle = members[np.linalg.norm(members - np.median(members, axis=0), axis=1).argmin()]
                box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": color, "alpha": 0.85}
                offset = {"xytext": (0, 8), "textcoords": "offset points"}
                axes.annotate(shortened(name), middle, ha="center", fontsize=9, bbox=box, **offset)
        axes.set_title(f"Mentions by type ({len(shown):,} of {len(vectors):,})")
        axes.set_axis_off()
    return dict(zip(shown.tolist(), points.astype(float).round(3).tolist(), strict=True))


def draw_confusion_matrix(
    counts: NDArray[np.int64],
    gold_types: Sequence[str | None],
    predicted_types: Sequence[str | None],
    path: Path,
) -> None:
    """Rows are gold types, shaded by each cell's share of its row. `None` is the placeholder."""
    rows, columns = _largest(counts.sum(axis=1)), _largest(counts.sum(axis=0))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    cells = np.ix_(rows, columns)
    with png_axes(path, 3.5 + 0.36 * len(columns), 2.5 + 0.3 * len(rows)) as axes:
        if counts.size:
            axes.imshow(shares[cells], cmap="Blues", vmin=0, vmax=1, aspect="auto")
        for (row, column), count in np.ndenumerate(counts[cells]):
            if count:
                color = "white" if shares[rows[row], columns[column]] > 0.55 else "black"
                axes.text(column, row, str(count), ha="center", va="center", fontsize=7, color=color)
        axes.set_yticks(range(len(rows)), [shortened(gold_types[row] or "(spurious)") for row in rows])
        column_names = [shortened(predicted_types[column] or "(missed)") for column in columns]
        axes.set_xticks(range(len(columns)), column_names, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_ylabel(_axis_title("Gold type", len(rows), len(gold_types)))
        axes.set_xlabel(_axis_title("Predicted type", len(columns), len(predicted_types)))


@contextmanager
def png_axes(path: Path, width: float, height: float) -> Iterator[Any]:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    # Type names come from users and models: a "$" in one is no formula, and its script may have no font.
    with rc_context({"text.parse_math": False, "text.usetex": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure.subplots()
        figure.savefig(path, format="png", dpi=120)


def _flattened(vectors: NDArray[Any], seed: int) -> NDArray[Any]:
    from sklearn.manifold import TSNE

    if len(np.unique(vectors, axis=0)) < _FEWEST_POINTS_FOR_TSNE or vectors.shape[1] < 2:
        return np.pad(vectors, ((0, 0), (0, 2)))[:, :2]
    perplexity = min(30, len(vectors) / 4)
    return TSNE(perplexity=perplexity, max_iter=400, random_state=seed).fit_transform(vectors)


def _largest(totals: NDArray[np.int64]) -> NDArray[np.intp]:
    """An LLM alone can invent thousands of types: keep the most frequent, in their given order."""
    return np.sort(np.argsort(-totals, kind="stable")[:_MOST_TYPES])


def _axis_title(title: str, shown: int, total: int) -> str:
    return title if shown == total else f"{title} (the {shown} largest of {total:,})"


def shortened(name: str) -> str:
    line = " ".join(name.split())
    return line if len(line) <= _LONGEST_NAME else line[: _LONGEST_NAME - 1] + "…"
