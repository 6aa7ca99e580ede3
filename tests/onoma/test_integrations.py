import asyncio
import io
import pickle
from dataclasses import dataclass
from html.parser import HTMLParser
from importlib.metadata import entry_points
from pathlib import Path
from typing import TypedDict

import pandas
import pytest
import spacy
from langchain_core.documents import Document as LangChainDocument
from langchain_core.language_models import FakeListChatModel
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

import onoma
from onoma import Document, Entity
from tests.scripted_server import Failure, knowing

KNOWN = {"Orla": "PER", "Tartu": "LOC", "University of Tartu": "ORG"}
LABELS = ["PER", "LOC", "ORG"]


@pytest.fixture
def options(server, remote):
    server.script = lambda call, n: Failure(400) if "broke" in call.text else knowing(KNOWN)(call, n)
    return remote | {"method": "vanilla"}


def mentions(document):
    return [entity.text for entity in document.entities]


def test_a_batch_takes_any_kind_of_text_and_writes_no_folder(options):
    Path("Orla").write_text("Tartu")
    page = LangChainDocument("In Tartu.", id="p", metadata={"page": 3})
    found = onoma.Extractor(LABELS, **options).batch(["Orla", {"body": "Orla left."}, page, "It broke."])
    assert [mentions(document) for document in found] == [["Orla"], ["Orla"], ["Tartu"], []]
    assert [(d.id, d.status) for d in found] == [("1", "ok"), ("2", "ok"), ("p", "ok"), ("4", "failed")]
    assert found[2].meta == {"page": 3}
    assert sorted(path.name for path in Path().iterdir()) == ["Orla", "cache"]


def test_it_follows_a_chat_model_in_a_chain(options):
    chain = FakeListChatModel(responses=["Orla left."]) | onoma.Extractor(LABELS, **options) | mentions
    assert chain.invoke("Who?") == asyncio.run(chain.ainvoke("Who?")) == ["Orla"]
    assert list(chain.stream("Who?")) == [["Orla"]]


def test_one_bad_input_need_not_end_a_batch(options):
    extractor = onoma.Extractor(LABELS, **options)
    bad, good = extractor.batch([None, "Orla left."], return_exceptions=True)
    assert (type(bad), mentions(good)) == (onoma.InputError, ["Orla"])
    with pytest.raises(onoma.InputError, match="Input 1 is None"):
        extractor.invoke(None)


def test_a_spending_limit_counts_every_call(options, server):
    extractor = onoma.Extractor(LABELS, max_tokens=1500, **options)
    with pytest.raises(onoma.LimitReachedError):
        for number in range(20):
            extractor.invoke(f"Orla left {number} times.")
    assert 0 < extractor.usage.new_prompt_tokens == 100 * len(server.calls) < 1500


def test_a_fit_is_kept_for_later_calls(options, server):
    extractor = onoma.Extractor(LABELS, **options | {"method": "cmas"}).fit(
        ["Orla left.", "She is in Tartu."]
    )
    server.calls.clear()
    assert mentions(extractor.invoke("Orla came back.")) == ["Orla"]
    assert "Orla left." in str([call.body for call in server.calls])
    assert {call.text for call in server.calls} == {"Orla came back."}


class State(TypedDict):
    text: str
    extraction: dict


@dataclass
class Pages:
    pages: list
    found: list | None = None


def test_a_node_in_a_graph_with_a_checkpointer(options):
    node = onoma.Extractor(LABELS, **options).as_node()
    graph = StateGraph(State).add_node("ner", node).add_edge(START, "ner").compile(InMemorySaver())
    config = {"configurable": {"thread_id": "1"}}
    graph.invoke({"text": "Orla left."}, config)
    record = graph.get_state(config).values["extraction"]
    assert (record["status"], record["entities"][0]["text"]) == ("ok", "Orla")
    with pytest.raises(onoma.InputError, match="has no 'text'"):
        graph.invoke({"extraction": {}}, {"configurable": {"thread_id": "2"}})


def test_an_async_node_takes_a_list(options):
    node = onoma.Extractor(LABELS, **options).as_node("pages", "found")
    graph = StateGraph(Pages).add_node("ner", node).add_edge(START, "ner").compile()
    found = asyncio.run(graph.ainvoke(Pages(["Orla left.", "It broke."])))["found"]
    assert [record["status"] for record in found] == ["ok", "failed"]
    assert graph.invoke(Pages([]))["found"] == []


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("onoma", config=config)
    return nlp


