import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import onoma
from onoma_core.runs.folder import read_cache_keys

ROOT = Path(__file__).resolve().parents[2]
# With its own process ids too, so that nothing of Ray outlives the test.
NAMESPACE = ["unshare", "-rn", "--pid", "--fork", "--kill-child", "--mount-proc"]
NAMESPACE += ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Where tests/ray_scenario.py has run."""
    if not shutil.which("unshare") or subprocess.run([*NAMESPACE, "true"], capture_output=True).returncode:
        pytest.skip("Ray needs a network namespace with only loopback, and none can be made here")
    folder = tmp_path_factory.mktemp("ray")
    # A short path, as Ray's sockets go there.
    with TemporaryDirectory() as scratch:
        done = subprocess.run(
            [*NAMESPACE, sys.executable, "-m", "tests.ray_scenario"],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(ROOT), "RAY_TMPDIR": scratch},
            capture_output=True,
            text=True,
            timeout=400,
        )
    assert done.returncode == 0, done.stderr[-3000:]
    return folder


@pytest.fixture
def seen(folder):
    return json.loads((folder / "seen.json").read_text())


def results(run):
    return (run / "entities.jsonl").read_bytes()


def test_a_cluster_that_loses_a_node_writes_the_bytes_of_one_process(folder):
    assert results(folder / "ray") == results(folder / "alone")
    assert results(folder / "alone").count(b'"label": "PER"') == 120


def test_tag_writes_the_bytes_of_one_process(folder):
    assert results(folder / "tagged-ray") == results(folder / "tagged-alone")
    assert b'"label"' in results(folder / "tagged-alone")


def test_the_workers_divide_the_concurrency(seen):
    assert (seen["most"]["first"], seen["most"]["second"]) == (2, 2)


def test_only_the_dead_workers_requests_in_flight_are_repeated(seen):
    assert len(seen["asked"]) == 120
    assert 1 <= sum(seen["asked"].values()) - 120 <= 2
    assert seen["usage"]["prompt_tokens"] == seen["usage"]["new_prompt_tokens"] == 120 * 100


def test_the_answers_are_in_the_cache_of_the_machine_that_started_the_run(folder):
    assert results(folder / "replay") == results(folder / "alone")
    assert read_cache_keys(folder / "ray") == read_cache_keys(folder / "alone")


def test_errors_keep_their_advice(seen):
    assert seen["bad key"].startswith("BackendError")
    assert seen["bad key"].endswith("Put a valid one in ONOMA_API_KEY.")
    assert all("InputError: Cannot join the Ray cluster" in message for message in seen["bad address"])


def test_a_spending_limit_is_refused(remote):
    with pytest.raises(onoma.InputError, match="do not work with --ray"):
        # An address that could reach nothing.
        onoma.extract("Orla left.", "PER", ray="no address", max_tokens=1000, **remote)
