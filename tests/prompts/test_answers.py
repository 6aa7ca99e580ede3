import ast
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onoma_core.documents import Entity, Mention
from onoma_core.grounding import ground
from onoma_core.labels import LabelSet
from prompts.answers import Reading, read_mentions, read_scores, read_strings

LABELS = LabelSet(["PER", "LOC"])
BOTH = [Mention("Edda Voss", "PER"), Mention("Riga", "LOC")]
AS_JSON = '[{"text": "Edda Voss", "label": "PER"}, {"text": "Riga", "label": "LOC"}]'


@pytest.mark.parametrize(
    "raw",
    [
        "- Edda Voss | PER\n- Riga | LOC",
        "Here you are:\r\n```\r\n1. Edda Voss | PER\r\n2. Riga|LOC\r\n```",
        AS_JSON,
        f'{{"text": "Edda Voss saw Riga.", "entities": {AS_JSON}}}',
        f"As in [1], they're:\n```json\n{AS_JSON}\n```\nUse [] for none.",
        f"<think>\n- Edda | LOC\n</think>{AS_JSON}",
        f'Perhaps [{{"Edda": "LOC"}}].\n</think>\n\n{AS_JSON}',
        '[{"Edda Voss": "PER"}, {"Riga": "LOC"}]',
        '{"Entity Name": "Edda Voss", "Entity Label": "PER"}\n{"entity": "Riga", "type": "LOC", "start": 3}',
        '{"PER": ["Edda Voss"], "LOC": [{"text": "Riga"}], "ORG": []}',
        '[{"label": "PER", "mentions": ["Edda Voss"]}, {"LOC": "Riga"}]',
        '{"Edda Voss": {"type": "PER"}, "Riga": ["LOC"]}',
        '[["Edda Voss", "PER", 0, 9], ["LOC", "Riga"]]',
        "[('Edda Voss', 'PER'), ('Riga', 'LOC')]",
        "{'Edda Voss': 'PER', 'Riga': 'LOC'}",
        '[{text: "Edda Voss", label: "PER"} {"text": "Riga", "label": "LOC",},]',
        '["Edda Voss (PER)", "Riga | LOC"]',
        "Answer:\nEdda Voss (PER)  \n2013 (no entities)\nRiga (LOC)\nI hope that helps (a bit)",
        "| # | Entity type | Entity |\n|--|:--|---|\n| 1 | PER | Edda Voss |\n| 2 | LOC | **Riga** |",
        "**PER:**\n* Edda Voss\n\n## LOCs\n* Riga",
        "PER: Edda Voss\n- **LOC:** Riga",
        "Edda Voss: PER\nRiga -> LOC",
    ],
)
def test_shapes_read_alike(raw):
    assert read_mentions(raw, LABELS) == Reading(BOTH, "ok")


@pytest.mark.parametrize(
    "text",
    [
        "a | b",
        "[]",
        '{"a": "b"}',
        "<think>",
        "</think>",
        "none",
        '"Q" (x)',
        "[{",
        "```",
        "a\u2028b",
        "PER:",
        "text",
    ],
)
@pytest.mark.parametrize("labels", [LABELS, None])
def test_a_mention_may_hold_anything(text, labels):
    expected = Reading([Mention(text, "PER")], "ok")
    assert read_mentions(f"- {text} | PER\n", labels) == expected
    assert read_mentions(json.dumps({"entities": [{"text": text, "label": "PER"}]}), labels) == expected


def test_repeated_keys_and_unknown_labels_are_kept_as_written():
    reading = read_mentions('{"Florence": "per", "Florence": "CITY"}', LABELS)
    assert reading.mentions == [("Florence", "per"), ("Florence", "CITY")]


def test_a_label_outside_the_set_is_kept_wherever_it_is_listed():
    reading = read_mentions("cello (INSTRUMENT)\nRiga (LOC)", LABELS)
    assert reading == Reading([Mention("cello", "INSTRUMENT"), Mention("Riga", "LOC")], "ok")


@pytest.mark.parametrize(
    "raw",
    ["none", "None.\n", "- none", "[]", "```json\n[ ]\n```", '{"entities": []}', '{"PER": [], "LOC": null}',
     "No entities", "<think>Hm.</think>\nnone", "PER: none\nLOC: none"],
)  # fmt: skip
def test_an_explicit_none_is_ok(raw):
    assert read_mentions(raw, LABELS) == Reading([], "ok")


@pytest.mark.parametrize(
    "raw",
    [
        " \n",
        "I cannot help with personal information (PII).",
        "Sorry, I cannot:\n- it is private",
        "I would answer [] if there were none, but there are.",
        '{"error": "refused"}',
        '{"answer": "I cannot do that, sorry."}',
        '[{"Entity Name": "Entity Label"}]',
        '["Edda Voss", "Riga"]',
        '{"PER": [], "LOC": ["Ri',
        '{"entities": [',
        '[{"text": "Edda Voss", "label": "PE',
        f"<think>{AS_JSON}",
        "<think>Hm.</think>",
        "[" * 5000,
    ],
)
def test_anything_else_is_unreadable(raw):
    reading = read_mentions(raw, LABELS)
    assert (reading.mentions, reading.state) == ([], "unreadable")
    assert reading.problem


