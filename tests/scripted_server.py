"""An OpenAI-compatible server on loopback whose answers a test writes."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Failure:
    status: int
    message: str = "failed"
    code: str | None = None
    headers: dict = field(default_factory=dict)


@dataclass
class Choice:
    content: str | None
    finish_reason: str = "stop"
    refusal: str | None = None


class Call:
    def __init__(self, body, headers):
        self.body, self.headers = body, headers
        self.prompt = body["messages"][-1]["content"]
        self.text = ["", *re.findall(r"^(?:Target text|Text): (.*)$", self.prompt, re.M)][-1]
        self.agent = "entities"
        if "features of the target text" in self.prompt:
            self.agent = "extractor"
        elif "How helpful" in self.prompt:
            self.agent = "discriminator"


def entities(*pairs):
    return json.dumps({"entities": [{"text": text, "label": label} for text, label in pairs]})


def knowing(known):
    """A script that plays every agent well, and finds the mentions in `known`."""

    def script(call, sample):
        if call.agent == "extractor":
            return json.dumps({"features": [{"word": call.text.split()[1]}]})
        if call.agent == "discriminator":
            numbers = re.findall(r"Example (\d+)\\n", json.dumps(call.body["messages"]))
            return json.dumps({"scores": [{"example": number, "score": "4"} for number in numbers]})
        return entities(*((text, label) for text, label in known.items() if text in call.text))

    return script


class ScriptedServer(ThreadingHTTPServer):
    """`script(call, sample)` returns a string, a Choice, a Failure, or bytes for the whole reply.

    If it raises, the connection is dropped.
    """

    request_queue_size = 256

    def __init__(self, port=0, script=lambda call, sample: entities()):
        super().__init__(("127.0.0.1", port), _Handler)
        self.script = script
        self.honours_n = True
        self.calls = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        """Tests hang up on purpose."""

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        call = Call(json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.headers)
        self.server.calls.append(call)
        choices = []
        for sample in range(call.body.get("n", 1) if self.server.honours_n else 1):
            answer = self.server.script(call, sample)
            if isinstance(answer, bytes):
                return self._send(200, answer)
            if isinstance(answer, Failure):
                error = {"error": {"message": answer.message, "code": answer.code, "type": answer.code}}
                return self._send(answer.status, json.dumps(error).encode(), answer.headers)
            choice = Choice(answer) if isinstance(answer, str) else answer
            message = {"role": "assistant", "content": choice.content, "refusal": choice.refusal}
            choices.append({"index": sample, "message": message, "finish_reason": choice.finish_reason})
        usage = {"prompt_tokens": 100, "completion_tokens": 10 * len(choices), "total_tokens": 0}
        return self._send(200, json.dumps({"choices": choices, "usage": usage}).encode())

    def _send(self, status, content, headers=None):
        self.send_response(status)
        sent = {"Content-Type": "application/json", "Content-Length": len(content)} | (headers or {})
        for name, value in sent.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)
