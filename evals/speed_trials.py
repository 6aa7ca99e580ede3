"""Times whole processes, each with an empty cache unless it is told otherwise."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp

from evals.speed_server import NAMES, DelayedServer, sentences

ONOMA = (sys.executable, "-m", "onoma")
LABELS = ",".join(NAMES)
_TIMED_CALL = """
import json, pathlib, sys, time
import aiohttp
from onoma import extract
started = time.perf_counter()
found = extract(pathlib.Path(sys.argv[1]), sys.argv[2], **json.loads(sys.argv[3]))
print(time.perf_counter() - started, sum(len(document.entities) for document in found))
"""


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    cpu_seconds: float
    megabytes: float
    printed: str


def measure(*command: object) -> Timing:
    """From the start of the process to its exit. The memory is its peak resident size, as Linux counts it."""
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors)
        _, process.returncode, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise RuntimeError(f"{command} failed:\n{output.read()[-1000:]}{errors.read()[-2000:]}")
        return Timing(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, output.read())


def print_row(*cells: object) -> None:
    forms = {int: ",", float: ".2f"}
    print("|", " | ".join(format(cell, forms.get(type(cell), "")) for cell in cells), "|", flush=True)


def print_header(title: str, columns: Sequence[str]) -> None:
    print(f"\n## {title}\n")
    print_row(*columns)
    print("|" + "---|" * len(columns))


@dataclass(frozen=True)
class Bench:
    """A server, and a folder for inputs and runs."""

    server: DelayedServer
    folder: Path

    def records(self, count: int) -> Path:
        """A JSONL file with a sentence a record."""
        file = self.folder / f"{count}.jsonl"
        with file.open("w") as lines:
            lines.writelines(json.dumps({"text": text}) + "\n" for text in sentences(count))
        return file

    def document(self, count: int) -> Path:
        """A text file with five sentences a paragraph."""
        file = self.folder / f"{count}.txt"
        with file.open("w") as paragraphs:
            paragraphs.writelines(
                text + (" " if n % 5 else "\n\n") for n, text in enumerate(sentences(count), 1)
            )
        return file

    def fresh(self) -> Path:
        return Path(mkdtemp(dir=self.folder))

    def extract(self, file: Path, place: Path, *options: object) -> Timing:
        """`onoma extract --method vanilla`, with its cache and its run folder in `place`."""
        backend = "--base-url", self.server.url, "--model", "scripted", "--cache", place / "cache"
        arguments = "--labels", LABELS, "--method", "vanilla", "--out", place / "run"
        return measure(*ONOMA, "extract", file, *arguments, *backend, *options)

    def extract_in_python(
        self, file: Path, place: Path, concurrency: int | None = None, **settings: object
    ) -> Timing:
        """The twin of speed_langextract.py, which prints the same two figures."""
        options: dict[str, object] = {"settings": settings}
        options |= {"base_url": self.server.url, "model": "scripted", "concurrency": concurrency}
        options |= {"method": "vanilla", "cache": str(place / "cache"), "out": str(place / "run")}
        return measure(sys.executable, "-c", _TIMED_CALL, file, LABELS, json.dumps(options))
