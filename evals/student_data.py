"""Writes the files from which the figures of docs/distilling.md are made.

    python -m evals.student_data genia FOLDER --pool 300 --limit 100

FOLDER gets labels.yaml, the unlabelled pool.jsonl, and dev.jsonl and test.jsonl with gold. The test sentences
are those of `onoma eval` with the same limit.
"""

import argparse
import ast
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path

from evals.datasets import load_dataset, sample
from onoma_core.documents import Document, Mention
from onoma_core.formats.labels_file import labels_as_yaml
from onoma_core.formats.records import json_line, to_record
from onoma_core.grounding import ground
from onoma_core.labels import LabelSet

_SAMPLES, _MAJORITY = 5, 3


def recorded_answers(file: Path, labels: LabelSet) -> Iterator[Document]:
    """The LLM's answers in a file of Xie et al. (2024), scored by their votes. Its gold is never read."""
    for row in json.loads(file.read_text(encoding="utf-8")):
        answer = {key: ast.literal_eval(value) for key, value in row["self_annotate"].items()}
        unvoted = {"entities": dict.fromkeys(answer["prediction"].items(), _SAMPLES)}
        given = answer.get("consistency_score", unvoted)["entities"]
        votes = {
            Mention(text, own): n for (text, label), n in given.items() if (own := labels.resolve(label))
        }
        placed = ground(row["sentence"], list(votes), nested=False).entities
        # A mention that was placed in another spelling is not found among the votes.
        scored = (replace(e, score=votes.get(Mention(e.text, e.label), _MAJORITY) / _SAMPLES) for e in placed)
        yield Document(str(row["idx"]), row["sentence"], tuple(scored))


def write_files(name: str, folder: Path, pool: int, dev: int, limit: int, recorded: list[Path]) -> None:
    dataset = load_dataset(name)
    folder.mkdir(parents=True, exist_ok=True)

    def write(stem: str, documents: Iterable[Document]) -> None:
        lines = (json_line(to_record(document)) for document in documents)
        (folder / f"{stem}.jsonl").write_text("".join(lines), encoding="utf-8")

    entries = [{key: value for key, value in asdict(label).items() if value} for label in dataset.labels]
    (folder / "labels.yaml").write_text(labels_as_yaml(entries), encoding="utf-8")
    taught: set[str] = set()
    for number, file in enumerate(recorded, 1):
        answers = list(recorded_answers(file, dataset.labels))
        taught |= {document.text for document in answers}
        write(f"recorded-{number}", answers)
    texts = sample(dataset.pool_texts("dev"), pool, 0)
    write("pool", (Document(str(number), text) for number, text in enumerate(texts, 1)))
    write("dev", sample([d for d in dataset.split("dev") if d.text not in taught], dev, 0))
    write("test", sample(dataset.split("test"), limit, 0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pool", type=int, default=300)
    parser.add_argument("--dev", type=int, default=250)
    parser.add_argument("--limit", type=int, default=300)
    parser.add_argument("--recorded", type=Path, nargs="*", default=[], help="Files of recorded answers.")
    given = parser.parse_args()
    write_files(given.dataset, given.folder, given.pool, given.dev, given.limit, given.recorded)
