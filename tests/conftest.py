from pathlib import Path

import pytest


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
