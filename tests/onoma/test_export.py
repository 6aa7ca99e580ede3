import csv
import json
from dataclasses import replace
from pathlib import Path

import pandas
import pytest
import spacy
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin
from spacy.training.converters import conll_ner_to_docs

import onoma
from onoma import Document, Entity
from onoma_core.documents import Span
from onoma_core.formats.inputs import read_documents
from onoma_core.grounding import without_overlaps
from onoma_core.runs.reviews import Mark, Review
from tests.scripted_server import Failure, knowing

KNOWN = {"Inés": "PER", "Tartu": "LOC", "University of Tartu": "public body"}
RECORDS = [
    {"id": "a", "text": "🌧 Inés left. She is at the University of Tartu.", "note": "=1+1", "size": -5},
    {"id": "b", "text": "It rained.", "note": ["x"], "size": 2.5},
    {"id": "c", "text": "Inés broke the server."},
]
FLAT = [("Inés", "PER"), ("University of Tartu", "public body")]


@pytest.fixture
def run(server, remote):
    """Nested entities, a document with none, and one that failed."""
    server.script = lambda call, n: Failure(400) if "broke" in call.text else knowing(KNOWN)(call, n)
    labels = ["PER", "LOC", "public body", "UNSEEN"]
    return onoma.extract(RECORDS, labels, method="vanilla", nested=True, out="run", **remote)


def pairs(spans):
    return [(span.text, span.label_) for span in spans]


def test_spacy_converts_the_conll(run, cli):
    status, said = cli("export", "run", "--to", "conll")
    assert status == 1
    assert "Left out 1 documents that are not ok" in said
    assert "Left out 1 entities that overlap" in said
    assert "underscores: public_body" in said
    docs = list(conll_ner_to_docs(Path("run.conll").read_text(), n_sents=1, no_print=True))
    assert [pairs(doc.ents) for doc in docs] == [[FLAT[0]], [("University of Tartu", "public_body")], []]


def test_pandas_reads_the_csv_and_no_cell_is_a_formula(run):
    onoma.export("run", out="out/entities.csv")
    table = pandas.read_csv("out/entities.csv").astype(object).fillna("")
    assert table[["id", "status", "mention", "note", "size"]].values.tolist() == [
        ["a", "ok", "Inés", "'=1+1", -5],
        ["a", "ok", "University of Tartu", "'=1+1", -5],
        ["a", "ok", "Tartu", "'=1+1", -5],
        ["b", "ok", "", '["x"]', 2.5],
        ["c", "failed", "", "", ""],
    ]


