import ast
import json
from dataclasses import replace

import pytest

import onoma
from evals.datasets import load_dataset, sample
from onoma_core.documents import Span
from onoma_core.llm.requests import Message, rough_tokens
from onoma_core.runs.folder import read_traces
from onoma_core.scoring import score
from onoma_core.word_lists import WordLists
from tests.scripted_server import entities, knowing

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXTS = ["Maria Lopez flew from Paris to Berlin.", "It rained all day.", "She met John Carter in Madrid."]


def found(result):
    return [[(entity.text, entity.label) for entity in document.entities] for document in result]


def test_a_real_model_finds_the_names_and_replays_offline():
    options = {"model": SMALLEST, "pool": 2}
    result = onoma.extract(TEXTS, ["person", "city"], **options)
    assert found(result) == [
        [("Maria Lopez", "person"), ("Paris", "city"), ("Berlin", "city")],
        [],
        [("John Carter", "person"), ("Madrid", "city")],
    ]
    assert onoma.extract(TEXTS, ["person", "city"], offline=True, **options).documents == result.documents
    judged = next(read_traces(result.summary.folder))["steps"][-1]["candidates"]
    assert {row["kept"] for row in judged} == {True, False}


@pytest.mark.parametrize("local", [True, False])
def test_a_word_list_proposes_and_types_but_is_in_no_prompt(server, remote, local):
    labels = [onoma.Label("tool", words=("zorp", "unseen gadget")), onoma.Label("person")]
    options = {"model": SMALLEST} if local else remote
    result = onoma.extract("We fixed the door with a zorp.", labels, settings={"detector": "none"}, **options)
    assert ("zorp", "tool") in found(result)[0]
    assert "unseen" not in (result.summary.folder / "traces.jsonl").read_text()


def test_an_example_of_a_label_gets_that_label_and_the_trace_reads_as_words(cli):
    labels = [onoma.Label("person"), onoma.Label("ship", examples=("maria lopez",))]
    result = onoma.extract(TEXTS[0], labels, model=SMALLEST, settings={"detector": "none"})
    assert ("Maria Lopez", "ship") in found(result)[0]
    assert "Maria Lopez | ship  (the model would list it" in cli("trace", result.summary.folder, "1")[1]


def test_word_lists_match_whole_words_in_their_case():
    lists = WordLists([onoma.Label("a", words=("US", "sea salt"))])
    assert lists.find("Sea\nsalt from the US is for us, not USB.") == {Span(0, 8): "a", Span(18, 20): "a"}


def test_without_probabilities_votes_serve_and_the_detector_settles_close_ones(server, remote):
    def script(call, sample):
        close = [("Berlin", "LOC")] if sample < 2 else [("Flew", "LOC")]
        known = [(name, "PER") for name in ("Maria Lopez", "John Carter", "Zzz")] + [
            ("Paris", "LOC"),
            ("Madrid", "LOC"),
        ]
        return entities(*known, *close)

    server.script = script
    texts = ["Maria Lopez flew from Paris to Berlin.", TEXTS[2]]
    alone = onoma.extract(texts, "PER,LOC", settings={"detector": "none"}, **remote)
    assert [text for text, _ in found(alone)[0]] == ["Maria Lopez", "flew", "Paris"]
    assert ("Berlin", "LOC") in found(onoma.extract(texts, "PER,LOC", **remote))[0]
    assert len(server.calls) == 2


def test_only_the_most_disputed_share_is_escalated(server, remote):
    texts = [f"Orla wrote letter number {number} from Cork." for number in range(10)]

    def script(call, sample):
        first_pass = "Now find" not in call.prompt and call.agent == "entities"
        if first_pass and sample < {"3": 2, "4": 2, "5": 1}.get(call.text.split()[4], 0):
            return entities(("Orla", "LOC"), ("Cork", "LOC"))
        return knowing({"Orla": "PER", "Cork": "LOC"})(call, sample)

    server.script = script
    result = onoma.extract(texts, "PER,LOC", settings={"escalate": 0.2, "detector": "none"}, **remote)
    assert {call.text for call in server.calls if call.agent == "extractor"} == set(texts[3:5])
    assert [document.entities[0].score for document in result[3:6]] == [1, 1, 0.8]


def test_a_model_that_is_always_right_is_never_overruled(server, remote, benchmark_data):
    dataset = load_dataset("crossner-science")
    gold = sample(dataset.split("dev"), 40, 0)
    answers = {d.text: entities(*((e.text, e.label) for e in d.entities)) for d in gold}
    server.script = lambda call, sample: answers[call.text]
    result = onoma.extract(list(answers), list(dataset.labels), settings={"split": False}, **remote)
    assert score(result.documents, gold).span.f1 >= 99.5


def test_recorded_votes_cost_few_tokens_and_the_detector_helps(server, remote, benchmark_data):
    recorded = benchmark_data / "recorded/wikigold_gpt35/train_shuffle_42_demo_pool_std_c5_500.json"
    rows = json.loads(recorded.read_text())
    votes = {
        row["sentence"]: ast.literal_eval(row["self_annotate"]["consistency_score"])["entities"]
        for row in rows
    }
    server.script = lambda call, sample: entities(
        *(pair for pair, count in votes[call.text].items() if sample < count)
    )
    dataset = load_dataset("wikigold")
    gold = [document for document in dataset.split("dev") if document.text in votes]

    def surface_f1(**settings):
        unlabelled = [replace(document, entities=()) for document in gold]
        result = onoma.extract(
            unlabelled, list(dataset.labels), settings={"split": False} | settings, **remote
        )
        return score(result.documents, gold).surface.f1

    with_detector, alone = surface_f1(), surface_f1(detector="none")
    sent = sum(rough_tokens([Message(**turn) for turn in call.body["messages"]]) for call in server.calls)
    print(f"{len(gold)} sentences: F1 {with_detector:.1f}, alone {alone:.1f}; {sent // len(gold)} tokens")
    assert with_detector > alone
    assert sent / len(gold) <= 2150
