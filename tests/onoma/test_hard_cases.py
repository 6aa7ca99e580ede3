import json
from pathlib import Path

import pytest

import onoma
from onoma_core.formats.inputs import read_documents
from onoma_core.formats.records import json_line
from tests.scripted_server import entities

FILE = Path(__file__).parents[3] / "shared" / "cases" / "extraction.jsonl"
CASES = [json.loads(line) for line in FILE.read_text().split("\n") if line] if FILE.exists() else []


@pytest.mark.parametrize(
    "case", [pytest.param(c, id=c["id"]) for c in CASES if c["applies_to"] not in ("conll-reader", "tagger")]
)
def test_case_from_file_to_run_folder_and_in_replay(case, server, remote):
    gold = [(entity["text"], entity["label"]) for entity in case["expected"]]
    server.script = lambda call, sample: case["model_answer"]
    settings = {"nested": case["applies_to"] == "extract-nested"}
    if case["applies_to"] == "splitting":
        server.script = lambda call, sample: entities(*(pair for pair in gold if pair[0] in call.text))
        settings["max_chars"] = 50
    Path("in.jsonl").write_text(json_line({"text": case["text"]}), encoding="utf-8")

    for out, offline in (("run", False), ("replay", True)):
        options = remote | {"out": out, "offline": offline, "settings": settings}
        onoma.extract(Path("in.jsonl"), case["labels"], method="vanilla", **options)
        (document,) = read_documents([Path(out, "entities.jsonl")], gold=True)
        assert document.status in case["status"]
        assert [(e.start, e.end, e.text, e.label) for e in document.entities] == [
            (e["start"], e["end"], e["text"], e["label"]) for e in case["expected"]
        ]
