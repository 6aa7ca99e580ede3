import csv
import json
from pathlib import Path

import pytest

import onoma
from evals.sweep_file import read_sweep_file
from tests.scripted_server import knowing

GOLD = "Orla B-PER\n, O\nof O\nNew B-LOC\nRoss I-LOC\n\nIt O\nrained O\n. O\n\nCork B-LOC\nwon O\n"


def record(text, *marks):
    found = [(text.index(mention), mention, label) for mention, label in marks]
    return {
        "text": text,
        "entities": [{"start": s, "end": s + len(m), "label": label} for s, m, label in found],
    }


PREDICTED = [
    record("Cork won", ("Cork", "PER")),
    record("It rained."),
    record("Orla, of New\nRoss", ("Orla", "PER"), ("New\nRoss", "Location")),
]


@pytest.fixture(autouse=True)
def files():
    Path("gold.conll").write_text(GOLD)
    for name, records in {"all.jsonl": PREDICTED, "some.jsonl": PREDICTED[1:]}.items():
        Path(name).write_text("".join(json.dumps(one) + "\n" for one in records))


def test_documents_pair_up_in_any_order_spacing_and_spelling_of_labels():
    (row,) = onoma.score(PREDICTED, "gold.conll").rows
    assert row.span_f1.value == row.surface_f1.value == pytest.approx(200 / 3)
    assert sum(row.errors.values()) == row.errors["Wrong type"] == 1


def test_missing_documents_are_never_passed_over_unasked(cli):
    status, printed = cli("score", "some.jsonl", "gold.conll")
    assert (status, "lacks 1 of the gold's 3 documents" in printed) == (2, True)
    status, printed = cli("score", "all.jsonl", "some.jsonl", "gold.conll", "--common")
    assert (status, "2 documents" in printed, printed.count("100.0 (")) == (0, True, 4)


def test_another_scheme_of_labels_is_pointed_out(cli):
    Path("other.conll").write_text(GOLD.replace("PER", "human").replace("LOC", "place"))
    assert "uses none of the gold's labels" in cli("score", "other.conll", "gold.conll")[1]


def test_names_stay_text_in_every_table():
    label = "=a|b_& <i>"
    marked = [record("Orla", ("Orla", label))]
    analysis = onoma.score({"one": marked, "$two": [record("Orla")]}, marked, out="report")
    assert analysis.differences[0].f1.value == -100
    assert r"| =a\|b\_\& \<i\> |" in Path("report/report.md").read_text()
    assert r"=a\textbar{}b\_\& \textless{}i\textgreater{}" in Path("report/labels.tex").read_text()
    assert next(csv.DictReader(Path("report/labels.csv").read_text().splitlines()))["Label"] == f"'{label}"


def test_a_report_replaces_only_an_earlier_one(cli):
    cli("score", "all.jsonl", "gold.conll", "gold.conll", "--out", "report")
    Path("report/notes.txt").touch()
    assert cli("score", "all.jsonl", "gold.conll", "--types", "--out", "report")[0] == 0
    assert {file.stem for file in Path("report").iterdir()} == {"report", "types", "notes"}
    Path("results.csv").write_text("mine")
    assert cli("score", "all.jsonl", "gold.conll", "--out", ".")[0] == 2
    assert Path("results.csv").read_text() == "mine"


def test_runs_of_eval_bring_their_gold_and_their_tokens(cli, server, remote):
    server.script = knowing({"Cork": "LOC"})
    onoma.evaluate("gold.conll", "vanilla", sweep={"nested": [False, True]}, out="runs", **remote)
    status, printed = cli("score", "runs/nested=False", "runs/nested=True")
    assert (status, printed.count("Differences"), "300" in printed) == (0, 1, True)
    assert onoma.score("runs/nested=True").rows[0].span_f1.value == 50
    Path("gold.conll").write_text(GOLD.replace("rained", "snowed"))
    assert "have changed since the run" in cli("score", "runs/nested=True")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("all.jsonl", "no gold"),
        ("all.jsonl absent.jsonl", "does not exist"),
        ("other.conll gold.conll", "no text"),
    ],
)
def test_bad_input_gets_a_clear_error(cli, arguments, message):
    Path("other.conll").write_text("Bo B-PER\nleft O\n")
    status, printed = cli("score", *arguments.split())
    assert (status, message in printed) == (2, True)


def test_the_example_sweep_is_the_one_in_the_docs():
    root = Path(__file__).parents[2]
    assert read_sweep_file(root / "examples/sweep.toml")["sweep"] == {"demonstrations": [2, 4, 8, 16]}
    assert (root / "examples/sweep.toml").read_text() in (root / "docs/comparing.md").read_text()
