import hashlib
import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.scripted_server import Failure, entities, knowing

KNOWN = {"Orla": "PER", "Tavish": "PER", "Cork": "LOC"}
HEAVY = "{'torch', 'transformers', 'sentence_transformers', 'aiohttp', 'langgraph'}"


@pytest.fixture
def extract(server):
    """The arguments that extract from a small file through the scripted server."""
    server.script = knowing(KNOWN)
    Path("notes.txt").write_text("Orla rang Tavish. Tavish sailed to Cork. Orla visited Cork.")
    backend = "--base-url", server.url, "--model", "scripted"
    return ["extract", "notes.txt", "--labels", "PER,LOC", *backend]


def heavy_imports(*arguments):
    report = f"atexit.register(lambda: print(sorted({HEAVY} & set(sys.modules))))"
    code = f"import atexit, sys; {report}; from onoma.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()[-1]


def test_help_imports_nothing_heavy():
    assert heavy_imports("--help") == "[]"


def test_extract_shows_the_entities_and_writes_the_run(cli, extract):
    status, printed = cli(*extract, "--out", "run")
    assert status == 0
    assert "[Tavish PER] sailed to [Cork LOC]." in printed
    record = json.loads(Path("run/run.json").read_text())
    assert (record["format"], record["counts"]) == (1, {"ok": 1, "partial": 0, "failed": 0})


@pytest.mark.parametrize("method", ["cascade", "cmas"])
def test_exported_calls_replay_elsewhere_byte_for_byte_with_no_model(cli, extract, server, method):
    extract += ["--method", method]
    cli(*extract, "--out", "run")
    server.stop()
    assert cli("cache", "export", "calls.jsonl", "--run", "run")[0] == 0
    assert cli("cache", "import", "calls.jsonl", "--cache", "elsewhere")[0] == 0
    assert "llm: " in cli("cache", "stats", "--cache", "elsewhere")[1]
    assert heavy_imports(*extract, "--offline", "--cache", "elsewhere", "--out", "replay") == "['langgraph']"
    assert Path("replay/entities.jsonl").read_bytes() == Path("run/entities.jsonl").read_bytes()


def test_an_offline_miss_is_an_error_that_leaves_the_results(cli, extract):
    cli(*extract, "--out", "run")
    before = Path("run/entities.jsonl").read_bytes()
    status, printed = cli(*extract, "--offline", "--cache", "empty", "--out", "run")
    assert status == 2
    assert "leave out --offline" in printed
    assert Path("run/entities.jsonl").read_bytes() == before


def test_after_a_kill_only_the_requests_in_flight_are_repeated(cli, extract, server):
    Path("notes.txt").write_text(" ".join(f"Orla wrote letter number {n} today." for n in range(30)))
    arguments = [*extract, "--method", "vanilla", "--concurrency", "2", "--out", "run"]
    hanging, released = threading.Barrier(3), threading.Event()

    def script(call, sample):
        if server.calls.index(call) in (10, 11):
            hanging.wait()
            released.wait()
        return entities(("Orla", "PER"))

    server.script = script
    with subprocess.Popen([sys.executable, "-m", "onoma", *arguments]) as process:
        hanging.wait(timeout=120)
        process.kill()
    released.set()
    assert cli(*arguments)[0] == 0
    assert len(server.calls) == 32
    assert len(json.loads(Path("run/entities.jsonl").read_text())["entities"]) == 30


def test_a_failed_sentence_makes_its_document_partial_and_the_exit_status_1(cli, extract, server):
    server.script = lambda call, sample: (
        Failure(500) if "sailed" in call.text else knowing(KNOWN)(call, sample)
    )
    status, printed = cli(*extract, "--method", "vanilla")
    assert status == 1
    assert "partial: 1 of 3 sentences are not ok; sentence 2" in printed


def test_a_different_run_in_the_folder_is_replaced_only_on_request(cli, extract):
    arguments = [*extract, "--method", "vanilla", "--out", "run"]
    cli(*arguments)
    status, printed = cli(*arguments, "--labels", "PER")
    assert status == 2
    assert "differs in its labels" in printed
    assert cli(*arguments, "--labels", "PER", "--overwrite")[0] == 0
    assert "LOC" not in Path("run/entities.jsonl").read_text()


def test_a_bad_last_record_is_found_before_anything_is_paid(cli, extract, server):
    Path("in.jsonl").write_text('{"text": "Orla left."}\n{"text": ')
    status, printed = cli(*extract, "in.jsonl")
    assert (status, server.calls) == (2, [])
    assert "in.jsonl, line 2" in printed


@pytest.mark.parametrize("option", [("--set", "smaples=3"), ("--set", "samples=0"), ("--method", "best")])
def test_bad_usage_exits_with_2(cli, extract, option):
    status, printed = cli(*extract, *option)
    assert status == 2
    assert option[1].partition("=")[0] in printed


def test_text_stays_text_in_the_terminal(cli, extract):
    Path("notes.txt").write_text("Orla typed [bold]{{ 7*7 }} \x1b[2J :smile:")
    printed = cli(*extract, "--out", "run")[1] + cli("trace", "run", "notes.txt")[1]
    assert "\x1b" not in printed
    assert printed.count("[bold]{{ 7*7 }} \\x1b[2J :smile:") >= 3


