"""What the commands print. Text from documents and models is never read as markup or control codes."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from itertools import cycle
from time import monotonic
from typing import TYPE_CHECKING

import regex
from rich import progress as bars
from rich.console import Console
from rich.text import Text

from onoma_core.documents import Document, Entity
from onoma_core.progress import Progress

if TYPE_CHECKING:
    from graphs.estimates import Estimate
    from onoma_core.runs.summary import RunSummary

_COLOURS = ("cyan", "yellow", "green", "magenta", "blue", "red")
_SHOWN_CHARACTERS = 2000
_SECONDS_BETWEEN_LOG_LINES = 20
_ITEMS_TO_ESTIMATE = 64
_CONTROL = regex.compile(r"[^\P{Cc}\n\t]|[\p{Cs}\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def console() -> Console:
    return Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 120)


class _TimeLeft(bars.TimeRemainingColumn):
    """The first few items bear the loading of a model, and would predict hours."""

    def render(self, task: bars.Task) -> Text:
        is_early = task.completed < min(_ITEMS_TO_ESTIMATE, (task.total or 0) / 4)
        return Text("-:--:--") if is_early else super().render(task)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Bars with the time left, on standard error. In a log they become a line now and then."""
    errors = Console(stderr=True)
    columns = "{task.description}", bars.BarColumn(), bars.MofNCompleteColumn(), "time left"
    # Sentences finish in bursts, so only a long window gives a steady estimate.
    display = bars.Progress(
        *columns, _TimeLeft(), console=errors, speed_estimate_period=3600, refresh_per_second=2
    )

    def stop() -> None:
        if display.live.is_started:
            display.stop()

    def start(stage: str, total: int) -> Callable[[], None]:
        task = display.add_task(stage, total=total)
        display.update(task, advance=1e-9)  # The estimate then counts from now, not from the first burst.
        if errors.is_terminal:
            display.start()
        logged = monotonic()

        def advance() -> None:
            nonlocal logged
            display.advance(task)
            if display.finished:
                stop()
                display.remove_task(task)
            elif not errors.is_terminal and monotonic() - logged > _SECONDS_BETWEEN_LOG_LINES:
                logged = monotonic()
                errors.print(display.get_renderable())

        return advance

    try:
        yield start
    finally:
        stop()


def highlighted(text: str, entities: Sequence[Entity], colours: dict[str, str]) -> Text:
    """Each entity as `[mention LABEL]`, so that it stands out without colour too."""
    edges = sorted(
        [(e.start, 1, -e.end, e.label) for e in entities] + [(e.end, 0, -e.start, e.label) for e in entities]
    )
    shown, position = Text(), 0
    open_styles = [""]
    for offset, opens, _, label in edges:
        shown.append(printable(text[position:offset]), open_styles[-1])
        position = offset
        if opens:
            open_styles.append(f"bold {colours[label]}")
            shown.append("[", colours[label])
        else:
            open_styles.pop()
            shown.append(" ").append(printable(label), f"reverse {colours[label]}").append(
                "]", colours[label]
            )
    return shown.append(printable(text[position:].rstrip()))


def show_documents(documents: Sequence[Document], total: int) -> None:
    out = console()
    labels = dict.fromkeys(entity.label for document in documents for entity in document.entities)
    colours = dict(zip(labels, cycle(_COLOURS), strict=False))
    for document in documents:
        out.print(Text(printable(document.id), "bold"))
        if document.status != "ok":
            out.print(Text(printable(f"{document.status}: {document.reason}"), "bold red"))
        text = document.text[:_SHOWN_CHARACTERS]
        shown = highlighted(text, [e for e in document.entities if e.end <= len(text)], colours)
        out.print(
            shown.append(" ..." if text != document.text else ""), end="\n\n", soft_wrap=not out.is_terminal
        )
    if total > len(documents):
        out.print(f"... and {total - len(documents):,} more documents.\n")


def show_summary(summary: "RunSummary") -> None:
    usage = summary.usage
    counts = ", ".join(f"{count:,} {status}" for status, count in summary.counts.items() if count)
    cost = "" if summary.cost is None else f" This run cost {summary.cost:.4f}."
    print(
        f"Documents: {counts}, in {summary.seconds:,.1f} s.\n"
        f"Tokens: {usage.prompt_tokens:,} prompt, {usage.completion_tokens:,} completion. "
        f"Cache hits: {usage.cache_hits:,} of {usage.samples:,} samples.{cost}\n"
        f"Results are in {printable(str(summary.folder))}"
    )
    if not summary.ok:
        print("Run the same command again to retry what failed.")


def show_estimate(estimate: "Estimate") -> None:
    cost = "unknown, as onoma.toml gives no prices" if estimate.cost is None else f"about {estimate.cost:.4f}"
    print(
        f"An estimate for {estimate.sentences:,} sentences, if nothing is cached:\n"
        f"Requests: about {estimate.requests:,}\n"
        f"Tokens: about {estimate.prompt_tokens:,} prompt and {estimate.completion_tokens:,} completion\n"
        f"Time: about {timedelta(seconds=estimate.seconds)}, assuming {estimate.assumes}\n"
        f"Cost: {cost}"
    )
