"""Invented sentences, and an OpenAI-compatible server that knows their entities and answers after a delay."""

import asyncio
import json
import random
import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from onoma_core.llm.requests import Message, rough_tokens

NAMES = {
    "person": ["Marta Ellison", "Tomas Brandt", "Priya Raman", "Orla Finch", "Ines Vidal", "Kofi Mensah"],
    "organization": ["Halden Freight", "Norvik Bank", "Tessel Institute", "Arden Mills", "Lumo Press"],
    "location": ["Glasgow", "Rotterdam", "Finland", "Portugal", "Bergen", "Tartu", "Lake Ontario"],
}
ENTITIES_PER_SENTENCE = len(NAMES)
_FORMS = (
    "On day {n} of the inquiry, {person} told reporters that {organization} would move most of its work to "
    "{location} before the winter.",
    "The report, filed as number {n} by {organization}, says that {person} had never been to {location} "
    "and knew nothing of the cargo.",
    "After {n} letters from {location} went unanswered, {person} left the board of {organization} and took "
    "up teaching in a small school.",
)
_LABEL_OF = {name: label for label, names in NAMES.items() for name in names}
_NAME = re.compile("|".join(_LABEL_OF))


def sentences(count: int) -> Iterator[str]:
    """All different, so that none is answered from the cache."""
    choose = random.Random(0).choice
    for n in range(count):
        yield choose(_FORMS).format(n=n + 2, **{label: choose(names) for label, names in NAMES.items()})


class DelayedServer:
    """It runs on a thread of this process, so its work counts for neither client."""

    def __init__(self) -> None:
        self.reset(0)
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=1024))
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    def reset(self, delay: float) -> None:
        self.delay = delay
        self.counts = [0, 0, 0]  # Requests, prompt tokens and completion tokens.

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                length = int(re.findall(rb"content-length: (\d+)", head.lower())[0])
                reply = json.dumps(self._complete(json.loads(await reader.readexactly(length)))).encode()
                await asyncio.sleep(self.delay)
                head = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
                writer.write(head % len(reply) + reply)
        writer.close()

    def _complete(self, body: dict[str, Any]) -> dict[str, Any]:
        question = body["messages"][-1]["content"]
        names = _NAME.findall(re.split(r"\n(?:Text|Target text|Q): ", question)[-1])
        answer: dict[str, Any] = {"entities": [{"text": name, "label": _LABEL_OF[name]} for name in names]}
        if "\nQ: " in question:  # LangExtract's form.
            answer = {"extractions": [{_LABEL_OF[name]: name} for name in names]}
        message = Message("assistant", json.dumps(answer))
        prompt = rough_tokens([Message(turn["role"], turn["content"]) for turn in body["messages"]])
        completion = rough_tokens([message] * body.get("n", 1))
        self.counts = [a + b for a, b in zip(self.counts, (1, prompt, completion), strict=True)]
        choices = [{"message": message._asdict(), "finish_reason": "stop"}] * body.get("n", 1)
        return {"choices": choices, "usage": {"prompt_tokens": prompt, "completion_tokens": completion}}
