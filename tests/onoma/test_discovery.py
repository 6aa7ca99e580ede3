import json
from pathlib import Path

import pytest

import onoma
from onoma_core.formats.inputs import read_documents
from onoma_core.formats.labels_file import load_labels
from onoma_core.formats.records import json_line, to_record
from tests.scripted_server import Failure, entities

PEOPLE = ["Maria Lopez", "John Carter", "Anna Weber", "David Kim", "Laura Rossi", "Peter Novak"]
CITIES = ["Paris", "Berlin", "Madrid", "Tokyo", "Chicago", "Lisbon"]
DRUGS = ["aspirin", "ibuprofen", "insulin", "morphine", "penicillin", "codeine"]
TEXTS = [f"{p} bought {d} in {c}." for p, d, c in zip(PEOPLE, DRUGS, CITIES, strict=True)]
RAW_TYPES = (
    dict(zip(PEOPLE, ["person", "person", "person", "buyer", "customer", "person"], strict=True))
    | dict(zip(CITIES, ["city", "city", "capital", "city", "town", "city"], strict=True))
    | dict(zip(DRUGS, ["drug", "painkiller", "drug", "drug", "antibiotic", "drug"], strict=True))
)


def open_world(call, sample):
    if call.prompt.startswith("Examples:"):
        return json.dumps({"definitions": [{"definition": "what the model wrote"}]})
    return entities(*((text, label) for text, label in RAW_TYPES.items() if text in call.text))


@pytest.fixture(autouse=True)
def script(server):
    server.script = open_world


def groups(found):
    mentions = [entity for document in found.documents for entity in document.entities]
    return {t.name: {e.text for e in mentions if e.label == t.name} for t in found.types}


def test_bridge_merges_raw_types_into_labels_that_extract_reads(cli, server):
    Path("in.jsonl").write_text("".join(json_line({"text": text}) for text in TEXTS))
    backend = "--base-url", server.url, "--model", "scripted"
    assert cli("discover", "in.jsonl", "--out", "run", "--clusters", 3, *backend)[0] == 0
    labels = load_labels("run/labels.yaml")
    assert sorted(labels.names) == ["city", "drug", "person"]
    assert {label.description for label in labels} == {"what the model wrote"}
    assert "{drug: 4, painkiller: 1, antibiotic: 1}" in Path("run/labels.yaml").read_text()
    assert Path("run/mentions.png").read_bytes().startswith(b"\x89PNG")
    assert "detector" in cli("trace", "run", "1")[1]

    assert cli("discover", "in.jsonl", "--out", "replay", "--clusters", 3, "--offline", *backend)[0] == 0
    for name in ("labels.yaml", "entities.jsonl"):
        assert Path("replay", name).read_bytes() == Path("run", name).read_bytes()
    arguments = "in.jsonl", "--labels", "run/labels.yaml", "--method", "vanilla"
    assert "[aspirin drug]" in cli("extract", *arguments, *backend)[1]


def test_known_labels_are_kept_and_only_the_rest_is_new(remote):
    known = [onoma.Label("PER", "a customer"), onoma.Label("ship")]
    found = onoma.discover(TEXTS, known, clusters=3, **remote)
    assert groups(found) == {"PER": set(PEOPLE), "ship": set(), "city": set(CITIES), "drug": set(DRUGS)}
    assert list(load_labels(found.labels_file))[:2] == known


def test_a_known_label_keeps_its_rule_about_titles(remote):
    known = {"doctor": {"titles": ["Dr."]}}
    found = onoma.discover(TEXTS, known, method="uniner-open", **remote)
    assert [rule.titles for rule in load_labels(found.labels_file).title_rules] == [("Dr.",)]


@pytest.mark.parametrize("method", ["owner", "owner-views"])
def test_owner_needs_no_llm(server, remote, method):
    found = onoma.discover(TEXTS, method=method, clusters=2, **remote)
    assert sorted(map(sorted, groups(found).values())) == [sorted(PEOPLE), sorted(CITIES)]
    assert not server.calls


@pytest.mark.parametrize("method", ["bridge", "owner-views", "chatie-open"])
def test_given_spans_are_all_typed_and_their_labels_ignored(server, remote, method):
    def marked(text):
        return [
            onoma.Entity(text.index(m), text.index(m) + len(m), m, "SECRET")
            for m in DRUGS + CITIES
            if m in text
        ]

    documents = [onoma.Document(str(n), text, tuple(marked(text))) for n, text in enumerate(TEXTS)]
    Path("in.jsonl").write_text("".join(json_line(to_record(document)) for document in documents))
    found = onoma.discover(Path("in.jsonl"), method=method, given_spans=True, pool=2, **remote)
    written = read_documents([found.summary.folder / "entities.jsonl"], gold=True)
    assert [[e.span for e in d.entities] for d in written] == [
        [e.span for e in d.entities] for d in documents
    ]
    assert "secret" not in f"{found} {[call.body for call in server.calls]}".lower()


