import json
from dataclasses import replace
from pathlib import Path

import pytest

import onoma
from onoma.teachers import Teachers
from onoma_core.documents import Span
from onoma_core.formats.records import json_line, to_record
from onoma_core.progress import no_progress
from onoma_core.runs.reviews import Mark, Review
from onoma_core.scoring import score
from onoma_core.tagger.heads import load_classifier, new_classifier
from onoma_core.tagger.lessons import Lesson
from onoma_core.tagger.recipe import Recipe
from onoma_core.tagger.training import train
from tests.scripted_server import entities
from tests.tiny_bert import labelled
from tests.tiny_student import CORPUS, QUICK


def write(name, documents):
    Path(name).write_text("".join(json_line(to_record(document)) for document in documents))
    return name


def marks(spans):
    return [(entity.text, entity.label) for entity in spans]


def test_the_command_writes_a_folder_that_transformers_loads(cli, tiny_bert):
    from transformers import pipeline

    failed = replace(labelled("tavish", {}), status="failed")
    rare = labelled("the rain is a person", {"person": "[bold]KIND"})
    command = ["distill", write("a.jsonl", [*CORPUS, failed, rare]), "--out", "m", "--base", tiny_bert]
    command += [f"--{name.replace('_', '-')}={value}" for name, value in QUICK.items()]
    status, printed = cli(*command)
    assert status == 0, printed
    assert "Agreement with the teacher: 100.0" in printed
    assert "Failed documents left out: 1" in printed
    assert "Too rare to learn well: [bold]KIND" in printed
    assert "model-labelled" in Path("m/README.md").read_text()
    found = pipeline("ner", "m", aggregation_strategy="first")("orla flew to new york")
    assert [(e["word"], e["entity_group"]) for e in found] == [("orla", "PER"), ("new york", "LOC")]

    written = Path("m/model.safetensors").stat().st_mtime_ns
    assert cli(*command) == (0, printed)
    status, printed = cli(*command, "--seed", 1)
    assert (status, "--overwrite" in printed) == (2, True)
    assert Path("m/model.safetensors").stat().st_mtime_ns == written

    # A tagger as the start keeps what it knows of a label, under any spelling.
    start = new_classifier("m", ["O", "B-person"], 1).classifier.weight
    old = load_classifier("m", nested=False)
    assert start[1].equal(old.classifier.weight[old.config.label2id["B-PER"]])


def test_nested_entities_are_learnt_and_the_seed_decides_the_weights(tiny_bert):
    nested = [
        labelled(
            f"{d.text} city", {e.text: e.label for e in d.entities} | {f"{d.entities[1].text} city": "ORG"}
        )
        for d in CORPUS[:100]
    ]
    first, second = (onoma.distill(nested, base=tiny_bert, out=out, **QUICK).folder for out in "ab")
    assert (first / "model.safetensors").read_bytes() == (second / "model.safetensors").read_bytes()
    for int8 in (True, False):
        (found,) = onoma.Tagger(first, int8=int8).tag("orla flew to new york city")
        assert marks(found.entities) == [("orla", "PER"), ("new york", "LOC"), ("new york city", "ORG")]


def test_training_stops_when_the_marks_fall_and_keeps_the_best_epoch(tiny_bert):
    perfect, weights = score(CORPUS[:1], CORPUS[:1]), []

    def examiner(network):
        weights.append(network.model.classifier.classifier.weight.detach().clone())
        return replace(perfect, span=replace(perfect.span, f1=-abs(len(weights) - 4)))

    lessons = [Lesson(document.text, document.entities) for document in CORPUS[:4]]
    trained = train(lessons, Recipe(base=tiny_bert, epochs=9), "cpu", no_progress, examiner)
    assert (trained.kept_epoch, len(trained.marks)) == (4, 6)
    assert trained.network.model.classifier.classifier.weight.equal(weights[3])


