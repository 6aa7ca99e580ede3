import gc
import threading
from pathlib import Path

import pytest

import onoma
from graphs.resident import ResidentMethod
from onoma.options import open_session
from onoma.sources import as_source
from onoma_core.formats.labels_file import load_labels
from onoma_core.settings import make_settings
from tests.scripted_server import Failure, knowing

TEXTS = [f"Orla sent letter {n}." for n in range(6)]


@pytest.fixture
def resident(server, remote):
    server.script = knowing({"Orla": "PER"})
    return lambda: ResidentMethod(
        "cascade", load_labels("PER"), make_settings(detector="none"), open_session(remote)
    )


def test_fitted_once_it_gives_a_runs_documents_and_no_folder(resident, remote):
    method = resident()
    method.fit(as_source(TEXTS)).result()
    calls = [method.find(as_source({"id": str(n), "text": text})) for n, text in enumerate(TEXTS, 1)]
    documents = [document for call in calls for document in call.result()]
    assert (Path("onoma-runs").exists(), method.usage.samples) == (False, 5 * len(TEXTS))
    assert documents == onoma.extract(TEXTS, "PER", settings={"detector": "none"}, **remote).documents


def test_a_failed_text_gets_a_fresh_chance_in_the_next_call(resident, server):
    method, working = resident(), server.script
    server.script = lambda call, sample: Failure(500)
    assert method.find(as_source(TEXTS[0])).result()[0].status == "failed"
    server.script = working
    assert method.find(as_source(TEXTS[0])).result()[0].status == "ok"


def test_its_thread_ends_with_it(resident):
    before = set(threading.enumerate())
    method = resident()
    (thread,) = set(threading.enumerate()) - before
    method.find(as_source(TEXTS[0])).result()
    del method
    gc.collect()
    thread.join(60)
    assert not thread.is_alive()
