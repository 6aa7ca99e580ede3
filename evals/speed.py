"""The speed benchmarks, as Markdown tables. They need Linux, and no chat model or key.

    python -m evals.speed [PART...] [--langextract PYTHON]

PYTHON is that of an environment with `langextract[openai]`. docs/speed.md has the results.
"""

import argparse
import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from evals.speed_commands import time_commands
from evals.speed_server import ENTITIES_PER_SENTENCE, DelayedServer
from evals.speed_trials import ONOMA, Bench, Timing, measure, print_header, print_row

_LATENCY = 0.2
# What Onoma's prompt shows of its format, for LangExtract, which must be given an example.
_EXAMPLE = {
    "text": "On 4 May the old captain, Ines Marlow, sailed the Grey Heron from Valdora to Port Ellery.",
    "entities": [["Ines Marlow", "person"], ["Valdora", "location"], ["Port Ellery", "location"]],
}


def _check(placed: int, sentences: int) -> None:
    if placed != sentences * ENTITIES_PER_SENTENCE:
        raise RuntimeError(f"{placed} entities in {sentences} sentences is not all of them.")


def _checked(bench: Bench, file: Path, sentences: int, place: Path, *options: object) -> Timing:
    run = bench.extract(file, place, *options)
    # In blocks, as this process's memory would show in the peak of the next that it starts.
    with (place / "run/entities.jsonl").open() as results:
        braces = sum(block.count("{") - block.count("\n") for block in iter(lambda: results.read(2**20), ""))
    _check(braces, sentences)
    return run


def against_langextract(bench: Bench, python: str, repeats: int) -> None:
    def ours(file: Path, workers: list[int]) -> Timing:
        return bench.extract_in_python(file, bench.fresh(), *workers)

    def joined(file: Path, workers: list[int]) -> Timing:
        return bench.extract_in_python(file, bench.fresh(), join=True, max_chars=1000)

    def theirs(file: Path, workers: list[int]) -> Timing:
        script = Path(__file__).with_name("speed_langextract.py")
        return measure(python, "-P", script, file, bench.server.url, json.dumps(_EXAMPLE), *workers)

    columns = "Process, s", "Call, s", "CPU, s", "MB", "Requests", "Prompt tokens", "Completion tokens"
    print_header("300 sentences, answers after 200 ms", ["Case", "Tool", *columns])
    records, document = bench.records(300), bench.document(300)
    cases = {"Defaults": (records, []), "100 at once": (records, [100]), "As one text": (document, [])}
    for case, (file, workers) in cases.items():
        tools = {
            "Onoma": ours,
            **({"Onoma, `join`": joined} if file == document else {}),
            "LangExtract": theirs,
        }
        trials: dict[str, list[tuple[Timing, list[int]]]] = {tool: [] for tool in tools}
        for tool, trial in [*tools.items()] * repeats:
            bench.server.reset(_LATENCY)
            trials[tool].append((trial(file, workers), bench.server.counts))
        for tool, runs in trials.items():
            run, counts = sorted(runs)[repeats // 2]
            call, placed = map(float, run.printed.split())
            _check(int(placed), 300)
            print_row(case, tool, run.seconds, call, run.cpu_seconds, round(run.megabytes), *counts)
    commands = []
    for _ in range(repeats):
        bench.server.reset(_LATENCY)
        commands.append(_checked(bench, records, 300, bench.fresh()))
    run = sorted(commands)[repeats // 2]
    figures = run.seconds, "", run.cpu_seconds, round(run.megabytes), *bench.server.counts
    print_row("Defaults", "`onoma extract`", *figures)


def under_load(bench: Bench) -> None:
    count, concurrency, place = 10_000, 100, bench.fresh()
    title = (
        f"{count:,} sentences, {concurrency} at once: the latency bound is {count / concurrency * _LATENCY} s"
    )
    print_header(title, ["Run", "Seconds", "Sentences a second", "CPU a sentence, ms", "MB"])
    bench.server.reset(_LATENCY)
    for name, options in {"Answers after 200 ms": [], "Replay": ["--offline"]}.items():
        run = _checked(bench, bench.records(count), count, place, "--concurrency", concurrency, *options)
        rates = round(count / run.seconds), 1000 * run.cpu_seconds / count
        print_row(name, run.seconds, *rates, round(run.megabytes))


def at_scale(bench: Bench, title: str, write: Callable[[int], Path], small: int) -> None:
    print_header(title, ["Sentences", "Input, MB", "CPU, s", "CPU a sentence, ms", "Peak MB"])
    bench.server.reset(0)
    for count in (small, 10 * small):
        file = write(count)
        run = _checked(bench, file, count, bench.fresh())
        cpu = run.cpu_seconds, 1000 * run.cpu_seconds / count
        print_row(count, file.stat().st_size / 1e6, *cpu, round(run.megabytes))


def start_up() -> None:
    print_header("Start-up", ["Command", "Seconds"])
    print_row("`onoma --help`", sorted(measure(*ONOMA, "--help") for _ in range(9))[4].seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="start, peer, load, corpus, document, commands")
    parser.add_argument("--langextract", metavar="PYTHON")
    parser.add_argument("--repeats", type=int, default=3, help="of each side of the comparison")
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        bench = Bench(DelayedServer(), Path(folder))
        parts: dict[str, Callable[[], None]] = {
            "start": start_up,
            "peer": partial(against_langextract, bench, given.langextract, given.repeats),
            "load": partial(under_load, bench),
            "corpus": partial(at_scale, bench, "A record a sentence", bench.records, 10_000),
            "document": partial(at_scale, bench, "One document", bench.document, 7_500),
            "commands": partial(time_commands, bench),
        }
        chosen = given.parts or [name for name in parts if name != "peer" or given.langextract]
        if set(chosen) - parts.keys() or ("peer" in chosen and not given.langextract):
            parser.error(f"The parts are {', '.join(parts)}, and peer needs --langextract.")
        # An installed package has its bytecode, so one run that is not timed writes it for a checkout.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        bench.extract(bench.records(1), bench.fresh())
        for name in chosen:
            parts[name]()


if __name__ == "__main__":
    main()
