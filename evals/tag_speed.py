"""Times `tag`, as Markdown tables.

    python -m evals.tag_speed MODEL GOLD.jsonl peer
    python -m evals.tag_speed MODEL GOLD.jsonl sizes --sentences 10000

`peer` runs `tag` and the transformers pipeline on the same weights and texts, and scores both. `sizes` times
the command and its Python twin on the texts, repeated to so many sentences and to ten times as many.
"""

import argparse
import sys
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from evals.speed_trials import ONOMA, measure, print_header, print_row
from onoma_core.documents import Document, Entity
from onoma_core.formats.inputs import read_documents
from onoma_core.formats.records import json_line
from onoma_core.pretrained import load_pretrained
from onoma_core.runs.folder import ENTITIES
from onoma_core.scoring import score

_TIMED_RUN = """
import pathlib, sys, time, onoma
model, file, out, int8 = sys.argv[1:]
tagger = onoma.Tagger(model, int8=int8 == "True")
started = time.perf_counter()
tagger.run(pathlib.Path(file), out=out)
print(time.perf_counter() - started)
"""
# The pipeline's default, and the fastest way that we found to call it.
_PIPELINE_BATCHES = {"as they come": 1, "sorted by length, 16 a batch": 16}


def against_the_pipeline(model: str, file: Path, gold: list[Document], scratch: Path) -> None:
    from transformers import pipeline

    print_header(f"{len(gold)} texts, with the model loaded", ["Tagger", "Texts a second", "Span F1"])
    for name, int8 in {"`tag`": True, "`tag --no-int8`": False}.items():
        out = Path(mkdtemp(dir=scratch))
        seconds = float(measure(sys.executable, "-c", _TIMED_RUN, model, file, out, int8).printed)
        found = list(read_documents([out / ENTITIES], gold=True))
        print_row(name, len(gold) / seconds, score(found, gold).span.f1)

    peer = load_pretrained(lambda name: pipeline("ner", name, aggregation_strategy="first"), model)
    peer(gold[0].text)
    for name, size in _PIPELINE_BATCHES.items():
        ordered = sorted(gold, key=lambda document: len(document.text)) if size > 1 else gold
        started = time.perf_counter()
        answers = peer([document.text for document in ordered], batch_size=size)
        seconds = time.perf_counter() - started
        found = list(map(_with_answer, ordered, answers))
        print_row(f"`pipeline`, {name}", len(gold) / seconds, score(found, ordered).span.f1)


def _with_answer(document: Document, answer: list[dict[str, Any]]) -> Document:
    # Some tokenizers count the space before a word as part of it.
    starts = (e["start"] + document.text[e["start"]].isspace() for e in answer)
    entities = (
        Entity(s, e["end"], e["word"], e["entity_group"]) for s, e in zip(starts, answer, strict=True)
    )
    return replace(document, entities=tuple(entities))


def at_two_sizes(model: str, gold: list[Document], sentences: int, scratch: Path, *, twin: bool) -> None:
    print_header("Whole processes", ["Sentences", "Interface", "Seconds", "CPU, s", "Peak MB"])
    for count in (sentences, 10 * sentences):
        file = scratch / f"{count}.jsonl"
        with file.open("w", encoding="utf-8") as lines:
            lines.writelines(json_line({"text": document.text}) for document in islice(cycle(gold), count))
        commands = {"`onoma tag`": [*ONOMA, "tag", model, file, "--out", mkdtemp(dir=scratch)]}
        if twin:
            commands["`Tagger.run`"] = [
                sys.executable,
                "-c",
                _TIMED_RUN,
                model,
                file,
                mkdtemp(dir=scratch),
                True,
            ]
        for name, command in commands.items():
            run = measure(*command)
            print_row(count, name, run.seconds, run.cpu_seconds, round(run.megabytes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("gold", type=Path)
    parser.add_argument("part", choices=["peer", "sizes"])
    parser.add_argument("--sentences", type=int, default=10_000)
    parser.add_argument("--no-twin", action="store_true", help="time only the command")
    given = parser.parse_args()
    documents = list(read_documents([given.gold], gold=True))
    with TemporaryDirectory() as folder:
        if given.part == "peer":
            against_the_pipeline(given.model, given.gold, documents, Path(folder))
        else:
            at_two_sizes(given.model, documents, given.sentences, Path(folder), twin=not given.no_twin)