@pytest.mark.parametrize(
    ("whole", "flagged"),
    [
        (AS_JSON, False),
        ('{"Edda Voss": "PER", "Riga": "LOC"}', False),
        ('{"PER": ["Edda Voss"], "LOC": ["Riga"]}', False),
        (repr([tuple(mention) for mention in BOTH]), False),
        ("- Edda Voss | PER\n- Riga | LOC\n", True),
    ],
)
def test_a_cut_answer_keeps_only_complete_items(whole, flagged):
    readings = [read_mentions(whole[:length], LABELS, truncated=flagged) for length in range(len(whole))]
    for reading in readings:
        assert reading.mentions == BOTH[: len(reading.mentions)]
        assert reading.state == ("partial" if reading.mentions else "unreadable")
    assert readings[-1].mentions


@pytest.mark.parametrize("heading", ["", "Symptoms:\n", "Here are the symptoms:\n"])
def test_bare_bullets_take_the_only_label(heading):
    labels = LabelSet(["Symptom"])
    assert read_mentions(f"{heading}- nausea", labels) == Reading([Mention("nausea", "Symptom")], "ok")
    assert read_mentions("Sorry, I cannot:\n- it is private", labels).state == "unreadable"


def test_an_item_without_a_label_makes_the_answer_partial():
    reading = read_mentions("- Edda Voss | PER\n- Riga", LABELS)
    assert (reading.mentions, reading.state) == (BOTH[:1], "partial")


PIECES = [
    *"[]{}(),:\"'|\\\n -1",
    "PER",
    '"text"',
    '"label"',
    '"entities"',
    " | ",
    "--",
    "none",
    "<think>",
    "null",
]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from([LABELS, None]))
def test_no_answer_crashes_a_reader(raw, labels):
    reading = read_mentions(raw, labels)
    assert (reading.problem is None) == (reading.state == "ok")
    assert all(mention.text and mention.label for mention in reading.mentions)
    assert all(read_strings(raw) or [])
    assert read_scores(raw, 1) in (None, [1])


def test_the_hard_cases(shared):
    lines = (shared / "cases/extraction.jsonl").read_text(encoding="utf-8").strip().split("\n")
    cases = [case for case in map(json.loads, lines) if case["model_answer"] is not None]
    assert cases
    for case in cases:
        labels = LabelSet(case["labels"])
        reading = read_mentions(case["model_answer"], labels)
        known = [Mention(text, name) for text, label in reading.mentions if (name := labels.resolve(label))]
        entities = ground(case["text"], known, nested=case["applies_to"] == "extract-nested").entities
        assert set(entities) == {Entity(**entity) for entity in case["expected"]}, case["id"]
        assert reading.state.replace("unreadable", "failed") in case["status"], case["id"]


def test_recorded_free_text_answers_lose_no_mention(shared):
    paths = sorted(shared.glob("data/recorded/*/*/*_raw_output.json"))
    assert paths
    for path in paths:
        parsed = json.loads(path.with_name(path.name.replace("raw", "parsed")).read_text(encoding="utf-8"))
        labels = LabelSet({label for row in parsed for _, label in row["gold_spans"]})
        for row in json.loads(path.read_text(encoding="utf-8")):
            raw = row["raw_output"]
            reading = read_mentions(raw, labels)
            endings = tuple(f" ({name})" for name in labels.names)
            assert len(reading.mentions) >= sum(line.strip().endswith(endings) for line in raw.split("\n")), (
                raw
            )
            assert reading.mentions or reading.state == "unreadable" or "no entit" in raw.lower(), raw


def test_recorded_json_answers_read_as_their_authors_read_them(shared):
    [path] = shared.glob("data/recorded/wikigold_gpt35/*_response.json")
    for row in json.loads(path.read_text(encoding="utf-8")):
        read = [dict(read_mentions(raw, None).mentions) for raw in ast.literal_eval(row["responses"])]
        assert read == ast.literal_eval(row["prediction_per_consist"])


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("Features:\n- born in\n- [x]\n- ", ["born in", "[x]"]),
        ('<think>["a"]</think>\n```json\n["born", "in"]\n```', ["born", "in"]),
        ('{"features": [{"word": "born"}, "in"]}', ["born", "in"]),
        ('["born", "i', ["born"]),
        ("none", []),
        ('{"features": []}', []),
        ("", None),
        ("I cannot say.", None),
        ('{"a": ["x"], "b": ["y"]}', None),
        ("<think>\n- born", None),
    ],
)
def test_read_strings(raw, expected):
    assert read_strings(raw) == expected


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("- 2 | 1\n- 1 | 4", [4, 1]),
        ("Scores:\nExample 1: 4/5\n2. 1", [4, 1]),
        ('{"scores": [{"example": "1", "score": "4"}, {"example": 2, "score": 1.0}]}', [4, 1]),
        ('[{"1": 4}, {"2": 1}]', [4, 1]),
        ('{"1": 4, "2": 1, "3": 5}', [4, 1]),
        ('{"1": 4}', None),
        ('{"1": 4, "2": true}', None),
        ("- 1 | 4\n- 2 | 10", None),
        ("- 1 | 4\n- 2 | 0", None),
        ("- 1 | 4\n- 2 | 2.5", None),
        ("", None),
    ],
)
def test_read_scores(raw, expected):
    assert read_scores(raw, 2) == expected
