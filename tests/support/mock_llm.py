"""A model for tests: a server on the loopback interface, or a backend with no server at all."""

import json
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import attrs

from heurion import LLMBackend, Reply


@attrs.frozen
class Raw:
    """A response as it goes over the wire. A body is text, JSON data or an iterator of bytes."""

    body: object
    status: int = 200
    headers: dict = attrs.field(factory=dict)


@attrs.frozen
class Received:
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]


def completion(text, finish_reason="stop", usage=None, **message):
    choice = {"message": {"role": "assistant", "content": text, **message}}
    choices = [choice | {"index": 0, "finish_reason": finish_reason}]
    return Raw({"model": "mock", "choices": choices, "usage": usage})


def message(text, stop_reason="end_turn", usage=None):
    content = [{"type": "text", "text": text}]
    return Raw({"model": "mock", "content": content, "stop_reason": stop_reason, "usage": usage})


class MockLLM:
    """Speaks OpenAI's API and Anthropic's, within a `with` block.

    Each answer is a text, a `Raw`, or a function from the prompt to either. They are given in
    turn, and the last one from then on. `table` is the `[llm]` table that leads here.
    """

    def __init__(self, *answers):
        self.answers = list(answers)
        self.received = []
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self._server.request_queue_size = 64
        self._server.server_bind()
        self._server.server_activate()
        self._server.respond = self._respond
        self._server.handle_error = lambda *_: None  # clients are killed on purpose
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.table = {"name": "openai", "model": "mock", "base_url": self.url}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def prompts(self):
        return [received.prompt for received in self.received]

    def _respond(self, received):
        with self._lock:
            self.received.append(received)
            answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        if callable(answer):
            answer = answer(received.prompt)
        if isinstance(answer, Raw):
            return answer
        read, written = len(json.dumps(received.body["messages"])), len(answer)  # a token a letter
        if received.path.endswith("/messages"):
            return message(answer, usage={"input_tokens": read, "output_tokens": written})
        return completion(answer, usage={"prompt_tokens": read, "completion_tokens": written})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        raw = self.server.respond(Received(self.path, headers, body))
        pieces = raw.body
        if not isinstance(pieces, Iterator):
            pieces = [(raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()]
        self.send_response(raw.status)
        defaults = {"content-type": "application/json", "retry-after-ms": "1"}
        for name, value in (defaults | raw.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.writelines(pieces)  # closing the connection ends the body

    def log_message(self, *_):
        pass


@attrs.frozen
class Scripted(LLMBackend):
    """Answers in this process, with a function from the `Request` to a text or a `Reply`."""

    name = "scripted"
    identity = "scripted"

    answer: Callable

    def complete(self, request):
        answer = self.answer(request)
        return answer if isinstance(answer, Reply) else Reply(answer)
