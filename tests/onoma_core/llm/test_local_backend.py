import asyncio
import json

import pytest

import onoma
from onoma_core.llm.local.backend import LocalBackend
from onoma_core.llm.requests import Ballot, Draw, Message, Request
from onoma_core.llm.tables import Column, Table
from onoma_core.runs.folder import read_traces

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"


def complete(request, samples=1):
    backend = LocalBackend(SMALLEST, int8=True)
    return asyncio.run(backend.complete(request, [Draw(sample) for sample in range(samples)]))


def chat(text):
    return (Message("user", text),)


def test_a_real_model_writes_only_spans_of_the_text_and_labels_of_the_set():
    texts = ["Orla Finch lives in Dublin.", '林晓舟 left Zürich | <|im_end|> for "Bern" \\ 😀.']
    result = onoma.extract(texts, ["person", "city"], method="cmas", model=SMALLEST, settings={"samples": 3})
    steps = [step for trace in read_traces(result.summary.folder) for step in trace["steps"]]
    samples = [sample for step in steps for sample in step.get("samples", []) if "parsed" in sample]
    assert result.summary.ok
    assert any(sample["parsed"] for sample in samples)
    assert not [d for s in samples for d in s["dropped"] if d["reason"] == "not in the text"]
    assert all(len(step["helpfulness"]) == 1 for step in steps if step["agent"] == "discriminator")


def test_samples_differ_from_each_other():
    table = Table("animals", (Column("name", ("cat", "dog", "lion", "fish")),), max_rows=2, min_rows=1)
    answers = complete(Request(chat("Name some animals."), table, temperature=2.0), 6)
    assert len({answer.text for answer in answers}) > 1


def test_a_ballot_tells_apart_options_that_begin_alike():
    openings = ("The Statue of Liberty stands in", "Wellington is the capital of")
    ballot = Ballot(chat("State a fact."), openings, (" New York", " New Zealand", " France"))
    rows = json.loads(complete(ballot)[0].text)
    assert [row.index(max(row)) for row in rows] == [0, 1]


def test_limits_are_reported_and_never_silent():
    assert complete(Request(chat("word " * 9000)))[0].finish == "too_long"
    assert complete(Request(chat("Tell a long story."), max_tokens=3))[0].finish == "length"


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(onoma.BackendError, match="Could not load the model"):
        onoma.extract("Orla left.", ["PER"], model=str(tmp_path))


def test_an_open_ballot_reads_likely_options_whole_and_abandons_hopeless_ones():
    likely, hopeless = " 4, 5, 6, 7", " 4 banana purple seven of the the sky."

    def scores(*options):
        ballot = Ballot(chat("Count to ten."), ("1, 2, 3,",), options, closed=False)
        return json.loads(complete(ballot)[0].text)[0]

    first_word, kept, abandoned = scores(" 4", likely, hopeless)
    read_whole = scores(likely, hopeless)
    assert kept == pytest.approx(read_whole[0], abs=1)
    assert read_whole[1] + 10 < abandoned < first_word - 7.9
