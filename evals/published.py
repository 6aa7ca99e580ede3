"""The figure that a paper gives for a method on a benchmark's test set."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from onoma_core.settings import Settings

_UNPUBLISHED_POOLS = {"pool_strategy", "retrieval", "neighbours", "demonstrations"}


class Published(NamedTuple):
    """Surface F1, or AMI for a discovery method, and the model that the paper used."""

    value: float
    model: str


def published_figure(dataset: str, method: str, settings: Settings, model: str) -> Published | None:
    """With the run's own model if the paper tried it. None for a variant that has no figure."""
    changed = settings.model_dump(exclude_defaults=True).keys()
    if (
        settings.examples
        or settings.given_spans
        or (method in ("cmas", "sillm") and changed & _UNPUBLISHED_POOLS)
    ):
        return None
    if method == "cmas" and not settings.extractor:
        method = "sillm" if settings.syntax == "none" else ""
    elif method == "cmas":
        method += " without discriminator" * (not settings.discriminator)
        method += f" with {settings.syntax}" * (settings.syntax != "none")
    found = [
        Published(by_method[method][dataset], name)
        for name, by_method in _figures().items()
        if dataset in by_method.get(method, ())
    ]
    return max(found, key=lambda figure: figure.model.lower() in model.lower(), default=None)


@cache
def _figures() -> dict[str, dict[str, dict[str, float]]]:
    return yaml.safe_load(Path(__file__).with_name("published_figures.yaml").read_text(encoding="utf-8"))
