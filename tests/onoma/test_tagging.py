import json
import shutil
from itertools import count, islice
from pathlib import Path

import pytest

import onoma
from tests.tiny_student import CORPUS, write_tiny_student

TEXTS = [document.text for document in CORPUS]


@pytest.fixture(scope="module")
def student(tmp_path_factory, tiny_bert):
    return write_tiny_student(tmp_path_factory.mktemp("student"), tiny_bert)


def spans(documents):
    return [[(e.start, e.end, e.label) for e in document.entities] for document in documents]


def test_both_networks_give_back_what_was_taught(student):
    assert spans(onoma.Tagger(student).tag(TEXTS)) == spans(CORPUS)
    assert spans(onoma.Tagger(student, int8=False).tag(TEXTS)) == spans(CORPUS)


def test_a_text_s_result_does_not_depend_on_its_neighbours(student):
    tagger = onoma.Tagger(student)
    assert [d.entities for d in tagger.tag(TEXTS)] == [tagger.tag(text)[0].entities for text in TEXTS]


def test_long_and_empty_texts(student):
    paragraphs = "🙂\n\n" + "orla flew to new york\r\n\r\n" * 3000
    blank, many, unbroken = onoma.Tagger(student).tag([" ", paragraphs, "rain " * 300 + "tavish"])
    assert blank.entities == ()
    assert [paragraphs[e.start : e.end] for e in many.entities] == ["orla", "new york"] * 3000
    assert unbroken.entities[-1].start == 1500


def test_a_folder_in_format_1_has_no_span_head_and_still_tags(student):
    import onnx

    shutil.copytree(student, "old")
    Path("old/span_head.safetensors").unlink()
    record = json.loads(Path("old/onoma.json").read_text())
    Path("old/onoma.json").write_text(json.dumps(record | {"format": 1, "min_score": 0.5}))
    network = onnx.load("old/model_int8.onnx")
    network.graph.output.pop()
    onnx.save(network, "old/model_int8.onnx")
    for int8 in (True, False):
        assert spans(onoma.Tagger("old", int8=int8).tag(TEXTS[:20])) == spans(CORPUS[:20])


def test_an_endless_iterator_streams(student):
    endless = ({"text": "orla flew to bergen", "n": number} for number in count())
    last = list(islice(onoma.Tagger(student).stream(endless), 2100))[-1]
    assert (last.id, last.meta, len(last.entities)) == ("2100", {"n": 2099}, 2)


def test_the_command_writes_a_run_that_other_commands_read(cli, student):
    Path("in.csv").write_text("key,body\na,orla flew to bergen\nb,the rain fell\n")
    status, printed = cli("tag", student, "in.csv", "--text-column", "body", "--out", "run")
    assert (status, "[orla PER] flew to [bergen LOC]" in printed) == (0, True)
    records = list(map(json.loads, Path("run/entities.jsonl").read_text().splitlines()))
    assert [(r["key"], r["status"], len(r["entities"])) for r in records] == [("a", "ok", 2), ("b", "ok", 0)]
    assert cli("export", "run", "--to", "conll", "--out", "out.conll")[0] == 0
    status, printed = cli(
        "tag", student, "in.csv", "--text-column", "body", "--out", "run", "--min-score", 0.9
    )
    assert (status, "differs in its settings" in printed) == (2, True)
    assert "is a run, not a model" in cli("tag", "run", "in.csv")[1]


def test_an_interrupted_run_goes_on_where_it_stopped(student):
    tagger, steps, totals = onoma.Tagger(student), count(1), []

    def advance():
        if next(steps) == 40:
            raise KeyboardInterrupt

    def progress(stage, total):
        totals.append(total)
        return advance

    with pytest.raises(KeyboardInterrupt):
        tagger.run(TEXTS, out="cut", progress=progress)
    assert tagger.run(TEXTS, out="cut", progress=progress).counts["ok"] == len(TEXTS)
    assert totals == [len(TEXTS), len(TEXTS) - 40]
    tagger.run(TEXTS, out="whole")
    assert Path("cut/entities.jsonl").read_bytes() == Path("whole/entities.jsonl").read_bytes()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("onoma.json", '{"format": 3}', "Upgrade Onoma"),
        ("onoma.json", "{", "is damaged"),
        ("model_int8.onnx", "cut short", "Could not load"),
        ("tokenizer.json", "{", "Could not load"),
    ],
)
def test_a_damaged_or_newer_folder_is_named(student, name, content, message):
    shutil.copytree(student, "copy")
    Path("copy", name).write_text(content)
    with pytest.raises(onoma.OnomaError, match=message):
        onoma.Tagger("copy", device="cpu")


def test_titles_triggers_and_word_lists_label_texts_with_no_training(cli, student):
    Path("labels.yaml").write_text("PILOT: {titles: [the], detected: PER}\nWEATHER: {words: [rain]}")
    Path("triggers.txt").write_text("flew")
    Path("in.json").write_text(
        json.dumps(["the orla flew to rain", "the orla fell", "tavish flew to bergen"])
    )
    command = "tag", "labels.yaml", "in.json", "--triggers", "triggers.txt", "--detector", student
    status, printed = cli(*command)
    assert status == 0, printed
    assert "[the orla PILOT] flew to [rain WEATHER]\n\n3\ntavish flew to bergen\n" in printed
    Path("labels.yaml").write_text("PILOT: {titles: [the], detected: SHIP}")
    assert "one of LOC, PER" in cli(*command)[1]
    Path("triggers.txt").write_text("sailed")
    assert "No text holds a trigger" in cli(*command)[1]
