import json
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from onoma.viewer.server import listen
from onoma_core.documents import Span
from onoma_core.formats.labels_file import load_labels
from onoma_core.formats.records import json_line
from onoma_core.runs.reviews import reviewed_documents
from onoma_core.runs.traces import TraceIndex
from tests.scripted_server import entities
from tests.viewer_runs import marked, mentions, trace_of, write_run

DOCUMENT = marked("1", "Orla left Oslo.", ("Orla", "PER", 0.6))
ADD = {"action": "add", "document": 0, "sentence": [0, 15], "put": [10, 14, "LOC"]}


def client(address):
    """Has loaded the run, as the page does first."""
    http = httpx.Client(base_url=address, trust_env=False, timeout=60)
    http.params = {"version": http.get("api/run").json()["version"]}
    return http


def test_only_the_page_itself_is_answered(serve):
    http = client(serve(run := write_run("run", [DOCUMENT])))
    for headers in (
        {"Host": "other.test"},
        {"Host": "localhost.other.test"},
        {"Origin": "http://other.test"},
    ):
        assert http.get("api/run", headers=headers).status_code == 403
        assert http.post("api/review", json=ADD, headers=headers).status_code == 403
    assert http.post("api/review", json=ADD, headers={"Origin": "null"}).status_code == 403
    assert http.post("api/review", content=json.dumps(ADD)).status_code == 403
    assert not (run / "reviews.jsonl").exists()
    assert "script-src 'self'" in http.get("").headers["Content-Security-Policy"]
    Path("private.txt").write_text("private")
    for path in ("run.json", "%2e%2e/server.py", "%2e%2e/private.txt", f"%2f{Path('private.txt').resolve()}"):
        assert http.get(path).status_code == 404
    with listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize("name", ["run.json", "entities.jsonl", "traces.jsonl", "reviews.jsonl"])
def test_a_link_out_of_the_folder_is_refused(cli, name):
    write_run("run", [DOCUMENT]), write_run("private", [DOCUMENT])
    Path("run", name).unlink(missing_ok=True)
    Path("run", name).symlink_to(Path("private", name).resolve())
    status, printed = cli("view", "run", "--export", "page.html")
    assert (status, "leads out of the run folder" in printed) == (2, True)


def test_bad_edits_are_refused_and_leave_no_line(serve):
    http = client(serve(run := write_run("run", [DOCUMENT])))
    changes = {"document": -1}, {"sentence": [0, 99]}, {"put": [4, 4, "LOC"]}, {"put": [0, 4, "ship"]}
    for change in (*changes, {"remove": [0, 4, "LOC"]}, {"action": "shred"}):
        assert http.post("api/review", json=ADD | change).status_code == 400
    assert "nothing to undo" in http.post("api/undo", json={}).json()["error"]
    assert not (run / "reviews.jsonl").exists()


def test_a_page_of_an_earlier_run_cannot_edit_the_new_one(serve):
    address = serve(run := write_run("run", [DOCUMENT]))
    earlier = client(address)
    earlier.post("api/review", json=ADD).raise_for_status()
    write_run("run", [marked("1", "Tavish left Bonn for good.")])
    assert client(address).get("api/run").json()["review"] == {"documents": [], "set_aside": 1}
    assert "Reload" in earlier.post("api/review", json=ADD).json()["error"]
    assert mentions(next(reviewed_documents(run))) == []


def test_a_decision_survives_a_killed_viewer():
    command = [sys.executable, "-m", "onoma", "view", write_run("run", [DOCUMENT]), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as viewer:
        try:
            address = next(word for word in viewer.stdout.readline().split() if word.startswith("http"))
            client(address).post("api/review", json=ADD).raise_for_status()
        finally:
            viewer.kill()
    assert mentions(next(reviewed_documents(Path("run")))) == [("Orla", "PER"), ("Oslo", "LOC")]


def test_an_unfinished_run_shows_its_whole_lines(serve):
    run = write_run("run", [DOCUMENT], finished=False)
    (run / "entities.partial.jsonl").write_bytes((run / "entities.jsonl").read_bytes() + b'{"id": "2", "te')
    (run / "entities.jsonl").unlink()
    shown = client(serve(run)).get("api/run").json()
    assert shown["packed"]["ids"] == ["1"]
    assert not shown["about"]["finished"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "not a run folder"),
        (["run", "--compare", "other"], "No text of other is in run"),
        (["run", "--gold", "plain.jsonl"], "no entities marked"),
        (["run", "--export", "run/entities.jsonl"], "Give the name of a page"),
        (["broken"], "line 1 is not valid JSON"),
    ],
)
def test_bad_input_names_the_problem(cli, arguments, message):
    write_run("run", [DOCUMENT]), write_run("other", [marked("1", "Something else.")])
    (write_run("broken", []) / "entities.jsonl").write_text("{\n")
    Path("plain.jsonl").write_text(json_line({"text": DOCUMENT.text}))
    status, printed = cli("view", *arguments)
    assert (status, message in printed) == (2, True)


