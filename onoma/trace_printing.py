"""Prints one sentence's trace for a person to read."""

from collections.abc import Iterator
from textwrap import indent
from typing import Any

from rich.text import Text

from onoma.terminal import console, printable

_SHOWN_APART = ("agent", "messages", "samples", "usage", "votes", "voters", "demonstrations", "problem")


def show_trace(trace: dict[str, Any], *, full: bool) -> None:
    out = console()
    out.rule(Text(printable(f"{trace['id']}, sentence {trace.get('sentence', 1)}: {trace['status']}")))
    out.print(printable(trace["text"]), style="bold", soft_wrap=True)
    for step in trace["steps"]:
        out.print(f"\n{step['agent']}", style="bold cyan")
        if step.get("problem"):
            out.print(printable(f"  Problem: {step['problem']}"), style="red", soft_wrap=True)
        out.print(printable(indent("\n".join(_step_lines(step, full)), "  ")), soft_wrap=True)
    out.print("\nresult", style="bold cyan")
    lines = [f"{e['text']} | {e['label']} | score {e['score']}" for e in trace["entities"]]
    if trace["reason"]:
        lines.append(f"{trace['status']}: {trace['reason']}")
    out.print(printable(indent("\n".join(lines) or "no entities", "  ")), soft_wrap=True)


def _step_lines(step: dict[str, Any], full: bool) -> Iterator[str]:
    messages = step.get("messages", [])
    hidden = 0 if full else max(len(messages) - 1, 0)
    if hidden:
        yield f"({hidden} earlier turns; --full prints them)"
    for message in messages[hidden:]:
        yield _block(message["role"].capitalize(), message["content"])
    for number, sample in enumerate(step.get("samples", []), 1):
        finish = "" if sample["finish"] == "stop" else f" ({sample['finish']})"
        yield _block(f"Sample {number}{finish}", sample["raw"])
        if sample.get("problem"):
            yield f"  Problem: {sample['problem']}"
        for dropped in sample.get("dropped", []):
            yield f"  Dropped {dropped['text']!r} ({dropped['label']}): {dropped['reason']}"
    for number, shown in enumerate(step.get("demonstrations", []), 1):
        entities = ", ".join(f"{text} ({label})" for text, label in shown["mentions"]) or "none"
        body = f"{shown['text']}\nEntities: {entities}\nFeatures: {', '.join(shown['features']) or 'none'}"
        yield _block(f"Example {number} (similarity {shown['similarity']}, agreement {shown['score']})", body)
    if step.get("demonstrations") == []:
        yield "No demonstrations."
    if "votes" in step:
        votes = (f"{vote['text']}: {_readable(vote['labels'])}" for vote in step["votes"])
        yield _block(f"Votes, out of {step['voters']}", "\n".join(votes) or "none")
    for name, value in step.items():
        if name not in _SHOWN_APART and value is not None:
            heading = name.replace("_", " ").capitalize()
            if value and isinstance(value, list) and isinstance(value[0], dict):
                yield _block(heading, "\n".join(map(_row, value)))
            else:
                yield f"{heading}: {_readable(value)}"
    if usage := step.get("usage"):
        yield (
            f"Tokens: {usage['prompt_tokens']} prompt, {usage['completion_tokens']} completion. "
            f"Cache hits: {usage['cache_hits']} of {usage['samples']}."
        )


def _row(row: Any) -> str:
    """A candidate of the cascade in words, and any other row field by field."""
    if not isinstance(row, dict) or not {"text", "label", "score", "kept", "start", "end"} <= row.keys():
        return _readable(row)
    detected = f"; the detector says {row['detected']}" if row.get("detected") else ""
    return (
        f"{'kept   ' if row['kept'] else 'dropped'} {row['score']:.3f}  {row['text']} | {row['label']}  "
        f"(the model would list it with a chance of {min(row['start'], 1) * row['end']:.2f}{detected})"
    )


def _block(heading: str, body: str) -> str:
    return f"{heading}:\n{indent(body.strip(), '  | ', lambda line: True)}"


def _readable(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_readable(member)}" for name, member in value.items())
    return (", ".join(map(_readable, value)) or "none") if isinstance(value, list) else str(value)
