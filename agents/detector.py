"""Finds mentions with a small tagger and no LLM."""

from collections.abc import Sequence
from dataclasses import astuple, replace
from functools import partial

from agents.spelling import capitals_mark_names, with_usual_capitals
from agents.workbench import Workbench
from onoma_core.documents import Entity
from onoma_core.settings import DEFAULT_DETECTOR
from onoma_core.subwords import SubwordReader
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


async def detect_with_care(bench: Workbench, texts: Sequence[str]) -> list[list[Entity]]:
    """The default detector goes by English capitals: it gets those missing, and no text that misleads it."""
    name = bench.settings.detector
    if name != DEFAULT_DETECTOR:
        return await detect(bench, texts)

    def recase(batch: list[str]) -> list[str]:
        pieces = partial(bench.outputs.loaded(SubwordReader, name).tokenizer.encode, add_special_tokens=False)
        return [with_usual_capitals(text, pieces) for text in batch]

    readable = list(filter(capitals_mark_names, texts))
    recased = await bench.outputs.get("recasing", name, readable, recase)
    found = dict(zip(readable, await detect(bench, recased), strict=True))
    return [[replace(e, text=text[e.start : e.end]) for e in found.get(text, [])] for text in texts]
