"""Signals, full disks, damaged files and second processes: nothing is lost, and no result is wrong."""

import itertools
import json
import signal
import sqlite3
import threading
import time
from pathlib import Path

import diskcache
import pytest

from onoma import Document
from onoma_core.llm.cache import Cache
from onoma_core.runs.folder import read_record, read_traces
from onoma_core.runs.writer import RunWriter
from tests import interruptions
from tests.scripted_server import entities, knowing

SENTENCES, CONCURRENCY = 12, 2
TEXTS = [f"Orla sent letter {n} to Cork." for n in range(SENTENCES)]
OFFER = "onoma_core.llm.cache.Cache.offer"
STAGES = {
    "reading": ("onoma_core.corpus.sentence_spans", 3),
    "opening": ("pathlib.Path.replace", 1),
    "fitting": (OFFER, 3),
    "asking": (OFFER, 9),
    "writing": ("onoma_core.runs.writer.RunWriter.add_document", 5),
    "finishing": ("pathlib.Path.replace", 3),
    "last rename": ("pathlib.Path.replace", 6),
}


def write_input(texts):
    Path("in.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))


@pytest.fixture
def extract(server):
    server.script = knowing({"Orla": "PER", "Cork": "LOC"})
    write_input(TEXTS)
    options = f"--labels PER,LOC --pool 4 --set detector=none --concurrency {CONCURRENCY} --out run"
    return ["extract", "in.jsonl", "--base-url", server.url, "--model", "scripted", *options.split()]


def found(run="run"):
    records = map(json.loads, Path(run, "entities.jsonl").read_text().splitlines())
    return [(record["text"], [entity["text"] for entity in record["entities"]]) for record in records]


RIGHT = [(text, ["Orla", "Cork"]) for text in TEXTS]


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
@pytest.mark.parametrize("stage", STAGES)
def test_a_signal_at_any_stage_costs_only_the_requests_in_flight(cli, extract, server, stage, signal_number):
    process = interruptions.start(extract, STAGES[stage], signal_number)
    assert interruptions.exit_status(process) == (130 if signal_number == signal.SIGINT else -9)
    assert not Path("run/entities.jsonl").exists() or found() == RIGHT
    assert cli(*extract)[0] == 0
    assert found() == RIGHT
    assert len(server.calls) <= SENTENCES + CONCURRENCY


@pytest.mark.parametrize("stage", [STAGES["asking"], *(("pathlib.Path.replace", n) for n in (1, 3, 5))])
def test_a_kill_while_a_run_is_replaced_mixes_no_two_runs(cli, extract, stage):
    cli(*extract)
    replacing = [*extract, "--labels", "PER", "--overwrite"]
    assert interruptions.exit_status(interruptions.start(replacing, stage, signal.SIGKILL)) == -9
    if Path("run/entities.jsonl").exists():
        assert (found(), len(read_record(Path("run"))["labels"])) == (RIGHT, 2)
    assert cli(*replacing)[0] == 0
    assert found() == [(text, ["Orla"]) for text in TEXTS]


@pytest.mark.parametrize("change", ["input", "labels", "model"])
def test_an_interrupted_run_leaves_nothing_in_one_that_differs(cli, extract, server, change):
    interruptions.exit_status(interruptions.start(extract, STAGES["writing"], signal.SIGKILL))
    server.script = knowing({"letter": "PER"})
    texts = [text.replace("sent", "took") for text in TEXTS] if change == "input" else TEXTS
    write_input(texts)
    changed = {"input": [], "labels": ["--labels", "PER"], "model": ["--model", "other"]}[change]
    assert cli(*extract, *changed)[0] == 0
    assert found() == [(text, ["letter"]) for text in texts]


@pytest.mark.parametrize(
    ("changed", "differs"),
    [([], "input"), (["--labels", "PER"], "labels"), (["--model", "other"], "backend")],
)
def test_a_finished_run_is_kept_from_one_that_differs(cli, extract, changed, differs):
    cli(*extract)
    write_input(TEXTS if changed else TEXTS[1:])
    status, printed = cli(*extract, *changed)
    assert (status, found()) == (2, RIGHT)
    assert f"differs in its {differs}" in printed


def test_an_input_that_changes_during_the_run_gives_no_results(cli, extract, server):
    server.script = lambda call, sample: (len(server.calls) == 1 and write_input(TEXTS[1:])) or entities()
    status, printed = cli(*extract, "--concurrency", "1")
    assert (status, Path("run/entities.jsonl").exists()) == (2, False)
    assert "The input changed during the run" in printed


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("file", ["fitted.partial.json", "run.partial.json"])
def test_a_full_disk_keeps_the_earlier_results_and_every_answer(cli, extract, server, file):
    cli(*extract)
    Path("run", file).symlink_to("/dev/full")
    replacing = [*extract, "--labels", "PER", "--overwrite"]
    status, printed = cli(*replacing)
    assert (status, found()) == (2, RIGHT)
    assert "The disk that holds run is full" in printed
    Path("run", file).unlink()
    assert cli(*replacing, "--offline")[0] == 0


def test_a_full_cache_stops_the_spending_at_once(cli, extract, server):
    def allow_pages(count):
        with Cache(), sqlite3.connect("cache/cache.db") as database:
            database.execute("REPLACE INTO Settings VALUES ('sqlite_max_page_count', ?)", [count])

    answer = server.script
    server.script = lambda call, sample: answer(call, sample) + " " * 3000
    allow_pages(30)
    status, printed = cli(*extract)
    assert (status, Path("run/entities.jsonl").exists()) == (2, False)
    assert "Cannot write to the cache" in printed
    allow_pages(10_000)
    assert cli(*extract)[0] == 0
    assert found() == RIGHT
    assert len(server.calls) <= SENTENCES + CONCURRENCY


def test_the_answers_in_flight_when_the_disk_fills_up_go_into_the_reserve(cli, extract, server, monkeypatch):
    store, writes = diskcache.Cache.set, itertools.count(1)

    def filling(*arguments):
        if next(writes) > 2 and Path("cache/reserve").exists():
            raise sqlite3.OperationalError("database or disk is full")
        return store(*arguments)

    answer = server.script
    server.script = lambda call, sample: time.sleep(0.02 * (len(server.calls) % 2)) or answer(call, sample)
    with monkeypatch.context() as patched:
        patched.setattr(diskcache.Cache, "set", filling)
        status, printed = cli(*extract, "--concurrency", "3")
    assert (status, "disk is full" in printed, len(server.calls) < SENTENCES) == (2, True, True)
    assert cli(*extract)[0] == 0
    assert (found(), len(server.calls)) == (RIGHT, SENTENCES)


@pytest.mark.parametrize(
    "damage", ["substr(value, 1, 20)", "'[{\"text\": 5}]'", "'7'", "CAST(x'ff00' AS TEXT)"]
)
def test_a_damaged_cache_entry_is_asked_for_again(cli, extract, server, damage):
    cli(*extract)
    with sqlite3.connect("cache/cache.db") as database:
        database.execute(f"UPDATE Cache SET value = {damage} WHERE rowid = 1")
    assert cli(*extract)[0] == 0
    assert (found(), len(server.calls)) == (RIGHT, SENTENCES + 1)


@pytest.mark.parametrize("intact", [0, 8192])
def test_a_damaged_cache_file_is_named(cli, extract, intact):
    cli(*extract)
    content = Path("cache/cache.db").read_bytes()
    Path("cache/cache.db").write_bytes(content[:intact].ljust(len(content), b"\xff"))
    status, printed = cli(*extract)
    assert (status, found()) == (2, RIGHT)
    assert "Choose another folder with --cache" in printed


def test_a_half_written_last_line_is_neither_read_nor_kept(cli, extract):
    interruptions.exit_status(interruptions.start(extract, STAGES["writing"], signal.SIGKILL))
    for file in Path("run").glob("*.partial.*"):
        file.write_bytes(file.read_bytes()[:-9])
    assert len(list(read_traces(Path("run")))) == 4
    assert cli(*extract)[0] == 0
    assert found() == RIGHT


@pytest.mark.parametrize(("model", "kept"), [("same", 1), ("other", 0)])
def test_a_writer_that_keeps_documents_keeps_only_whole_ones_of_its_own_run(model, kept):
    with RunWriter(Path("run"), {"model": "same"}) as writer:
        writer.add_document(Document("1", "Orla"))
    with Path("run/entities.partial.jsonl").open("a") as file:
        file.write('{"id": "2", "status": "ok"}')
    with RunWriter(Path("run"), {"model": model}, keep_documents=True) as writer:
        assert writer.statuses.total() == kept
        writer.add_document(Document("2", "Cork"))
        writer.finish({}, {})
    assert found() == [("Orla", []), ("Cork", [])][1 - kept :]


def test_two_processes_on_one_cache_agree_with_each_other_and_with_the_replay(cli, extract, server):
    both = threading.Barrier(2)

    def never_twice_the_same(call, sample):
        if not hasattr(call, "name"):
            # After the first sentence, one process may find the other's answers in the cache.
            call.name = ("Orla", "Cork")[both.wait(60) if call in server.calls[:2] else len(server.calls) % 2]
        return entities((call.name, "PER"))

    server.script = never_twice_the_same
    pair = [interruptions.start([*extract, "--concurrency", "1", "--out", out]) for out in "ab"]
    assert list(map(interruptions.exit_status, pair)) == [0, 0]
    assert cli(*extract, "--offline")[0] == 0
    assert found("a") == found("b") == found()


def test_a_second_process_on_one_run_folder_is_refused_and_harms_nothing(cli, extract, server):
    asked, refused, answer = threading.Event(), threading.Event(), server.script
    server.script = lambda call, sample: asked.set() or (refused.wait(60) and answer(call, sample))
    first = interruptions.start(extract)
    asked.wait(60)
    status, printed = cli(*extract)
    refused.set()
    assert (status, interruptions.exit_status(first), found()) == (2, 0, RIGHT)
    assert "Another run is writing to run" in printed
