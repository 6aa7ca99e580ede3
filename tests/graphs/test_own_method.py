import json
import tomllib
from pathlib import Path

import pytest

import onoma
from onoma_core.runs.folder import read_traces
from tests.scripted_server import entities

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/second_opinion"
TEXT = "Orla met Tavish in May."


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch, server):
    """The example's package, with the metadata that pip would write from its pyproject.toml."""
    ((group, points),) = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"][
        "entry-points"
    ].items()
    metadata = tmp_path / "site/second_opinion-1.0.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "entry_points.txt").write_text("\n".join([f"[{group}]", *map("=".join, points.items())]))
    monkeypatch.syspath_prepend(metadata.parent)
    monkeypatch.syspath_prepend(EXAMPLE)

    def script(call, sample):
        if "Choose one" in call.prompt:
            return "No." if '"May"' in call.prompt else '{"answers": [{"answer": "yes"}]}'
        return entities(*((name, "PER") for name in ["Orla", "Tavish", "May"][: 3 if sample else 1]))

    server.script = script


def test_the_example_is_scored_traced_and_cached(server, remote):
    marks = [{"start": 0, "end": 4, "label": "PER"}, {"start": 9, "end": 15, "label": "PER"}]
    Path("gold.jsonl").write_text(json.dumps({"text": TEXT, "entities": marks}))
    (run,) = onoma.evaluate("gold.jsonl", "second-opinion", **remote)
    assert run.scores.span.f1 == 100
    (trace,) = read_traces(run.summary.folder)
    assert [step["agent"] for step in trace["steps"]] == ["self-annotator", "checker", "checker"]
    server.calls.clear()
    assert len(onoma.extract(TEXT, "PER", method="second_opinion:METHOD", **remote)[0].entities) == 2
    assert not server.calls


def test_an_unreadable_choice_is_no_choice(server, remote):
    script = server.script
    server.script = lambda call, sample: "Perhaps." if "Choose one" in call.prompt else script(call, sample)
    assert onoma.extract(TEXT, "PER", method="second-opinion", **remote)[0].status == "partial"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("third-opinion", "second-opinion"),
        ("absent_module:METHOD", "PYTHONPATH"),
        ("second_opinion:voter", "is not an onoma.methods.Method"),
    ],
)
def test_a_bad_name_gets_a_clear_error(cli, name, message):
    status, printed = cli("graph", name)
    assert (status, message in printed) == (2, True)


def test_the_docs_show_the_example_and_its_drawing(cli):
    page = (ROOT / "docs/extending.md").read_text()
    assert (EXAMPLE / "second_opinion.py").read_text() in page
    assert cli("graph", "second-opinion")[1] in page


def test_the_page_of_graphs_is_current(cli):
    assert cli("graph", "--page")[1] == (ROOT / "docs/graphs.md").read_text(), (
        "onoma graph --page > docs/graphs.md"
    )
