"""Gives a sentence's syntactic analysis, by a spaCy pipeline."""

from functools import cache
from typing import Any

from agents.workbench import Step, Workbench
from onoma_core.errors import InputError
from onoma_core.extras import require
from prompts.rendering import one_line
from prompts.syntax import Parse, Token, write_parse


async def parse_sentence(bench: Workbench, text: str) -> tuple[Parse, Step]:
    """All four analyses come from one cached parse, so a replay needs no spaCy."""
    model = bench.settings.parser
    (rows,) = await bench.outputs.get("parse", model, [one_line(text)], lambda texts: _parse(model, texts))
    parse = write_parse([Token(*row) for row in rows], bench.settings.syntax)
    return parse, {"agent": "parser", "analysis": parse.written}


def _parse(model: str, texts: list[str]) -> list[list[Token]]:
    return [
        [Token(t.text, t.pos_, t.head.i, t.dep_) for t in parsed] for parsed in load_parser(model).pipe(texts)
    ]


@cache
def load_parser(model: str) -> Any:
    spacy = require("spacy", "syntax")
    try:
        # Its own entity recogniser was trained on labels, and must have no say.
        pipeline = spacy.load(model, exclude=["ner", "lemmatizer"])
    except OSError:
        raise InputError(
            f"spaCy has no pipeline {model!r}. Install it with: python -m spacy download {model}"
        ) from None
    if "parser" not in pipeline.pipe_names:
        raise InputError(f"The spaCy pipeline {model!r} has no parser. Name another with --set parser=NAME.")
    return pipeline
