import hashlib
import json
from importlib.util import find_spec
from pathlib import Path

import pytest

import onoma
from onoma_core.documents import Mention
from onoma_core.labels import LabelSet
from onoma_core.runs.folder import read_traces
from prompts.cmas import Case, Demonstration
from tests.scripted_dialogue import conversing

TEXTS = ["Orla rang Tavish.", "Tavish sailed to Cork.", "Orla visited Cork.", "It rained all day."]


@pytest.fixture
def run(server, remote):
    server.script = conversing({"Orla": "person", "Tavish": "person", "Cork": "location"})

    def extract(method="cmas", offline=False, **settings):
        result = onoma.extract(TEXTS, "PER,LOC", method=method, settings=settings, offline=offline, **remote)
        assert [len(document.entities) for document in result] == [2, 2, 2, 0]
        return next(t["steps"] for t in read_traces(result.summary.folder) if t["stage"] == "extract")

    return extract


@pytest.fixture
def examples():
    """Twelve people, each with a date, which is not in the label set."""
    marks = [{"start": 0, "end": 4, "label": "person"}, {"start": 13, "end": 16, "label": "DATE"}]
    records = [{"text": f"Gol{letter} came in May.", "entities": marks} for letter in "abcdefghijkl"]
    Path("gold.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return "gold.jsonl"


def said(step):
    return "\n".join(message["content"] for message in step["messages"])


def test_the_default_prompts_keep_their_cached_answers():
    shown = [Demonstration("Bo left", (Mention("Bo", "PER"),), 1, ("left",))]
    chats = []
    for style in ("lines", "json"):
        known = "Al came", LabelSet(["PER"]), style, True
        case = Case(*known, shown, ["left"], ["came"], [3], guides="scores")
        chats += [case.extractor_chat(), case.discriminator_chat(), case.predictor_chat()]
        chats.append(Case(*known, [], []).predictor_chat())
    assert hashlib.sha256(json.dumps(chats).encode()).hexdigest()[:16] == "fcc634fcfe91023b"


def test_without_the_discriminator_the_features_stay(run):
    steps = run(discriminator=False)
    assert [step["agent"] for step in steps] == ["retriever", "extractor", "predictor"]
    assert "Features of the next text: rang" in said(steps[-1])
    assert "Example 1\nFeatures: " in said(steps[-1])
    assert "helpful" not in said(steps[-1])


def test_without_the_extractor_cmas_is_sillm(run, server):
    retriever, predictor = run("sillm")
    assert retriever["demonstrations"][0]["text"] in said(predictor)
    assert "Features" not in said(predictor)
    assert server.calls[-1].body["temperature"] == 0
    server.calls.clear()
    assert run(extractor=False)[-1]["messages"] == predictor["messages"]
    assert not server.calls


@pytest.mark.skipif(not find_spec("en_core_web_sm"), reason="needs spaCy's English model")
def test_only_the_predictor_sees_the_parse_and_a_replay_needs_no_parser(run, monkeypatch):
    *_, discriminator, predictor = run(syntax="dependencies")
    assert "(Orla, rang, nsubj)" in said(predictor)
    assert "nsubj" not in said(discriminator)
    monkeypatch.setattr("agents.parser.load_parser", None)
    assert run(offline=True, syntax="dependencies")[-1]["messages"] == predictor["messages"]


def test_a_missing_parser_is_found_before_the_pool_is_paid_for(run, server):
    with pytest.raises(onoma.InputError, match="python -m spacy download xx_absent"):
        run(syntax="pos", parser="xx_absent")
    assert not server.calls


@pytest.mark.parametrize("method", ["vanilla", "chatie", "decomposed-qa", "sallm", "sillm", "cmas"])
def test_every_method_shows_gold_examples_in_the_label_sets_own_words(run, examples, method):
    prompt = said(run(method, examples=examples, shots=3)[-1])
    assert prompt.count(" came in May.") == prompt.count('{"text": "Gol') == 3
    assert "DATE" not in prompt


def test_gold_examples_follow_the_retrieved_ones_and_stay_out_of_the_pool(run, server, examples):
    prompt = said(run(examples=examples)[-1])
    assert prompt.count(" came in May.") == 10
    assert prompt.index("Example 1") < prompt.index("Gol")
    assert not any("Gol" in str(call.body) for call in server.calls[: len(TEXTS)])


def test_examples_that_cannot_serve_are_refused(run, remote, examples):
    with pytest.raises(onoma.InputError, match=r"13 examples are wanted, but .* has 12"):
        run(examples=examples, shots=13)
    with pytest.raises(onoma.InputError, match="Name one with --examples"):
        run(shots=3)
    with pytest.raises(onoma.InputError, match="use the labels DATE, person, and none of gene"):
        onoma.extract(TEXTS, "gene", examples=examples, **remote)