def test_a_run_s_lost_votes_and_failed_sentences_are_masked_until_a_person_settles_them(server, remote):
    def script(call, sample):
        if "Broken" in call.text:
            return "I cannot say."
        return entities(("Orla", "PER"), *([("Tavish", "PER")] if sample < 2 else []))

    server.script = script
    texts = ["Orla phoned Tavish yesterday. Broken words here.", "Broken again."]
    run = onoma.extract(texts, "PER", settings={"detector": "none"}, **remote)
    (lesson,), (teacher,) = Teachers().read(run.summary.folder)
    assert marks(lesson.entities) == [("Orla", "PER")]
    assert [entity.text.strip() for entity in lesson.disputed] == ["Tavish", "Broken words here."]
    assert (teacher.left_out, teacher.model) == (1, "scripted")

    Review(run.summary.folder).decide("settle", run[0], Span(0, 29), [Mark(12, 18, "PER")], [], settled=True)
    other = write("other.jsonl", [labelled(texts[0], {"Orla": "person"})])
    (lesson,), _ = Teachers().read([other, run.summary.folder])
    assert marks(lesson.entities) == [("Tavish", "person")]
    assert [entity.text.strip() for entity in lesson.disputed] == ["Broken words here."]


def test_runs_that_looked_for_other_labels_need_a_choice(server, remote):
    server.script = lambda call, sample: entities(("Orla", "PER"), ("Oslo", "LOC"))
    for labels in ("PER", "PER,LOC"):
        onoma.extract("Orla is in Oslo.", labels, method="vanilla", out=labels, **remote)
    with pytest.raises(onoma.InputError, match="differ in the label"):
        onoma.distill(["PER", "PER,LOC"])
    with pytest.raises(onoma.InputError, match="did not look for 'LOC'"):
        onoma.distill("PER", labels="PER,LOC")


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [
        (CORPUS[100:], {}, "marks no entities"),
        ([replace(CORPUS[0], status="failed")], {}, "No document has the status ok"),
        ([labelled(f"a{n}", {"a": f"L{n}"}) for n in range(201)], {}, "Got 201 labels"),
        (CORPUS, {"epochs": 0}, "epochs is 0"),
        (CORPUS, {"min_score": 2}, "between 0 and 1"),
        (CORPUS, {"corrected": CORPUS}, "go with --extend"),
        (CORPUS, {"test": CORPUS}, "also in the test set"),
        (CORPUS[:9], {"extend": CORPUS}, "too few entities"),
        (CORPUS, {"device": "tpu"}, "no device 'tpu'"),
    ],
)
def test_bad_input_is_refused_before_a_model_loads(documents, options, message):
    with pytest.raises(onoma.InputError, match=message):
        onoma.distill(documents, base="no/model", **options)


def test_the_strategies_share_their_splits_and_corrections_are_kept(tiny_bert):
    seed, unseen = [d for number, d in enumerate(CORPUS) if number % 5], CORPUS[::5]
    by_llm = [replace(d, entities=d.entities[:1]) if "york" in d.text else d for d in unseen]
    options = {"out": "m", "base": tiny_bert, "extend": [*by_llm, *seed], **QUICK}
    first = onoma.distill(seed, **options).strategies
    assert list(first) == ["initial", "A", "B"]
    assert first["B"].record.training_passages == first["initial"].record.training_passages + len(unseen)
    assert first["B"].record.masked > first["A"].record.masked == 0

    agreed = Path("m/agreed/entities.jsonl")
    records = [json.loads(line) for line in agreed.read_text().splitlines()]
    for record in records:
        record["entities"] += record.pop("disputed", [])
    agreed.write_text(corrections := "".join(map(json_line, records)))
    second = onoma.distill(seed, corrected="m/agreed", **options)
    students = second.strategies
    assert students["B"] == first["B"]
    assert students["C"].record.taught["LOC"] > students["B"].record.taught["LOC"]
    assert len({(s.test.span.gold, s.record.agreement.span.gold) for s in students.values()}) == 1
    assert json.loads(Path("m/comparison.json").read_text())["best"] == second.folder.name

    whole = onoma.distill(seed, whole_sentences=True, overwrite=True, **options).strategies["B"].record
    assert (whole.masked, whole.training_passages < first["B"].record.training_passages) == (0, True)
    with pytest.raises(onoma.InputError, match="holds corrections"):
        onoma.distill(seed, **options | {"extend": by_llm[:5], "overwrite": True})
    assert agreed.read_text() == corrections
