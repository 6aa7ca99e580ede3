"""How often the entities of a score are right, over runs of `onoma eval`.

python -m evals.reliability RUN...
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from evals.gold import gold_of_run
from onoma_core.documents import Document
from onoma_core.formats.inputs import read_documents
from onoma_core.runs.folder import ENTITIES

_BANDS = 5


def reliability(pairs: Sequence[tuple[Document, Document]]) -> Iterator[tuple[int, int, float, float]]:
    """For each band of scores that occurs: its number, its entities, their mean score and the share right."""
    bands: dict[int, list[tuple[float, bool]]] = {}
    for predicted, gold in pairs:
        right = {(entity.span, entity.label) for entity in gold.entities}
        for entity in predicted.entities:
            band = min(int(entity.score * _BANDS), _BANDS - 1)
            bands.setdefault(band, []).append((entity.score, (entity.span, entity.label) in right))
    for band, entities in sorted(bands.items()):
        scores, hits = zip(*entities, strict=True)
        yield band, len(entities), sum(scores) / len(entities), sum(hits) / len(entities)


def _with_gold(run: Path) -> list[tuple[Document, Document]]:
    gold = gold_of_run(run) or sys.exit(f"{run} is not a finished run of `onoma eval`.")
    return list(zip(read_documents([run / ENTITIES], gold=True), gold, strict=True))


if __name__ == "__main__":
    print("Score | Entities | Mean score | Right")
    for band, count, mean, share in reliability([p for run in sys.argv[1:] for p in _with_gold(Path(run))]):
        print(f"{band / _BANDS:.1f} to {(band + 1) / _BANDS:.1f} | {count:,} | {mean:.2f} | {share:.0%}")
