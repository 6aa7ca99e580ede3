"""The disk cache of model outputs: JSON text under hashed keys, never evicted and never unpickled."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import diskcache
from platformdirs import user_cache_path

from onoma_core.errors import CacheMissError, InputError, StorageError

# Part of every key. Changing it, or anything else that goes into a key, orphans users' answers.
FORMAT = 1
# diskcache would let SQLite keep 96 MB of a growing file, which the system caches anyway.
_SMALL_BUFFERS = {"sqlite_cache_size": 1024, "sqlite_mmap_size": 0}
# Room for the answers in flight when the disk fills up.
_RESERVE, _RESERVE_BYTES = "reserve", 4 * 2**20


def default_cache_folder() -> Path:
    return Path(os.environ.get("ONOMA_CACHE") or user_cache_path("onoma") / "calls")


def fields_of(record: Any) -> dict[str, Any]:
    """A dataclass's own fields. `asdict` copies them deeply, at ten times the cost."""
    return {name: getattr(record, name) for name in record.__dataclass_fields__}


def digest(*parts: Any) -> str:
    return hashlib.sha256(
        json.dumps([FORMAT, *parts], sort_keys=True, default=fields_of).encode()
    ).hexdigest()


class _TextOnlyDisk(diskcache.Disk):
    """diskcache unpickles any row that is marked as pickled, so a planted row could run code."""

    def store(self, value: str, read: bool, key: Any = None) -> tuple[int, int, None, str]:
        return len(value), diskcache.core.MODE_RAW, None, value

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> str | None:
        return value if mode == diskcache.core.MODE_RAW and isinstance(value, str) else None

    def get(self, key: Any, raw: bool) -> str | None:
        return key if raw and isinstance(key, str) else None


def _is_held(held: Any, value: Any) -> bool:
    return held is not None


class Cache:
    """Keys are `kind:digest`. `on_use` hears of each one that is found or offered."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = (folder or default_cache_folder()).expanduser()
        self.on_use: Callable[[str], object] = lambda key: None
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._store = diskcache.Cache(
                str(self.folder), disk=_TextOnlyDisk, eviction_policy="none", **_SMALL_BUFFERS
            )
        except (OSError, sqlite3.DatabaseError) as error:
            raise InputError(
                f"Cannot open the cache in {self.folder}: {error}. Choose another folder with --cache."
            ) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._store.close()

    def keep_reserve(self) -> None:
        """Sets space aside, which the first write that fails gives up."""
        if not (reserve := self.folder / _RESERVE).exists():
            with self._explained():
                try:
                    reserve.write_bytes(os.urandom(_RESERVE_BYTES))  # Zeros may take no space.
                except OSError:
                    reserve.unlink(missing_ok=True)
                    raise

    def get(self, key: str) -> Any:
        """The stored value, or None. A damaged entry counts as missing."""
        value = self._read(key)
        if value is not None:
            self.on_use(key)
        return value

    def put(self, entries: Iterable[tuple[str, Any]]) -> None:
        """Store all of the entries or none."""
        with self._explained(), self._store.transact():
            for key, value in entries:
                self._store.set(key, json.dumps(value))

    def offer(
        self, entries: Mapping[str, Any], stays: Callable[[Any, Any], bool] = _is_held
    ) -> dict[str, Any]:
        """Store each value unless `stays(held, value)`, and return those that the cache now holds.

        Another process may have got there first. Its results rest on its value, so ours must too.
        """
        standing = self._merge(entries, stays)
        for key in standing:
            self.on_use(key)
        return standing

    def _read(self, key: str) -> Any:
        with self._explained():
            try:
                return json.loads(self._store.get(key) or "null")
            except ValueError:
                return None
            except sqlite3.OperationalError as error:
                if "decode" in str(error):
                    return None
                raise

    def _merge(self, entries: Mapping[str, Any], stays: Callable[[Any, Any], bool]) -> dict[str, Any]:
        try:
            return self._write(entries, stays)
        except StorageError:
            # The run stops, but what has been paid for goes into the reserve's space.
            (self.folder / _RESERVE).unlink(missing_ok=True)
            self._write(entries, stays)
            raise

    def _write(self, entries: Mapping[str, Any], stays: Callable[[Any, Any], bool]) -> dict[str, Any]:
        with self._explained(), self._store.transact():
            held = {key: value for key in entries if stays(value := self._read(key), entries[key])}
            for key in entries.keys() - held.keys():
                self._store.set(key, json.dumps(entries[key]))
        return {**entries, **held}

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, diskcache.Timeout, OSError) as error:
            # diskcache hides the cause behind a failed rollback, or a Timeout with no text.
            raise StorageError(
                f"Cannot write to the cache in {self.folder}: {error.__context__ or error}. "
                "If its disk is full, make room. Then run the same command again: earlier answers are kept."
            ) from error
        except sqlite3.DatabaseError as error:
            raise StorageError(
                f"The cache in {self.folder} is damaged: {error}. Choose another folder with --cache."
            ) from error

    def miss(self, wanted: str) -> CacheMissError:
        return CacheMissError(
            f"Offline, and the cache in {self.folder} has no {wanted}. Use the same input and options as "
            "the first run, add its calls with `onoma cache import`, or leave out --offline."
        )

    def __iter__(self) -> Iterator[str]:
        with self._explained():
            yield from (key for key in self._store if key)

    @property
    def bytes_on_disk(self) -> int:
        return sum(file.stat().st_size for file in self.folder.glob("cache.db*"))