@pytest.mark.parametrize(
    "step",
    [
        {"voters": 5, "votes": [{"start": 10, "end": 14, "labels": {"LOC": 2}}]},
        {"candidates": [{"text": "Oslo", "label": "LOC", "score": 0.4, "kept": False, "start": 0.9}]},
        {"candidates": [{"text": "Oslo", "label": "LOC", "score": 0.4, "kept": False, "span": [10, 14]}]},
    ],
)
def test_near_misses_come_from_votes_and_from_candidates(step):
    index = TraceIndex(write_run("run", [DOCUMENT], [trace_of(DOCUMENT, step)]))
    (missed,) = index.of("1", DOCUMENT.text, Span(0, 15))[0]["near_misses"]
    assert (missed.start, missed.end, missed.label, index.doubts[0].missed) == (10, 14, "LOC", 0.4)


def test_gold_is_matched_as_score_matches_it(serve):
    unknown = marked("2", "Tavish stayed.", status="failed")
    respaced = marked("x", "Orla  left Oslo .", ("Orla", "per"), ("Oslo", "loc"))
    run = write_run("run", [DOCUMENT, marked("2", unknown.text, ("Tavish", "PER"))])
    gold = client(serve(run, gold=write_run("gold", [respaced, unknown]) / "entities.jsonl")).get("api/gold")
    first, second = gold.json()["documents"]
    assert (first["errors"], second) == ([{"start": 10, "end": 14, "label": "LOC", "type": "Omitted"}], None)
    assert gold.json()["scores"]["score"]["precision"] == 100


def test_saved_types_outlast_resuming_and_overwriting(cli, server, serve):
    server.script = lambda call, sample: entities(("Orla", "person"), ("Oslo", "city"))
    Path("in.txt").write_text(DOCUMENT.text)
    backend = "--base-url", server.url, "--model", "scripted"
    discover = "discover", "in.txt", "--method", "uniner-open", "--out", "run", *backend
    assert cli(*discover)[0] == 0
    discovered = Path("run/labels.yaml").read_bytes()
    http = client(serve("run"))
    stored = http.get("api/types").json()
    city = next(found for found in stored["types"] if found["name"] == "city")
    assert "read the same" in http.post("api/types", json=stored | {"types": [city, city]}).json()["error"]
    edits = stored | {"types": [city | {"name": "town"}]}
    http.post("api/types", json=edits).raise_for_status()
    assert "has changed" in http.post("api/types", json=edits).json()["error"]
    for more in ([], ["--overwrite"]):
        assert cli(*discover, *more)[0] == 0
        assert load_labels("run/labels.yaml").names == ("town",)
        assert Path("run/labels.discovered.yaml").read_bytes() == discovered


def test_saving_types_keeps_a_word_list_without_reading_it(serve):
    run = write_run("run", [DOCUMENT], types=1)
    Path("names.txt").write_text("Tavish\n")
    (run / "labels.yaml").write_text("labels:\n- name: PER\n  words: ../names.txt\n")
    http = client(serve(run))
    stored = http.get("api/types")
    assert "Tavish" not in stored.text
    edits = stored.json() | {"types": [stored.json()["types"][0] | {"name": "person"}]}
    http.post("api/types", json=edits).raise_for_status()
    assert "../names.txt" in (run / "labels.yaml").read_text()
    assert [(label.name, label.words) for label in load_labels(run / "labels.yaml")] == [
        ("person", ("Tavish",))
    ]
