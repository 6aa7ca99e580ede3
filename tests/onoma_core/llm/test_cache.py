import pickle
import sqlite3
from dataclasses import asdict
from pathlib import Path

import pytest

from onoma import InputError
from onoma_core.llm.cache import Cache, digest
from onoma_core.llm.cache_transfer import export_cache, import_cache
from onoma_core.llm.config import choose_backend
from onoma_core.llm.gateway import request_key
from onoma_core.llm.requests import Answer, Message, Request
from onoma_core.llm.tables import Column, Table

KEY = f"llm:{digest('a')}:0"


def entry(text, finish="stop"):
    return [asdict(Answer(text, finish))]


class Planted:
    def __reduce__(self):
        return Path("unpickled").touch, ()


def test_keys_stay_as_released():
    request = Request((Message("user", "Hi"),), Table("t", (Column("c", ("x",)),), 3), 5, 0.7)
    assert (
        request_key(choose_backend(), request)
        == "ddd4c86fb53534039a24130652eac373b0a592f8d133005a5dcbe21c92308c4b"
    )


@pytest.mark.parametrize(("mode", "value"), [(4, pickle.dumps(Planted())), (1, '[{"text": "cut of')])
def test_a_pickled_or_damaged_row_counts_as_missing(mode, value):
    with Cache() as cache:
        cache.put([(KEY, entry("a"))])
        with sqlite3.connect(cache.folder / "cache.db") as database:
            database.execute("UPDATE Cache SET mode = ?, value = ?", (mode, value))
        assert cache.get(KEY) is None
    assert not Path("unpickled").exists()


def test_the_cache_is_private_and_never_evicts():
    with Cache() as cache:
        cache._store.reset("size_limit", 1)
        cache.put((f"embedding:{number}", "x" * 40_000) for number in range(30))
        assert len(list(cache)) == 30
        assert cache.folder.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize(("held", "kept"), [(entry("paid"), "paid"), (entry("HTTP 500", "error"), "new")])
def test_an_import_replaces_a_failure_but_no_answer(held, kept):
    with Cache(Path("a")) as source, Cache(Path("b")) as target:
        source.put([(KEY, entry("new"))])
        target.put([(KEY, held)])
        export_cache(source, Path("calls.jsonl"))
        import_cache(target, Path("calls.jsonl"))
        assert target.get(KEY) == entry(kept)


def test_a_cut_off_file_imports_nothing():
    file = Path("calls.jsonl")
    with Cache(Path("a")) as source, Cache(Path("b")) as target:
        source.put([(KEY, entry("a")), (KEY[:-1] + "1", entry("b"))])
        export_cache(source, file)
        file.write_text(file.read_text()[:-20])
        with pytest.raises(InputError, match="line 2"):
            import_cache(target, file)
        assert not list(target)
