import json
from pathlib import Path

from playwright.sync_api import expect

import onoma
from onoma.teachers import Teachers
from tests.scripted_server import Failure, knowing

RECORDS = [
    {"id": "a", "text": "🎉 Orla flew to New York Harbour. Tavish broke it."},
    {"id": "b", "text": "زار أحمد Bergen"},
]
KNOWN = {"Orla": "PER", "New York Harbour": "LOC", "New York": "LOC", "أحمد": "LOC", "Bergen": "LOC"}
REVIEWED = [
    [("Orla", "PER"), ("New York", "LOC"), ("New York Harbour", "LOC"), ("Tavish", "PER")],
    [("أحمد", "PER"), ("Bergen", "LOC")],
]


def test_a_review_outlasts_resuming_and_reaches_the_export_and_the_student(page, serve, server, remote):
    def extract():
        onoma.extract(RECORDS, "PER,LOC", method="vanilla", nested=True, out="run", **remote)

    server.script = lambda call, n: Failure(400) if "broke" in call.text else knowing(KNOWN)(call, n)
    extract()
    page.goto(serve("run") + "#review")
    expect(page.locator(".card .sentence")).to_have_text("Tavish broke it.")
    for key in ("n", "1", "Enter", "j", "1", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".progress")).to_have_text("2 of 3 settled")
    for later_answers in (None, knowing(KNOWN | {"broke": "LOC"})):
        if later_answers:
            server.script = later_answers
            extract()
        assert onoma.export("run", out="out.jsonl", overwrite=True).ok
        records = map(json.loads, Path("out.jsonl").read_text(encoding="utf-8").splitlines())
        assert [[(e["text"], e["label"]) for e in record["entities"]] for record in records] == REVIEWED
        lessons, (teacher,) = Teachers().read("run")
        assert [[(e.text, e.label) for e in lesson.entities] for lesson in lessons] == REVIEWED
        assert (teacher.reviewed, [lesson.disputed for lesson in lessons]) == (2, [(), ()])
