from pathlib import Path

import pytest

from onoma.cli import main
from tests.scripted_server import ScriptedServer
from tests.tiny_bert import write_tiny_bert


@pytest.fixture(scope="session")
def shared() -> Path:
    """The folder beside the checkout that holds data which may not be committed."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the ../shared folder")
    return folder


@pytest.fixture
def benchmark_data(shared: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """Makes the benchmarks load from local files, with no download."""
    monkeypatch.setenv("ONOMA_DATA", str(shared / "data"))
    return shared / "data"


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """No test sees the user's cache, onoma.toml or keys, or waits long between retries."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ONOMA_CACHE", str(tmp_path / "cache"))
    for variable in ("OPENAI_API_KEY", "ONOMA_API_KEY"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr("onoma_core.llm.endpoint.FIRST_WAIT", 0.005)


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory: pytest.TempPathFactory) -> str:
    return write_tiny_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture
def server():
    scripted = ScriptedServer()
    yield scripted
    scripted.stop()


@pytest.fixture
def remote(server):
    """The options that send a run to the scripted server."""
    return {"base_url": server.url, "model": "scripted"}


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process. Returns its exit status and all that it printed."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return stopped.value.code, "".join(capsys.readouterr())

    return run
