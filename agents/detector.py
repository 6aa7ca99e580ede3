"""Finds mentions with a small tagger and no LLM."""

from collections.abc import Sequence
from dataclasses import astuple, replace

from agents.workbench import Workbench
from onoma_core.documents import Entity
from onoma_core.tagger import TokenTagger


async def detect(bench: Workbench, texts: Sequence[str]) -> list[list[Entity]]:
    """Each text's mentions, under the tagger's own labels. There are none if the detector is `none`."""
    name = bench.settings.detector
    if name == "none":
        return [[] for _ in texts]

    def tag(batch: list[str]) -> list[object]:
        found = bench.outputs.loaded(TokenTagger, name).tag(batch)
        return [[astuple(replace(e, score=round(e.score, 4))) for e in entities] for entities in found]

    return [[Entity(*row) for row in rows] for rows in await bench.outputs.get("detection", name, texts, tag)]
