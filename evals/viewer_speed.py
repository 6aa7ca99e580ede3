"""Times the viewer in headless Chromium, on a finished run that is repeated to the wanted size.

    python -m evals.viewer_speed RUN --sentences 100000

It needs Playwright and `chromium`. The large run, with its traces, is written to a temporary folder.
"""

import argparse
import json
import math
import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page, sync_playwright

from evals.gold import gold_of_run
from onoma_core.documents import Document
from onoma_core.formats.records import json_line, to_record
from onoma_core.runs.folder import ENTITIES, RECORD, REVIEWS, TRACES, read_record, read_traces, write_json
from onoma_core.runs.reviews import reviewed_documents

# Sets a control, and counts until the frame that shows the result has been painted.
_FILTER = """async ([selector, value]) => {
  const control = document.querySelector(selector), started = performance.now();
  if (value === null) control.click();
  else Object.assign(control, { value }).dispatchEvent(new Event("input"));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return (performance.now() - started) / 1000;
}"""
# Promises the time at which each selector's first match has been painted. Polling would add its own.
_WATCH = """window.painted = {};
for (const selector of %s) {
  painted[selector] = new Promise((note) =>
    new MutationObserver((_, observer) => {
      if (!document.querySelector(selector)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => note(Date.now() / 1000)));
    }).observe(document, { childList: true, subtree: true }),
  );
}"""
_ROW, _GOLD, _TRACE, _CARD = "article.row", ".gold mark", ".path", ".card"
_NEXT = ".queue li + li[aria-current]"
# Each control, with the value that turns it on and the one that turns it off. None is a click.
_FILTERS = {
    "Search": (".search", "no such words", ""),
    "Label": (".choice input", None, None),
    "Score": ("[aria-label='Highest score']", "0.9", "1"),
    "Status": (".choice input[value=ok]", None, None),
    "Error type": (".choice input[value='Wrong type']", None, None),
}


def _repeat(run: Path, out: Path, sentences: int, *, gold: bool) -> list[str]:
    """Returns the options with which to view the large run."""
    record, documents = read_record(run), list(reviewed_documents(run))
    copies = range(math.ceil(sentences / record["input"]["sentences"]))
    record.pop("dataset", None)
    write_json(out / RECORD, record)
    _write_copies(documents, copies, out / ENTITIES)
    traces = [
        (trace.pop("id"), json.dumps(trace)[1:]) for trace in read_traces(run) if trace["stage"] != "fit"
    ]
    with (out / TRACES).open("w", encoding="utf-8") as file:
        for n in copies:
            file.writelines(f'{{"id": {json.dumps(f"{n}/{id}")}, {rest}\n' for id, rest in traces)
    if not gold:
        return []
    wanted = gold_of_run(run) or sys.exit(f"--gold needs a run of `onoma eval`, which {run} is not.")
    _write_copies(wanted, copies, out / "gold.jsonl")
    return ["--gold", str(out / "gold.jsonl")]


def _write_copies(documents: list[Document], copies: range, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for n in copies:
            file.writelines(json_line(to_record(replace(d, id=f"{n}/{d.id}"))) for d in documents)


def _seconds_until(
    page: Page, selector: str, act: Callable[[], object], started: float | None = None
) -> float:
    started = started or time.time()
    act()
    return float(page.evaluate("(selector) => painted[selector]", selector)) - started


def _sitting(browser: Browser, run: Path, options: list[str]) -> dict[str, float]:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.add_init_script(_WATCH % json.dumps([_ROW, _GOLD, _TRACE, _CARD, _NEXT]))
    page.set_default_timeout(120_000)
    command = [sys.executable, "-m", "onoma", "view", str(run), "--no-browser", *options]
    started = time.time()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address = next(word for word in server.stdout.readline().split() if word.startswith("http"))
            seconds = {"Open": _seconds_until(page, _ROW, partial(page.goto, address), started)}
            if options:
                seconds["Gold, from the start"] = _seconds_until(page, _GOLD, lambda: None, started)
            for name, (selector, *values) in _FILTERS.items():
                if page.query_selector(selector):
                    seconds[name] = max(page.evaluate(_FILTER, [selector, value]) for value in values)
            why = partial(page.click, "article.row mark")
            seconds["First trace, from the start"] = _seconds_until(page, _TRACE, why, started)
            seconds["Review queue"] = _seconds_until(page, _CARD, partial(page.goto, f"{address}#review"))
            seconds["Settling a sentence"] = _seconds_until(
                page, _NEXT, partial(page.keyboard.press, "Enter")
            )
            return seconds
        finally:
            server.terminate()
            page.close()
            (run / REVIEWS).unlink(missing_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--sentences", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--gold", action="store_true", help="Also show the gold of an `onoma eval` run.")
    given = parser.parse_args()
    times = defaultdict(list)
    with TemporaryDirectory() as temporary, sync_playwright() as playwright:
        run = Path(temporary)
        options = _repeat(given.run, run, given.sentences, gold=given.gold)
        os.sync()
        print(", ".join(f"{name}: {(run / name).stat().st_size / 1e6:.0f} MB" for name in (ENTITIES, TRACES)))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(given.repeats):
            for name, seconds in _sitting(browser, run, options).items():
                times[name].append(seconds)
    for name, seconds_each in times.items():
        print(f"{name}: median {median(seconds_each):.3f} s, slowest {max(seconds_each):.3f} s")


if __name__ == "__main__":
    main()
