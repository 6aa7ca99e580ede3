import ast
import json
from dataclasses import asdict, replace

import pytest
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2
from sklearn.metrics import precision_recall_fscore_support

from onoma_core.documents import Document, Entity, Mention
from onoma_core.errors import InputError
from onoma_core.grounding import ground
from onoma_core.scoring import Score, score

TEXT = "Orla met Orla in Riga"
FIRST, SECOND, RIGA = Entity(0, 4, "Orla", "PER"), Entity(9, 13, "Orla", "PER"), Entity(17, 21, "Riga", "LOC")
GOLD = Document("1", TEXT, (FIRST, SECOND, RIGA))


def test_each_measure_counts_its_own_thing():
    scores = score([Document("1", TEXT, (replace(FIRST, score=0.4), replace(RIGA, label="ORG")))], [GOLD])
    assert scores.span == Score(50, pytest.approx(100 / 3), 40, 1, 2, 3)
    assert scores.surface == Score(50, 50, 50, 1, 2, 2)
    assert scores.mention.f1 == 80
    assert {label: (s.correct, s.predicted, s.gold) for label, s in scores.per_label.items()} == {
        "LOC": (0, 0, 1),
        "ORG": (0, 1, 0),
        "PER": (1, 1, 2),
    }
    assert json.loads(json.dumps(asdict(scores)))["span"]["correct"] == 1


def test_failed_documents_are_misses_and_intervals_are_seeded():
    predicted = [GOLD, replace(GOLD, status="failed")] * 200
    scores = score(predicted, [GOLD] * 400)
    assert (scores.span.precision, scores.span.recall) == (100, 50)
    # Recall is binomial: 50 +- 4.9, which is F1 from 62.2 to 70.9.
    assert scores.span_interval == pytest.approx((62.2, 70.9), abs=0.7)
    assert score(predicted, [GOLD] * 400) == scores


def test_nothing_scores_zero():
    scores = score([], [])
    assert (scores.span.f1, scores.span_interval) == (0, (0, 0))


@pytest.mark.parametrize("predicted", [[], [Document("1", "Another text")]])
def test_documents_that_do_not_pair_up_are_refused(predicted):
    with pytest.raises(InputError, match="same order"):
        score(predicted, [GOLD])


def test_surface_f1_of_the_recorded_gpt_35_answers(shared):
    path = shared / "data/recorded/wikigold_gpt35/train_shuffle_42_demo_pool_std_c5_500.json"
    rows = json.loads(path.read_text(encoding="utf-8"))

    def document(row, literal):
        # The recording has no offsets, and the surface score needs none.
        entities = tuple(Entity(0, 1, *mention) for mention in ast.literal_eval(literal).items())
        return Document(str(row["idx"]), row["sentence"], entities)

    predicted = [document(row, row["self_annotate"]["prediction"]) for row in rows]
    assert round(score(predicted, [document(row, row["label"]) for row in rows]).surface.f1, 1) == 71.5


@pytest.fixture(scope="module", params=["ccner/gpt-4o-mini", "biodivner/Meta-Llama-3.1-70B-Instruct"])
def recorded(request, shared):
    """A real model's predictions and the gold, each placed in its sentence."""
    path = shared / "data/recorded" / request.param / "random_3_parsed_output.json"
    rows = json.loads(path.read_text(encoding="utf-8"))

    def document(row, side):
        text = row["gold_sent_str"]
        return Document(
            "", text, tuple(ground(text, [Mention(*m) for m in row[side]], nested=False).entities)
        )

    return [[document(row, side) for row in rows] for side in ("predicted_spans", "gold_spans")]


def figures(found):
    return pytest.approx([found.precision / 100, found.recall / 100, found.f1 / 100, found.gold])


def test_seqeval_in_strict_mode_agrees(recorded):
    def tags(document):
        # A tag per character, as a mention may end inside a token.
        tagged = ["O"] * len(document.text)
        for e in document.entities:
            tagged[e.start : e.end] = [f"B-{e.label}", *[f"I-{e.label}"] * (e.end - e.start - 1)]
        return tagged

    predicted, gold = ([tags(document) for document in side] for side in recorded)
    report = classification_report(
        gold, predicted, mode="strict", scheme=IOB2, output_dict=True, zero_division=0
    )
    scores = score(*recorded)
    assert 10 < scores.span.f1 < 90
    for label, found in [("micro avg", scores.span), *scores.per_label.items()]:
        assert list(report[label].values()) == figures(found), label


def test_scikit_learn_agrees(recorded):
    predicted, gold = (
        {(n, e.span): e.label for n, d in enumerate(side) for e in d.entities} for side in recorded
    )
    columns = [[side.get(span, "O") for span in sorted(gold | predicted)] for side in (gold, predicted)]
    scores = score(*recorded)
    labels = list(scores.per_label)
    *micro, _ = precision_recall_fscore_support(*columns, labels=labels, average="micro")
    assert [*micro, len(gold)] == figures(scores.span)
    by_label = precision_recall_fscore_support(*columns, labels=labels, zero_division=0)
    for found, *theirs in zip(scores.per_label.values(), *by_label, strict=True):
        assert theirs == figures(found)
