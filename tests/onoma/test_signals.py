"""Ctrl-C and kill -9 in each command after `extract`: the same command again gives what a calm run does."""

import signal
from pathlib import Path

import pytest

from onoma_core.formats.records import json_line, to_record
from tests import interruptions
from tests.scripted_server import knowing
from tests.tiny_student import CORPUS, write_tiny_student

OFFER, REPLACE = "onoma_core.llm.cache.Cache.offer", "pathlib.Path.replace"
ADD_DOCUMENT = "onoma_core.runs.writer.RunWriter.add_document"
ASKING = "--base-url {url} --model scripted --concurrency 1 --cache {out}/cache"
DISCOVER = f"discover few.jsonl --method uniner-open {ASKING} --out {{out}}/result"
EVAL = f"eval --dataset few.jsonl --method vanilla,chatie {ASKING} --out {{out}}"
DISTILL = "distill gold.jsonl --base {bert} --epochs 1 --out {out}"
TAG = "tag {student} gold.jsonl --out {out}"

# The command, the call before which the signal comes, and the file that must come out the same.
STAGES = {
    "discover, asking": (DISCOVER, (OFFER, 3), "result/labels.yaml"),
    "discover, finishing": (DISCOVER, (REPLACE, 4), "result/labels.yaml"),
    "eval, second method": (EVAL, (ADD_DOCUMENT, 8), "chatie/entities.jsonl"),
    "distill, training": (DISTILL, ("onoma_core.tagger.training._loss", 3), "model.safetensors"),
    "distill, moving in": (DISTILL, (REPLACE, 3), "model.safetensors"),
    "tag, writing": (TAG, (ADD_DOCUMENT, 50), "entities.jsonl"),
    "tag, finishing": (TAG, (REPLACE, 4), "entities.jsonl"),
    "export": ("export gold.jsonl --out {out}/gold.conll", (REPLACE, 1), "gold.conll"),
}


@pytest.fixture(scope="module")
def student(tmp_path_factory, tiny_bert):
    return write_tiny_student(tmp_path_factory.mktemp("student"), tiny_bert)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
@pytest.mark.parametrize("stage", STAGES)
def test_the_same_command_recovers(cli, server, tiny_bert, student, stage, signal_number):
    def script(call, sample):
        return (
            '{"types": ["PER"]}' if "which" in call.prompt.lower() else knowing({"orla": "PER"})(call, sample)
        )

    server.script = script
    lines = [json_line(to_record(document)) for document in CORPUS]
    Path("gold.jsonl").write_text("".join(lines))
    Path("few.jsonl").write_text("".join(lines[:6]))
    command, moment, result = STAGES[stage]

    def into(out):
        return command.format(out=out, url=server.url, bert=tiny_bert, student=student).split()

    assert cli(*into("calm"))[0] == 0
    calm_calls = len(server.calls)
    process = interruptions.start(into("cut"), moment, signal_number)
    assert interruptions.exit_status(process) == (130 if signal_number == signal.SIGINT else -9)
    assert cli(*into("cut"))[0] == 0
    assert Path("cut", result).read_bytes() == Path("calm", result).read_bytes()
    assert len(server.calls) <= 2 * calm_calls + 1


@pytest.mark.parametrize("verb", ["export", "import"])
def test_a_killed_transfer_of_the_cache_leaves_no_half(cli, server, verb):
    Path("in.txt").write_text("Orla left. Tavish stayed. It rained.")
    cli(
        "extract",
        "in.txt",
        "--labels",
        "PER",
        "--method",
        "vanilla",
        "--base-url",
        server.url,
        "--model",
        "m",
    )
    cli("cache", "export", "calls.jsonl")
    whole = Path("calls.jsonl").read_text()
    cache = ["--cache", "other"] if verb == "import" else []
    moment = "onoma_core.llm.cache.Cache.get", 2
    process = interruptions.start(["cache", verb, "calls.jsonl", *cache], moment, signal.SIGKILL)
    assert (interruptions.exit_status(process), Path("calls.jsonl").read_text()) == (-9, whole)
    assert "Added 3 entries" in cli("cache", "import", "calls.jsonl", "--cache", "other")[1]