def test_trace_shows_every_agent_and_what_was_dropped(cli, extract, server):
    def script(call, sample):
        return entities(("Oslo", "LOC")) if sample == 4 else knowing(KNOWN)(call, sample)

    server.script = script
    cli(*extract, "--method", "cmas", "--out", "run")
    status, printed = cli("trace", "run", "notes.txt", "--sentence", "2")
    assert status == 0
    for part in (
        "Example 1 (",
        "Features: sailed",
        "Helpfulness: 4",
        "Dropped 'Oslo'",
        "Cork: LOC 4",
        "Tokens",
    ):
        assert part in printed
    assert "Its ids begin notes.txt" in cli("trace", "run", "7")[1]


def test_eval_scores_each_method_in_its_own_folder(cli, server, benchmark_data):
    server.script = knowing({"T cells": "cell type", "NF-kappa B": "protein"})
    backend = "--base-url", server.url, "--model", "scripted"
    status, printed = cli("eval", "--dataset", "genia", "--method", "vanilla,cmas", "--out", "run", *backend)
    assert status == 0
    assert "a sample of 20 of the 1,854 test sentences" in printed
    scores = [json.loads(Path("run", m, "run.json").read_text())["scores"] for m in ("vanilla", "cmas")]
    assert scores[0] == scores[1]
    assert scores[0]["span"]["correct"] > 0
    assert f"{scores[0]['surface']['f1']:.1f}" in printed


@pytest.mark.parametrize(
    ("name", "command"),
    [("mine.jsonl", "cache export mine.jsonl"), ("mine.html", "view run --export mine.html")],
)
def test_an_export_replaces_an_earlier_one_and_no_other_file(cli, extract, name, command):
    cli(*extract, "--method", "vanilla", "--out", "run")
    assert [cli(*command.split())[0] for _ in range(2)] == [0, 0]
    Path(name).write_text("mine")
    assert (cli(*command.split())[0], Path(name).read_text()) == (2, "mine")


def test_a_users_file_with_the_name_of_a_runs_is_not_replaced(cli, extract):
    Path("traces.jsonl").write_text("mine")
    status, printed = cli(*extract, "--method", "vanilla", "--out", ".")
    assert (status, "holds traces.jsonl" in printed, Path("traces.jsonl").read_text()) == (2, True, "mine")


def test_a_run_is_scored_without_its_traces_and_damaged_ones_are_named(cli, extract):
    cli(*extract, "--method", "vanilla", "--out", "run")
    Path("run/traces.jsonl").write_text("{\n")
    assert "line 1 is not a trace" in cli("score", "run", "run/entities.jsonl")[1]
    Path("run/traces.jsonl").unlink()
    assert cli("score", "run", "run/entities.jsonl")[0] == 0


def test_a_long_document_has_all_its_entities_and_the_identity_of_a_short_one(cli, extract):
    text = "Orla rang Tavish in Cork é. " * 1200
    Path("notes.txt").write_text(text, encoding="utf-8")
    assert cli(*extract, "--method", "vanilla", "--out", "run")[0] == 0
    record = json.loads(Path("run/entities.jsonl").read_bytes())
    assert (record["text"], [e["text"] for e in record["entities"]]) == (text, list(KNOWN) * 1200)
    identity = hashlib.sha256(json.dumps(["notes.txt", text, None]).encode()).hexdigest()
    assert json.loads(Path("run/run.json").read_text())["input"]["sha256"] == identity


@pytest.fixture
def evaluate(extract):
    """The arguments that score a labelled file through the scripted server."""
    gold = {"text": "Orla left.", "entities": [{"start": 0, "end": 4, "label": "PER"}]}
    Path("gold.jsonl").write_text(json.dumps(gold))
    return ["eval", "--dataset", "gold.jsonl", *extract[-4:], "--out", "run"]


def test_a_sweep_that_cannot_finish_is_refused_before_it_pays(cli, evaluate, server):
    status, printed = cli(*evaluate, "--method", "vanilla,owner", "--set", "detector=none")
    assert (status, "needs a detector" in printed, server.calls) == (2, True, [])


def test_no_page_report_or_export_gives_away_or_replaces_what_is_the_users(cli, evaluate):
    assert cli(*evaluate, "--method", "vanilla")[0] == 0
    assert cli("view", "run", "--export", "page.html")[0] == 0
    assert str(Path.cwd()) not in Path("page.html").read_text(encoding="utf-8")
    Path("errors.png").write_text("mine")
    assert (cli("score", "run", "gold.jsonl", "--out", ".")[0], Path("errors.png").read_text()) == (2, "mine")
    assert "a second file named" in cli("export", "run", "--to", "label-studio", "--out", "t.xml")[1]


def test_a_discovery_with_labels_in_short_form_is_still_exported(cli, extract):
    assert cli("discover", "notes.txt", "--method", "uniner-open", *extract[-4:], "--out", "run")[0] == 0
    Path("run/labels.yaml").write_text("labels: [ORG, LOC]")
    assert cli("view", "run", "--export", "page.html")[0] == 0
    assert "cannot be edited here" in Path("page.html").read_text(encoding="utf-8")
