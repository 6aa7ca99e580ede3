"""The picture of discovered types against gold ones."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from onoma_core.plots import MOST_TYPES, png_axes, shortened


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


def _largest(totals: NDArray[np.int64]) -> NDArray[np.intp]:
    """An LLM alone can invent thousands of types: keep the most frequent, in their given order."""
    return np.sort(np.argsort(-totals, kind="stable")[:MOST_TYPES])


def _axis_title(title: str, shown: int, total: int) -> str:
    return title if shown == total else f"{title} (the {shown} largest of {total:,})"
