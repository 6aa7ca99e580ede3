import json
from importlib.util import find_spec

import pytest
from llguidance import LLMatcher

import onoma
from onoma_core.labels import LabelSet
from onoma_core.llm.local.grammar import table_grammar
from onoma_core.runs.folder import read_traces
from prompts import syntax
from prompts.dialogue import label_table
from tests.scripted_dialogue import asked_label, conversing
from tests.scripted_server import Failure, entities

KNOWN = {"Orla": "person", "Cork": "location"}
TEXT = "Orla sailed to Cork."
needs_parser = pytest.mark.skipif(not find_spec("en_core_web_sm"), reason="needs spaCy's English model")


@pytest.fixture
def run(server, remote):
    server.script = conversing(KNOWN)

    def extract(method, **settings):
        result = onoma.extract(TEXT, "LOC,ORG,PER", method=method, settings=settings, **remote)
        *_, trace = read_traces(result.summary.folder)
        return result[0], trace["steps"]

    return extract


def found(document):
    return [(entity.text, entity.label) for entity in document.entities]


def test_chatie_asks_only_about_the_types_listed_in_one_conversation(run):
    document, steps = run("chatie")
    assert found(document) == [("Orla", "PER"), ("Cork", "LOC")]
    assert [step.get("label") for step in steps] == [None, "PER", "LOC"]
    assert steps[2]["messages"][:-2] == steps[1]["messages"]


@pytest.mark.parametrize(("answer", "status"), [("[]", "ok"), ("Hmm.", "failed"), ('["planet"]', "failed")])
def test_chatie_tells_no_types_from_no_answer(run, server, answer, status):
    server.script = lambda call, sample: answer
    assert run("chatie")[0].status == status


def test_decomposed_qa_follows_the_models_order_and_a_later_label_wins(run, server):
    def script(call, sample):
        if label := asked_label(call):
            return "Sure!\n" + entities(*[("Cork", label), ("Atlantis", label)] * (label != "organization"))
        return conversing(KNOWN)(call, sample)

    server.script = script
    document, steps = run("decomposed-qa")
    assert [step["label"] for step in steps] == ["PER", "LOC", "ORG"]
    assert found(document) == [("Cork", "LOC")]
    assert steps[1]["messages"][-2]["content"] == entities(("Cork", "person"))


def test_one_failed_question_makes_the_sentence_partial(run, server):
    server.script = lambda call, n: (
        Failure(500) if asked_label(call) == "location" else conversing(KNOWN)(call, n)
    )
    document, _ = run("decomposed-qa")
    assert (document.status, found(document)) == ("partial", [("Orla", "PER")])
    assert document.reason.startswith("LOC: the request failed")


@pytest.mark.parametrize(("vote", "requests"), [("question", 3), ("conversation", 9)])
def test_votes_are_taken_per_question_or_per_conversation(run, server, vote, requests):
    def script(call, sample):
        if asked_label(call) != "person":
            return conversing(KNOWN)(call, sample)
        odd_one = call.body["seed"] + sample == 0
        return entities(("sailed" if odd_one else "Orla", "person"))

    server.script = script
    document, _ = run("decomposed-qa", samples=3, vote=vote)
    assert [(e.text, e.score) for e in document.entities] == [("Orla", 0.6667), ("Cork", 1)]
    assert [call.body["temperature"] for call in server.calls[1:]] == [0.7] * requests


@pytest.mark.parametrize(
    ("source", "agents"),
    [
        ("model", ["analyst"]),
        pytest.param("parser", ["parser"], marks=needs_parser),
        pytest.param("both", ["parser", "analyst"], marks=needs_parser),
    ],
)
def test_sallm_has_an_analysis_before_its_questions(run, source, agents):
    document, steps = run("sallm", syntax_source=source)
    assert found(document) == [("Orla", "PER"), ("Cork", "LOC")]
    assert [step["agent"] for step in steps] == [*agents, *["questioner"] * 3]
    said = json.dumps(steps[-1]["messages"])
    assert ("SCRIPTED" in said, "sailed/VERB" in said) == ("analyst" in agents, "parser" in agents)


@pytest.mark.parametrize("hint", ["front", "back"])
def test_the_hint_opens_the_conversation_or_ends_each_question(run, hint):
    analyst, *_, last = (step["messages"][-1]["content"] for step in run("sallm", hint=hint)[1])
    assert ("step by step" in analyst, "step by step" in last) == (hint == "front", hint == "back")


@pytest.mark.parametrize("method", ["vanilla", "chatie", "decomposed-qa", "sallm"])
def test_a_dry_run_is_near_the_real_prompts(run, server, remote, method):
    run(method)
    sent = sum(len(m["content"]) // 4 + 4 for call in server.calls for m in call.body["messages"])
    estimate = onoma.estimate(TEXT, "LOC,ORG,PER", method=method, **remote)
    assert estimate.prompt_tokens == pytest.approx(sent, rel=0.25)


@pytest.mark.parametrize(
    ("kind", "written"),
    [
        ("segmentation", "Old | Orla | left | ("),
        ("pos", "Old/ADJ Orla/PROPN left/VERB (/PUNCT"),
        ("constituents", "(S (VP (NP Old Orla) left -LRB-))"),
        ("dependencies", "(Old, Orla, amod) (Orla, left, nsubj) (left, left, ROOT) ((, left, punct)"),
    ],
)
def test_each_analysis_can_be_shown_and_decoded(kind, written):
    rows = [("Old", "ADJ", 1, "amod"), ("Orla", "PROPN", 2, "nsubj"), ("left", "VERB", 2, "ROOT")]
    tokens = [syntax.Token(*row) for row in [*rows, ("(", "PUNCT", 2, "punct")]]
    assert syntax.write_parse(tokens, kind).written == written
    for table in (
        syntax.analysis_table("Hi", kind),
        syntax.noun_phrase_table(TEXT),
        label_table(LabelSet("A")),
    ):
        assert LLMatcher.validate_grammar(table_grammar(table)) == ""
