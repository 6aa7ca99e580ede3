import csv
import json
from pathlib import Path

import pytest

import onoma
from evals.gold import gold_of_run
from evals.published import published_figure
from graphs.registry import METHODS
from onoma_core.settings import Settings
from tests.scripted_dialogue import conversing
from tests.scripted_server import entities

KNOWN = {"Orla": "person", "Cork": "location"}


def write_gold(path, numbers=range(8), labels=("PER", "LOC")):
    marks = [{"start": 0, "end": 4, "label": labels[0]}, {"start": 12, "end": 16, "label": labels[1]}]
    records = ({"text": f"Orla was in Cork on day {number}.", "entities": marks} for number in numbers)
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))


def table(name, folder="out"):
    return list(csv.DictReader(Path(folder, "report", f"{name}.csv").read_text().splitlines()))


@pytest.fixture(autouse=True)
def own_data(server):
    server.script = conversing(KNOWN)
    write_gold("own.jsonl")
    write_gold("split/test.jsonl")
    write_gold("split/train.jsonl", range(100, 112))
    backends = (f'[backends.{name}]\nbase_url = "{server.url}"\nmodel = "{name}"\n' for name in "ab")
    Path("onoma.toml").write_text(
        'backend = "a"\n' + "input_price = 1\noutput_price = 2\n".join([*backends, ""])
    )


def test_a_sweep_from_a_file_shares_its_pool_resumes_and_reports(cli, server):
    Path("sweep.toml").write_text(
        'dataset = "split"\nmethod = ["vanilla", "sillm"]\nbackend = ["a", "b"]\nseeds = [0, 1]\nlimit = 9\n'
        'out = "out"\n[settings]\npool = 6\n[sweep]\ndemonstrations = [1, 3]\n'
    )
    assert cli("eval", "--config", "sweep.toml", "--limit", 2)[0] == 0
    assert sum(call.body.get("n") == 5 for call in server.calls) == 2 * 6
    longest = max(len(call.body["messages"]) for call in server.calls)
    assert longest == min(len(call.body["messages"]) for call in server.calls) + 2 * 3
    assert len(gold_of_run(Path("out/b/sillm/demonstrations=3/seed-1"))) == 2
    results = table("results")
    assert (len(results), len(table("seeds")), len(table("differences"))) == (8, 16, 12)
    assert float(results[0]["Cost"]) == pytest.approx(2 * (100 + 2 * 10) / 1e6)
    assert {file.name for file in Path("out/report").glob("*.png")} == {"cost.png", "errors.png", "sweep.png"}

    server.calls.clear()
    assert cli("eval", "--config", "sweep.toml", "--limit", 2)[0] == 0
    assert (server.calls, table("results")) == ([], results)


def test_the_papers_figures_have_columns_of_their_own(benchmark_data):
    onoma.evaluate("wnut17,own.jsonl", "vanilla,chatie", limit=2, out="out")
    vanilla, _ = table("benchmarks")
    assert (vanilla["own.jsonl"], vanilla["wnut17, paper's"]) == ("100.0", "40.1")
    assert "own.jsonl, paper's" not in vanilla


@pytest.mark.parametrize(
    ("settings", "model", "expected"),
    [
        ({}, "Qwen/Qwen2.5-7B-Instruct", (36.12, "Qwen2.5-7B")),
        ({"syntax": "pos"}, "other", (49.76, "GPT-3.5")),
        ({"extractor": False}, "other", (45.66, "GPT-3.5")),
        ({"syntax": "pos", "discriminator": False}, "other", None),
        ({"retrieval": "random"}, "other", None),
    ],
)
def test_a_variant_gets_its_own_published_figure_or_none(settings, model, expected):
    assert published_figure("genia", "cmas", Settings(**settings), model) == expected


@pytest.mark.parametrize("dataset", ["own.jsonl", "split"])
def test_changing_the_gold_changes_no_zero_shot_prompt(server, dataset, tiny_bert, monkeypatch):
    monkeypatch.setattr("evals.sweep.write_report", lambda *_: None)

    def prompts(cache):
        server.calls.clear()
        runs = onoma.evaluate(
            dataset, list(METHODS), limit=2, pool=4, cache=cache, settings={"detector": "none"}
        )
        return {run.scores.span.f1 for run in runs}, {json.dumps(call.body) for call in server.calls}

    scores, before = prompts("first")
    write_gold("split/train.jsonl", range(100, 112), labels=("LOC", "PER"))
    for file in ("own.jsonl", "split/test.jsonl"):
        write_gold(file, labels=("LOC", "PER"))
    assert prompts("second") == ({0}, before)
    assert scores == {100}


def test_each_seed_draws_other_shots_from_outside_the_test_set(server):
    runs = onoma.evaluate("split", "vanilla+shots=3", seeds=[0, 1])
    shown = {tuple(m["content"] for m in call.body["messages"][3:-1:2]) for call in server.calls}
    assert (len(runs), len(shown)) == (2, 2)
    assert all(len(draw) == 3 and all("day 1" in text[-8:] for text in draw) for draw in shown)
    both = onoma.evaluate("split", "vanilla", sweep={"shots": [0, 3]}, seeds=[0, 1])
    assert (len(both), [(d.f1.value, d.p) for d in both.analysis.differences]) == (3, [(0, 1)])


def test_what_grounding_drops_is_counted_as_out_of_domain(server):
    server.script = lambda call, sample: entities(("Orla", "PER"), ("Tavish", "PER"), ("day", "DATE"))
    (row,) = onoma.evaluate("own.jsonl", "vanilla", limit=3).analysis.rows
    assert {kind: n for kind, n in row.errors.items() if n} == {"OOD type": 3, "OOD mention": 3, "Omitted": 3}


def test_a_spending_limit_holds_for_the_whole_sweep(server):
    with pytest.raises(onoma.LimitReachedError):
        onoma.evaluate("own.jsonl", "vanilla", backend="a,b", max_tokens=8 * 110 + 500, concurrency=1)
    assert 8 < len(server.calls) < 16


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--method vanilla,nope", "Unknown method 'nope'"),
        ("--method cmas,vanilla+syntax=pos", "syntax changes nothing in vanilla"),
        ("--method cmas+pos", "like cmas+syntax=pos"),
        ("--method vanilla --sweep retrieval=random,voted", "changes nothing"),
        ("--method cmas --sweep retrieval=random,best", "The setting retrieval is 'best'"),
        ("--sweep samples=1,3 --sweep pool=1,2", "one setting"),
        ("--sweep samples", "No value of samples"),
        ("--method cmas+samples=1 --sweep samples=1,3", "which is swept"),
        ("--seeds 0,x", "whole numbers"),
        ("--backend a,b --model m", "Several backends"),
        ("--method vanilla+shots=2", "Add --examples FILE"),
        ("--method vanilla --examples own.jsonl", "is also scored"),
        ("--method bridge --examples split/train.jsonl", "takes no examples"),
        ("--labels PER,ORG", "as 'LOC'"),
        ("--split dev", "has no dev split"),
        ("--config onoma.toml", "has the key 'backends'"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_call(cli, server, arguments, message):
    status, printed = cli("eval", "--dataset", "own.jsonl", *arguments.split())
    assert (status, server.calls) == (2, [])
    assert message in printed
