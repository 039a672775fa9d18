"""Limits on time, size and spending, and what is sent and logged, against a mock server."""

import gzip
import itertools
import json
import socket
import socketserver
import threading
import time

import attrs
import pytest
from support.mock_llm import MockLLM, Raw, completion

from heurion import InputError, Request
from heurion.llm import CapReached, Client, ProviderError, TruncatedPrompt, after_spending
from heurion.llm_backends.anthropic import Anthropic
from heurion.llm_backends.openai import Ollama, OpenAI
from heurion.llm_backends.responses import Response

HELLO = [Request("Hello")]


def client(mock, backend=OpenAI, **options):
    return Client(backend(model="m", base_url=mock.url, **options))


def trickle(_):
    return Raw(time.sleep(0.01) or b" " for _ in range(3000))


@pytest.mark.parametrize("backend", [OpenAI, Anthropic])
def test_the_timeout_ends_a_reply_that_trickles(backend):
    with MockLLM(trickle) as mock, pytest.raises(ProviderError, match=r"timeout is 0\.2 s"):
        client(mock, backend, timeout=0.2, retries=0).ask(HELLO)


@pytest.mark.parametrize("backend", [OpenAI, Anthropic])
@pytest.mark.parametrize("status", [200, 500])
def test_an_endless_compressed_answer_is_refused(backend, status):
    endless = Raw(
        itertools.repeat(gzip.compress(b" " * 2**20)), status, {"content-encoding": "gzip"}
    )
    with MockLLM(endless) as mock, pytest.raises(ProviderError, match="limit of 4 MiB"):
        client(mock, backend).ask(HELLO)
    assert len(mock.received) == 1


def test_attempts_that_time_out_count_as_calls_also_after_a_resume(tmp_path):
    with MockLLM(trickle, Raw("", 504), "Hi") as mock:
        backend = OpenAI(model="m", base_url=mock.url, timeout=0.5, max_calls=2, folder=tmp_path)
        for _ in range(2):
            with pytest.raises(CapReached):
                Client(backend).ask_each(HELLO)
        assert after_spending(attrs.evolve(backend, max_calls=5), [tmp_path]).max_calls == 3
        resumed = Client(attrs.evolve(backend, max_calls=3))
        assert resumed.ask_each(HELLO)[0].text == "Hi"
    assert resumed.usage()["calls"] == 3


def test_a_rate_limit_is_no_call_and_an_aborted_reply_is_one():
    with MockLLM(Raw("", 429), completion("So", "abort"), "Hi") as mock:
        asking = client(mock)
        assert asking.ask(HELLO)[0].text == "Hi"
    assert asking.usage()["calls"] == 2


def test_the_delay_is_read_from_a_header_or_from_geminis_body():
    body = json.dumps([{"error": {"details": [{"retryDelay": "17s"}]}}])
    assert Response(429, {}, body).delay == 18
    assert Response(200, {}, json.dumps({"error": {"metadata": {"raw": body}}})).delay == 18
    assert Response(429, {"retry-after": "3"}, "").delay == 3
    assert Response(429, {"retry-after": "nan"}, "").delay is None


def test_a_retry_waits_as_long_as_the_provider_asks():
    began = time.monotonic()
    with MockLLM(Raw("", 429, {"retry-after-ms": 300}), "Hi") as mock:
        client(mock).ask(HELLO)
    assert time.monotonic() - began >= 0.3


@pytest.mark.parametrize("samples", [1, 9])
def test_a_cost_cap_stops_the_run_at_the_first_reply_without_a_cost(samples):
    with MockLLM("Hi") as mock, pytest.raises(InputError, match="max_cost would stop nothing"):
        client(mock, max_cost=1).ask(HELLO * samples)
    assert len(mock.received) == 1


def test_a_cost_cap_holds_behind_a_gateway_that_reports_costs():
    priced = Raw(completion("Hi").body, headers={"x-litellm-response-cost": 0.4})
    refused = Raw({"error": {"code": "invalid_prompt"}}, 400)
    with MockLLM(refused, priced) as mock, pytest.raises(CapReached):
        client(mock, max_cost=1).ask_each(HELLO * 9)
    assert len(mock.received) == 4


@pytest.fixture
def _hosted(monkeypatch):
    monkeypatch.setattr(OpenAI, "is_hosted", True)


@pytest.mark.usefixtures("_hosted")
@pytest.mark.parametrize(
    "words",
    ["maximum context length is 16384 tokens", "max_tokens is too large", "Request too large"],
)
def test_the_default_reply_limit_shrinks_to_what_a_small_model_takes(words):
    def answer(_):
        is_too_high = mock.received[-1].body["max_tokens"] > 4096
        return Raw({"error": {"message": words}}, 400) if is_too_high else "Hi"

    with MockLLM(answer) as mock:
        client(mock, concurrency=1).ask(HELLO * 2)
    assert [r.body["max_tokens"] for r in mock.received] == [16_000, 8000, 4000, 4000]


@pytest.mark.parametrize("backend", [OpenAI, Ollama])
def test_only_ollama_gets_advice_about_ollama(backend):
    too_long = Raw({"error": {"code": "context_length_exceeded"}}, 400)
    with MockLLM(too_long) as mock, pytest.raises(TruncatedPrompt) as caught:
        client(mock, backend).ask(HELLO)
    assert ("ollama" in str(caught.value).lower()) == (backend is Ollama)


@pytest.mark.usefixtures("_hosted")
def test_the_log_holds_the_settings_that_were_sent():
    refusal = Raw({"error": {"message": "temperature and max_tokens are unsupported"}}, 400)
    with MockLLM(refusal, Raw("", 500), "Hi") as mock:
        asking = client(mock, reasoning_effort="low")
        asking.ask(HELLO)
    sent = {"max_completion_tokens": 16_000, "reasoning_effort": "low"}
    failed, answered = asking.usage()["log"]
    for fields in (mock.received[-1].body, failed, answered):
        assert fields.items() >= sent.items()
        assert not fields.keys() & {"temperature", "max_tokens"}


def test_a_mended_server_is_asked_again(tmp_path):
    with MockLLM("", "Hi") as mock:
        replies = [client(mock, folder=tmp_path).ask_each(HELLO)[0] for _ in range(3)]
    assert [reply.text for reply in replies[1:]] == ["Hi", "Hi"]
    assert len(mock.received) == 2


def test_a_socks_proxy_is_used_and_an_unknown_kind_is_named(monkeypatch):
    class Socks(socketserver.BaseRequestHandler):
        """Accepts a SOCKS 5 connection, and then answers in the server's place."""

        def handle(self):
            response = b"HTTP/1.0 200 OK\r\n\r\n" + json.dumps(completion("Via").body).encode()
            for answer in (b"\5\0", b"\5\0\0\1" + bytes(6), response):
                self.request.recv(1000)
                self.request.sendall(answer)
            self.request.shutdown(socket.SHUT_WR)
            while self.request.recv(1000):
                pass

    monkeypatch.setattr(OpenAI, "is_local", False)
    monkeypatch.setenv("no_proxy", "")
    with MockLLM("Direct") as mock, socketserver.TCPServer(("127.0.0.1", 0), Socks) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        monkeypatch.setenv("http_proxy", f"socks5://127.0.0.1:{proxy.server_address[1]}")
        assert client(mock, timeout=10).ask(HELLO)[0].text == "Via"
        monkeypatch.setenv("http_proxy", f"socks4://127.0.0.1:{proxy.server_address[1]}")
        with pytest.raises(ProviderError, match="HTTP_PROXY must be a URL that begins"):
            client(mock).ask(HELLO)
