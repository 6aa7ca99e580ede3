import json
import random
from dataclasses import replace

import pytest

import onoma
from evals.datasets import load_dataset
from onoma_core.runs.folder import read_traces
from onoma_core.scoring import score
from tests.scripted_server import Failure, entities, knowing

KNOWN = {"Orla": "PER", "Tavish": "PER", "Cork": "LOC"}
TEXTS = ["Orla rang Tavish.", "Tavish sailed to Cork.", "Orla visited Cork.", "It rained all day."]


def run(remote, inputs=TEXTS, **options):
    result = onoma.extract(inputs, "PER,LOC", method="cmas", **remote | options)
    traces = [trace for trace in read_traces(result.summary.folder) if trace["stage"] == "extract"]
    return result, [{step["agent"]: step for step in trace["steps"]} for trace in traces]


def test_the_agents_build_on_each_other(server, remote):
    server.script = knowing(KNOWN)
    result, traces = run(remote)
    assert [[e.text for e in document.entities] for document in result][1::2] == [["Tavish", "Cork"], []]
    for text, steps in zip(TEXTS, traces, strict=True):
        assert list(steps) == ["retriever", "extractor", "discriminator", "predictor"]
        (shown,) = steps["retriever"]["demonstrations"]
        assert shown["text"] != text
        assert shown["features"]
        *discussion, scores, _ = steps["predictor"]["messages"]
        assert discussion == steps["discriminator"]["messages"]
        assert f"Features: {text.split()[1]}\n" in discussion[-1]["content"]
        assert json.loads(scores["content"])["scores"] == [{"example": "1", "score": "4"}]
        assert steps["extractor"]["messages"][:-1] == discussion[:-1]
        assert shown["text"] in discussion[-3]["content"]


def test_one_sentence_needs_one_request(server, remote):
    server.script = knowing(KNOWN)
    result, _ = run(remote, TEXTS[0])
    assert (len(result[0].entities), len(server.calls)) == (2, 1)


@pytest.mark.parametrize("agent", ["extractor", "discriminator"])
@pytest.mark.parametrize("answer", ["I would rather not.", Failure(500)])
def test_the_predictor_runs_after_a_bad_answer_and_the_trace_says_so(server, remote, agent, answer):
    server.script = lambda call, sample: answer if call.agent == agent else knowing(KNOWN)(call, sample)
    result, traces = run(remote)
    assert result.summary.ok
    assert len(result[0].entities) == 2
    assert "the predictor runs without them" in traces[0][agent]["problem"]


@pytest.mark.parametrize(("readable", "status"), [(3, "ok"), (2, "partial"), (0, "failed")])
def test_an_unreadable_sample_is_no_vote_against_an_entity(server, remote, readable, status):
    def script(call, sample):
        return entities(("Orla", "PER")) if call.body["seed"] + sample < readable else "Hmm."

    server.script = script
    (document,), _ = run(remote, TEXTS[0])
    assert (document.status, [e.score for e in document.entities]) == (status, [1.0] * bool(readable))
    server.calls.clear()
    run(remote, TEXTS[0])
    assert bool(server.calls) == (status != "ok")


def test_demonstrations_are_dropped_until_the_prompt_fits(server, remote):
    def script(call, sample):
        if "Example 1" in str(call.body["messages"]):
            return Failure(400, "Too many tokens", "context_length_exceeded")
        return knowing(KNOWN)(call, sample)

    server.script = script
    result, _ = run(remote)
    assert result.summary.ok
    assert len(result[0].entities) == 2


def test_gold_in_the_input_changes_no_prompt(server, remote, tmp_path):
    server.script = knowing(KNOWN)
    run(remote)
    server.calls.clear()
    run(remote, [{"text": text, "entities": [{"start": 0, "end": 2, "label": "LOC"}]} for text in TEXTS])
    assert not server.calls


def test_gold_mentions_in_any_order_land_on_the_gold_spans(server, remote, benchmark_data):
    dataset, chance = load_dataset("crossner-science"), random.Random(0)
    gold = dataset.split("test")
    mentions = {document.text: [(e.text, e.label) for e in document.entities] for document in gold}

    def script(call, sample):
        known = mentions.get(call.text) or next(m for text, m in mentions.items() if call.text in text)
        return entities(*chance.sample(known, len(known)))

    server.script = script
    unlabelled = [replace(document, entities=()) for document in gold]
    result = onoma.extract(unlabelled, list(dataset.labels), method="vanilla", **remote)
    assert score(result.documents, gold).span.f1 >= 99.5
