import json
from pathlib import Path

import pytest

import onoma
from onoma_core.documents import Span
from onoma_core.errors import InputError
from onoma_core.runs.reviews import Mark, Review, reviewed_documents
from tests.scripted_server import Failure, knowing
from tests.viewer_runs import marked, mentions, write_run

TEXT = "Orla left Oslo. Tavish stayed."
DOCUMENT = marked("1", TEXT, ("Orla", "PER", 0.6), ("Oslo", "ORG", 0.4), ("Tavish", "PER", 0.9))
FIRST, SECOND = Span(0, 15), Span(16, 30)
OSLO = Mark(10, 14, "LOC")


def settle_first(run, document=DOCUMENT):
    Review(run).decide("settle", document, FIRST, [OSLO], [], settled=True)


def reviewed(run):
    return mentions(next(reviewed_documents(run)))


def test_a_run_without_a_review_is_unchanged():
    assert list(reviewed_documents(write_run("run", [DOCUMENT]))) == [DOCUMENT]


def test_a_settled_sentence_has_only_what_was_accepted():
    run = write_run("run", [DOCUMENT])
    before = (run / "entities.jsonl").read_bytes()
    settle_first(run)
    assert [(e.text, e.score) for e in next(reviewed_documents(run)).entities] == [
        ("Oslo", 1),
        ("Tavish", 0.9),
    ]
    assert Review(run).settled(DOCUMENT) == [FIRST]
    assert (run / "entities.jsonl").read_bytes() == before


@pytest.mark.parametrize(("nested", "inner"), [(False, []), (True, [("Oslo", "ORG")])])
def test_an_open_sentence_keeps_what_nobody_spoke_against(nested, inner):
    run = write_run("run", [DOCUMENT], nested=nested)
    Review(run).decide("add", DOCUMENT, FIRST, [Mark(5, 14, "LOC")], [Mark(0, 4, "PER")], settled=False)
    assert reviewed(run) == [("left Oslo", "LOC"), *inner, ("Tavish", "PER")]
    assert Review(run).settled(DOCUMENT) == []


def test_undo_adds_a_line_and_brings_back_the_decision_before():
    review = Review(run := write_run("run", [DOCUMENT]))
    settle_first(run)
    review.decide("reject", DOCUMENT, FIRST, [], [OSLO], settled=True)
    before = review.file.read_bytes()
    review.undo(review.history(DOCUMENT)[-1])
    assert review.file.read_bytes().startswith(before)
    assert reviewed(run) == [("Oslo", "LOC"), ("Tavish", "PER")]


def test_a_failed_document_is_ok_only_when_it_is_settled_throughout():
    failed = marked("1", TEXT, status="failed", reason="timeout")
    settle_first(run := write_run("run", [failed]))
    assert next(reviewed_documents(run)).status == "partial"
    Review(run).decide("settle", failed, SECOND, [], [], settled=True)
    assert [(d.status, d.reason) for d in reviewed_documents(run)] == [("ok", None)]


def test_settling_the_one_failed_sentence_brings_a_document_back_into_training_exports(server, remote):
    server.script = lambda call, n: (
        Failure(400) if "Tavish" in call.text else knowing({"Orla": "PER"})(call, n)
    )
    (document,) = onoma.extract([TEXT], "PER,LOC", method="vanilla", out="run", **remote)
    settle_first(Path("run"), document)
    assert onoma.export("run", "conll").counts == {"partial": 1}
    review = Review(Path("run"))
    review.undo(review.history(document)[-1])
    review.decide("settle", document, SECOND, [Mark(16, 22, "PER")], [], settled=True)
    assert onoma.export("run", "conll", overwrite=True).counts == {"ok": 1}
    assert Path("run.conll").read_text().count("B-PER") == 2


def test_a_review_survives_resuming_and_overwriting_but_holds_only_for_its_text(server, remote):
    server.script = knowing({"Orla": "PER", "Bonn": "LOC"})

    def extract(text, **options):
        onoma.extract([text], "PER,LOC,ORG", method="vanilla", out="run", **remote, **options)
        return reviewed(Path("run"))

    extract(TEXT)
    settle_first(Path("run"))
    assert extract(TEXT) == [("Oslo", "LOC")]
    assert extract("Orla left Bonn. Tavish stayed.", overwrite=True) == [("Orla", "PER"), ("Bonn", "LOC")]
    assert extract(TEXT, overwrite=True) == [("Oslo", "LOC")]


def test_other_labels_reopen_a_sentence_and_take_no_foreign_label():
    settle_first(write_run("run", [DOCUMENT]))
    later = marked("1", TEXT, ("Orla", "PER"))
    assert reviewed(run := write_run("run", [later], labels=("PER", "LOC"))) == [
        ("Orla", "PER"),
        ("Oslo", "LOC"),
    ]
    assert Review(run).settled(later) == []
    assert reviewed(write_run("run", [later], labels=("PER",))) == [("Orla", "PER")]


def test_a_line_cut_anywhere_by_a_crash_costs_only_itself():
    settle_first(run := write_run("run", [DOCUMENT]))
    file = run / "reviews.jsonl"
    line = file.read_bytes()
    for cut in range(1, len(line) - 1):
        file.write_bytes(line + line[:cut])
        assert Review(run).settled(DOCUMENT) == [FIRST]
    Review(run).decide("settle", DOCUMENT, SECOND, [], [], settled=True)
    assert Review(run).settled(DOCUMENT) == [FIRST, SECOND]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 2}, "Upgrade Onoma"), ({"accepted": [[10, 99, "LOC"]]}, "line 1 is not a decision")],
)
def test_a_line_that_cannot_be_used_is_an_error(change, message):
    settle_first(run := write_run("run", [DOCUMENT]))
    file = run / "reviews.jsonl"
    file.write_text(json.dumps(json.loads(file.read_text()) | change) + "\n")
    with pytest.raises(InputError, match=message):
        reviewed_documents(run)


def test_an_unfinished_nested_run_is_reviewed_as_nested():
    run = write_run("run", [DOCUMENT])
    (run / "run.json").write_text(json.dumps({"format": 1, "finished": False, "settings": {"nested": True}}))
    assert not Review(run).clash(FIRST, OSLO.span)