def test_film_and_movie_do_not_split_a_majority(server, remote):
    def script(call, sample):
        if "Which types" in call.prompt:
            return json.dumps({"types": [{"type": ["film", "Movie", "city"][sample]}]})
        return json.dumps({"entities": [{"text": "Rome" if "city" in call.prompt else "Driftwood"}]})

    server.script = script
    found = onoma.discover("We saw Driftwood in Rome.", method="chatie-open", **remote)
    assert groups(found) == {"film": {"Driftwood"}}


def test_a_large_corpus_is_sampled_and_says_so(cli, server):
    Path("in.txt").write_text(" ".join(TEXTS))
    backend = "--base-url", server.url, "--model", "scripted"
    _, printed = cli("discover", "in.txt", "--method", "uniner-open", "--pool", 2, "--out", "run", *backend)
    assert "The sample holds 2 of the 6 sentences" in printed
    assert len(server.calls) == 2
    for document in read_documents([Path("run/entities.jsonl")], gold=True):
        assert " ".join(TEXTS)[document.meta["offset"] :].startswith(document.text)


@pytest.mark.parametrize("method", ["bridge", "owner"])
@pytest.mark.parametrize(
    ("texts", "sizes"), [(["It rained."], []), (["We left Paris."], [1]), (["We left Paris."] * 5, [5])]
)
def test_no_mention_one_mention_or_all_alike(remote, method, texts, sizes):
    found = onoma.discover(texts, method=method, **remote)
    assert [entity_type.size for entity_type in found.types] == sizes
    assert (found.labels_file is not None) == bool(sizes)


@pytest.mark.parametrize("method", ["bridge", "chatie-open"])
def test_a_failure_is_not_taken_for_no_mentions(server, remote, method):
    server.script = lambda call, sample: Failure(500)
    assert onoma.discover("It rained.", method=method, **remote).documents[0].status == "failed"


def test_eval_reports_type_scores_and_pictures(cli, benchmark_data):
    arguments = "--dataset", "crossner-music", "--method", "owner-views", "--given-spans", "--limit", 8
    status, printed = cli("eval", *arguments, "--out", "run")
    scores = json.loads(Path("run/run.json").read_text())["scores"]
    assert (status, scores["mention"]["f1"]) == (0, 100)
    assert 0.3 < scores["ami"] < 1
    assert f"{100 * scores['ami']:.1f}" in printed
    assert sorted(file.name for file in Path("run").glob("*.png")) == [
        "bic.png",
        "confusion.png",
        "mentions.png",
    ]


def test_trained_models_plug_into_discovery(cli, tiny_bert):
    Path("train.conll").write_text("orla B-PER\nrang O\ntavish B-PER\nin O\nnew B-LOC\nyork I-LOC\n\n" * 8)
    for role in ("detector", "encoder"):
        assert cli("train", role, "train.conll", "--out", role, "--base", tiny_bert, "--epochs", 1)[0] == 0
    assert "not empty" in cli("train", "detector", "train.conll", "--out", "detector")[1]
    settings = {"detector": "detector", "encoder": "encoder"}
    assert onoma.discover(Path("train.conll"), method="owner-views", settings=settings).summary.ok
    typed = onoma.discover(Path("train.conll"), method="owner-views", given_spans=True, settings=settings)
    assert sum(entity_type.size for entity_type in typed.types) == 24


@pytest.mark.parametrize("name", ["labels.yaml", "entities.jsonl"])
def test_a_rerun_does_not_replace_a_file_that_the_user_edited(remote, name):
    options = remote | {"method": "uniner-open", "out": "run"}
    for _ in range(2):
        onoma.discover(TEXTS, **options)
    Path("run", name).write_text("mine")
    with pytest.raises(onoma.InputError, match="has been edited"):
        onoma.discover(TEXTS, **options)
    assert Path("run", name).read_text() == "mine"


def test_a_fragment_from_the_llm_does_not_cost_the_detectors_name(server, remote):
    server.script = lambda call, sample: entities(("Lopez", "person"))
    assert [e.text for e in onoma.discover("We met Maria Lopez today.", **remote).documents[0].entities] == [
        "Maria Lopez"
    ]
