import asyncio
from datetime import date
from pathlib import Path

import pytest
from filelock import FileLock

import onoma
from evals import evaluation
from tests.scripted_server import knowing


@pytest.fixture
def options(server, remote):
    server.script = knowing({"Orla": "PER", "Tartu": "LOC", "University of Tartu": "ORG"})
    return remote | {"method": "vanilla"}


def test_records_keep_their_order_ids_and_other_fields(options):
    records = [{"id": "a", "text": "Rain fell. Then Orla left.", "year": 1990}, {"text": " "}, "Orla!"]
    result = onoma.extract(records, ["PER"], **options)
    assert [(document.id, len(document.entities)) for document in result] == [("a", 1), ("2", 0), ("3", 1)]
    assert result[0].entities == (onoma.Entity(16, 20, "Orla", "PER"),)
    assert result[0].meta == {"year": 1990}


@pytest.mark.parametrize(("nested", "labels"), [(None, ["ORG"]), (True, ["ORG", "LOC"])])
def test_entities_are_flat_unless_asked(options, nested, labels):
    (document,) = onoma.extract("At the University of Tartu.", "ORG,LOC", nested=nested, **options)
    assert [entity.label for entity in document.entities] == labels


def test_descriptions_and_examples_reach_the_prompt(options, server):
    onoma.extract("Orla left.", [onoma.Label("PER", "a crew member", ("Ines",))], **options)
    assert "person: a crew member (for example: Ines)" in server.calls[0].prompt


def test_both_forms_work_inside_a_running_loop(options):
    async def both():
        return await onoma.aextract("Orla left.", "PER", **options), onoma.extract(
            "Orla came.", "PER", **options
        )

    assert [len(result[0].entities) for result in asyncio.run(both())] == [1, 1]


def test_a_file_name_is_neither_read_nor_taken_for_text(options):
    Path("notes.txt").write_text("Orla left.")
    with pytest.raises(onoma.InputError, match=r"Pass Path\('notes.txt'\)"):
        onoma.extract("notes.txt", "PER", **options)
    assert onoma.extract(Path("notes.txt"), "PER", **options)[0].text == "Orla left."


def test_a_folder_in_use_is_refused(options):
    with FileLock("run/.lock"), pytest.raises(onoma.InputError, match="Another run"):
        onoma.extract("Orla left.", "PER", out="run", **options)


def test_a_langsmith_variable_switches_no_tracing_on(options, server, monkeypatch, request):
    from langsmith.utils import get_env_var, tracing_is_enabled

    # Even if this test fails, later ones must not find tracing on, and send their runs to the real host.
    request.addfinalizer(get_env_var.cache_clear)
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    monkeypatch.setenv("LANGSMITH_ENDPOINT", server.url)
    get_env_var.cache_clear()
    seen = [tracing_is_enabled()]
    onoma.extract(
        "Orla left.", "PER", progress=lambda *_: lambda: seen.append(tracing_is_enabled()), **options
    )
    assert seen == [True, False]


def test_the_paper_protocol_repeats_on_other_sentences(options, benchmark_data):
    assert evaluation.PROTOCOLS["paper"] == evaluation.Protocol(300, 3, {"pool": 500})
    runs = onoma.evaluate("wnut17", protocol="paper", limit=5, out="run", **options)
    assert [run.summary.folder for run in runs] == [Path(f"run/seed-{seed}") for seed in range(3)]
    assert len({(run.summary.folder / "entities.jsonl").read_text() for run in runs}) == 3


def test_the_same_call_twice_at_once_is_paid_for_once(options, server):
    async def twice():
        record = {"text": "Orla left.", "day": date(2020, 1, 2)}
        return await asyncio.gather(*(onoma.aextract(record, "PER", **options) for _ in range(2)))

    first, second = asyncio.run(twice())
    assert (first.documents, len(server.calls)) == (second.documents, 1)
    assert '"day": "2020-01-02"' in (first.summary.folder / "entities.jsonl").read_text()


def test_joined_sentences_take_fewer_requests_and_give_the_same_entities(server, remote):
    server.script = knowing({"Orla": "PER"})
    text = " ".join(f"Orla sent letter {n}." for n in range(10, 20))
    apart = onoma.extract(text, "PER", method="vanilla", **remote)
    joined = onoma.extract(text, "PER", method="vanilla", settings={"join": True, "max_chars": 110}, **remote)
    assert (joined.documents, len(joined[0].entities), len(server.calls)) == (apart.documents, 10, 10 + 2)