@pytest.mark.parametrize("text", ["=A1", "+A1", "-A1", "@SUM(A1)", " =A1", "\t=A1", "-1+A1"])
def test_a_formula_stays_text_in_any_cell(text):
    onoma.export(Document(text, text, (Entity(0, len(text), text, text),), meta={text: text}), "csv")
    with Path("entities.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row if text in cell]
    assert cells == [f"'{text}"] * 5


def test_pandas_reads_the_parquet(run):
    onoma.export("run", "parquet")
    table = pandas.read_parquet("run.parquet")
    assert [None if found is None else len(found) for found in table.entities] == [3, 0, None]
    assert table["size"].tolist()[:2] == [-5, 2.5]
    again = onoma.to_pandas("run.parquet")
    assert again.iloc[:, :8].equals(run.to_pandas().iloc[:, :8])


def test_spacy_reads_the_doc_bin(run):
    done = onoma.export("run", "spacy", language="en")
    first, second = DocBin().from_disk("run.spacy").get_docs(spacy.blank("en").vocab)
    assert (first.text, first.user_data["id"], pairs(first.ents)) == (RECORDS[0]["text"], "a", FLAT)
    assert pairs(first.spans["sc"]) == [*FLAT, ("Tartu", "LOC")]
    assert [token.ent_iob_ for token in second] == ["O"] * 3
    assert (sum(done.left_out.values()), len(done.notes)) == (1, 1)


def test_datasets_loads_the_tokens_with_their_tag_names(run, monkeypatch):
    monkeypatch.setenv("HF_DATASETS_OFFLINE", "1")
    import datasets

    onoma.export("run", "huggingface")
    loaded = datasets.Dataset.from_parquet("run.parquet", cache_dir="datasets")
    names = loaded.features["ner_tags"].feature.names
    assert "B-UNSEEN" in names
    assert list(loaded["id"]) == ["a", "a", "b"]
    assert (loaded[0]["tokens"], loaded[0]["starts"]) == (["🌧", "Inés", "left", "."], [0, 2, 7, 11])
    assert [names[tag] for tag in loaded[0]["ner_tags"]] == ["O", "B-PER", "O", "O"]


def test_a_failed_task_has_a_warning_and_no_prediction(run):
    assert onoma.export("run", "label-studio").files == [Path("run.json"), Path("run.xml")]
    first, empty, failed = json.loads(Path("run.json").read_text())
    value = first["predictions"][0]["result"][0]["value"]
    assert value == {"start": 2, "end": 6, "text": "Inés", "labels": ["PER"]}
    assert (empty["predictions"][0]["result"], failed["predictions"]) == ([], [])
    assert "may be missing" in failed["data"]["onoma_warning"]


def test_tasks_named_like_a_runs_record_do_not_make_their_folder_a_run(run):
    for _ in range(2):
        assert onoma.export("run", "label-studio", overwrite=True).files[0] == Path("run.json")


def test_the_file_takes_the_whole_name_of_the_run(run):
    assert onoma.export(Path("run").rename("llama3.1"), "csv").files == [Path("llama3.1.csv")]


def test_label_studio_accepts_the_tasks(run):
    interfaces = pytest.importorskip("label_studio_sdk.label_interface")
    onoma.export("run", "label-studio", "tasks.json")
    interface = interfaces.LabelInterface(Path("tasks.xml").read_text())
    interface.validate()
    tasks = json.loads(Path("tasks.json").read_text())
    assert all(interface.validate_task({"data": task["data"]}) for task in tasks)
    assert [interface.validate_prediction(p) for task in tasks for p in task["predictions"]] == [True, True]
    tasks[0]["predictions"][0]["result"][0]["value"]["labels"] = ["other"]
    assert not interface.validate_prediction(tasks[0]["predictions"][0])


def test_the_review_is_applied(run, cli):
    Review(Path("run")).decide("settle", run[2], Span(0, 22), [Mark(0, 4, "PER")], [], settled=True)
    assert cli("export", "run", "--out", "reviewed.jsonl")[0] == 0
    last = list(read_documents([Path("reviewed.jsonl")], gold=True))[-1]
    assert (last.status, last.entities) == ("ok", (Entity(0, 4, "Inés", "PER"),))


def test_a_review_of_other_text_is_not_left_out_in_silence(run, cli):
    for document in (run[1], replace(run[1], text="It poured.")):
        Review(Path("run")).decide("settle", document, Span(0, 10), [], [], settled=True)
    assert "Left out 1 decisions of the review" in cli("export", "run", "--to", "csv")[1]


def test_pretokenized_conll_comes_back_as_it_was():
    content = "U.S.\tB-LOC\ntroops\tO\n.\tO\nThey\tO\n\nleft\tO\n\n"
    Path("in.conll").write_text(content)
    onoma.export("in.conll", out="out.conll", pretokenized=True)
    assert Path("out.conll").read_text() == content


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run"], "Name the format"),
        (["run", "--to", "xml"], "no format 'xml'"),
        (["run", "--out", "mine.csv"], "add --overwrite"),
        (["run", "--out", "run/entities.jsonl", "--overwrite"], "part of a run"),
        (["run", "--to", "csv", "--out", "run"], "is a folder"),
        (["run", "--to", "spacy", "--language", "zz"], "no tokenizer for 'zz'"),
        (["absent", "--to", "csv"], "does not exist"),
        ([".", "--to", "csv"], "not a run folder"),
    ],
)
def test_bad_use_changes_no_file(run, cli, arguments, message):
    Path("mine.csv").write_text("mine")
    before = sorted(Path().iterdir())
    status, said = cli("export", *arguments)
    assert status == 2
    assert message in said
    assert (sorted(Path().iterdir()), Path("mine.csv").read_text()) == (before, "mine")


@st.composite
def documents(draw):
    """Entities start and end anywhere but at white space, also inside a word."""
    text = "x" + draw(st.text("aO#é.-中😀\u0301 \n\t\xa0", max_size=30))
    edges = st.sampled_from([n for n, character in enumerate(text) if not character.isspace()])
    spans = {(min(pair), max(pair) + 1) for pair in draw(st.lists(st.tuples(edges, edges), max_size=4))}
    found = (Entity(a, b, text[a:b], draw(st.sampled_from(["PER", "geo-city"]))) for a, b in sorted(spans))
    return Document("7", text, tuple(found))


many = settings(
    derandomize=True,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


@many
@given(documents(), st.sampled_from(["jsonl", "parquet"]))
def test_records_come_back_whole(document, to):
    assert list(read_documents(onoma.export(document, to, overwrite=True).files, gold=True)) == [document]


@many
@given(documents())
def test_conll_keeps_every_flat_entity(document):
    def letters(found):
        return [("".join(e.text.split()), e.label) for d in found for e in d.entities]

    flat = replace(document, entities=tuple(without_overlaps(document.entities, nested=False)))
    done = onoma.export(flat, "conll", overwrite=True)
    assert (letters(read_documents(done.files, gold=True)), done.left_out) == (letters([flat]), {})


@settings(many, max_examples=5)
@given(st.lists(documents(), min_size=15, max_size=15))
def test_a_doc_bin_keeps_every_offset(given_documents):
    onoma.export(given_documents, "spacy", overwrite=True)
    docs = DocBin().from_disk("entities.spacy").get_docs(spacy.vocab.Vocab())
    for doc, document in zip(docs, given_documents, strict=True):
        spans = tuple(Entity(s.start_char, s.end_char, s.text, s.label_) for s in doc.spans["sc"])
        assert Document("7", doc.text, spans) == document
