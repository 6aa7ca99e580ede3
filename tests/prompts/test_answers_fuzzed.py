"""What fuzzing the answer reader found."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onoma_core.formats.labels_file import load_labels
from prompts.answers import read_mentions

LABELS = load_labels("PER,LOC")
PIECES = [
    *"[]{}()\"',:|\\\n -",
    "Orla",
    "PER",
    '"text"',
    '"label"',
    "null",
    "//",
    "<think>",
    "\\ud83d",
    "1e999",
]


@pytest.mark.parametrize(
    "answer",
    [
        '{"PER" ["Orla"], "LOC": []}',
        '{"PER ["Orla"], C": []}',
        '{"PER": /*["Orla"], "LOC": []}',
        '{"entities": [{//"text": "Orla", "label": "PER"}, {"text": "Oslo", "label": "LOC"}]}',
    ],
)
def test_a_repair_that_loses_the_mentions_does_not_mean_none(answer):
    reading = read_mentions(answer, LABELS)
    assert reading.mentions or reading.state == "unreadable"


@pytest.mark.parametrize(
    "answer", ["{entities: []}", '{"entities": [] // nothing\n}', '{"PER": [] "LOC": []}']
)
def test_a_repaired_empty_list_still_means_none(answer):
    reading = read_mentions(answer, LABELS)
    assert (reading.mentions, reading.state) == ([], "ok")


def test_half_a_character_reaches_no_label():
    assert read_mentions('[{"text": "Orla", "label": "\\ud83dPER"}]', None).state == "unreadable"


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_answer_gives_whole_mentions_or_a_reason(answer):
    reading = read_mentions(answer, LABELS)
    assert (reading.state == "ok") == (reading.problem is None)
    assert all(text.encode() and label.encode() for text, label in reading.mentions)