def test_the_spacy_component_is_found_by_name_and_survives_saving(options):
    assert entry_points(group="spacy_factories", name="onoma")
    nlp = pipeline(labels=LABELS, options=options | {"nested": True})
    nlp("Orla left.")
    nlp.to_disk("saved")
    for loaded in (spacy.load("saved"), pickle.loads(pickle.dumps(nlp))):
        doc = loaded("At the University of Tartu.")
        assert [span.label_ for span in doc.ents] == ["ORG"]
        assert [span.label_ for span in doc.spans["onoma"]] == ["ORG", "LOC"]


def test_spacy_sees_a_failure_as_unknown_and_not_as_no_entities(options):
    with pytest.warns(UserWarning, match="is failed"):
        empty, failed = pipeline(labels=LABELS, options=options).pipe(["It rained.", "It broke."])
    assert (empty.has_annotation("ENT_IOB"), failed.has_annotation("ENT_IOB")) == (True, False)
    assert (empty._.onoma["status"], failed._.onoma["status"]) == ("ok", "failed")


def test_the_spacy_component_takes_a_distilled_tagger(options, tiny_bert):
    onoma.extract([f"Orla flew to Tartu {n} times." for n in range(12)], LABELS, out="run", **options)
    onoma.distill("run", out="student", base=tiny_bert, epochs=15, learning_rate=0.01)
    [expected] = onoma.Tagger("student").tag("Orla flew to Tartu.")
    doc = pipeline(tagger="student")(expected.text)
    assert [span.text for span in doc.ents] == mentions(expected) != []


def test_standard_input_goes_through_a_run(options, cli, monkeypatch):
    monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO("title;body\nHi;Orla à Tartu".encode("cp1252")))
    )
    flags = [part for name, value in options.items() for part in (f"--{name.replace('_', '-')}", value)]
    assert cli("extract", "-", "--text-column", "body", "--labels", "PER,LOC", "--out", "run", *flags)[0] == 0
    assert onoma.to_pandas("run")[["start", "title"]].values.tolist() == [[0, "Hi"], [7, "Hi"]]


@pytest.mark.parametrize(("overwrite", "labels"), [(False, ["PER", "CITY"]), (True, ["PER", "LOC"])])
def test_the_entities_of_earlier_components_stay(options, overwrite, labels):
    nlp = pipeline(labels=LABELS, options=options, overwrite=overwrite)
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "CITY", "pattern": "Tartu"}])
    assert [span.label_ for span in nlp("Orla left Tartu.").ents] == labels


def test_a_data_frame_goes_in_and_comes_out(options):
    columns = {"note": ["Orla left Tartu for good.", None, "It broke down again."], "label": [1, 2, 3]}
    frame = pandas.DataFrame(columns, index=[10, 20, 30])
    result = onoma.extract(frame, LABELS, **options)
    assert result.to_pandas()[["id", "status", "mention", "input_label"]].fillna("").values.tolist() == [
        ["10", "ok", "Orla", 1],
        ["10", "ok", "Tartu", 1],
        ["20", "ok", "", 2],
        ["30", "failed", "", 3],
    ]
    assert result.to_pandas("document").entities.tolist()[1:] == [[], None]
    assert mentions(onoma.extract(frame["note"], LABELS, **options)[0]) == ["Orla", "Tartu"]
    with pytest.raises(onoma.InputError, match="index repeats"):
        onoma.extract(pandas.concat([frame, frame]), LABELS, **options)


def test_highlighting_keeps_text_as_text_and_shows_failures(options):
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), texts.append
    entities = Entity(0, 9, "<u>A Town", "<u>"), Entity(5, 9, "Town", "LOC")
    parser.feed(onoma.highlight(Document("<u>", "<u>A Town <script>", entities, "partial", "<u>")))
    assert (tags.count("mark"), {"u", "script"} & set(tags)) == (2, set())
    assert texts[-5:] == ["<u>A ", "Town", "LOC", "<u>", " <script>"]
    result = onoma.extract(["Orla left.", "It broke."], LABELS, **options)
    assert "Orla<b" in result[0]._repr_html_()
    assert "failed: " in result._repr_html_()
