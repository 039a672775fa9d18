import sys

import pytest
from support.mock_llm import MockLLM, Raw, message

from heurion import HeurionError, Request
from heurion.llm import Client, ProviderError, TruncatedPrompt, TruncatedReply, UnusableReply
from heurion.llm_backends.anthropic import Anthropic


def ask(mock):
    backend = Anthropic(model="m", base_url=mock.url.removesuffix("/v1"))
    return Client(backend).ask([Request("Hello", system="Be brief", max_tokens=77)])[0]


def error(words, status):
    return Raw({"type": "error", "error": {"type": "some_error", "message": words}}, status)


def test_a_request_has_a_limit_and_no_temperature():
    usage = {"input_tokens": 5, "cache_read_input_tokens": 20, "output_tokens": 7}
    answer = message("Hi", usage=usage)
    answer.body["content"].insert(0, {"type": "thinking", "thinking": "A greeting."})
    with MockLLM(error("Overloaded", 529), answer) as mock:
        reply = ask(mock)
    assert (reply.text, reply.prompt_tokens, reply.reply_tokens) == ("Hi", 25, 7)
    assert mock.received[-1].path == "/v1/messages"
    assert mock.received[-1].body == {
        "model": "m",
        "max_tokens": 77,
        "system": "Be brief",
        "messages": [{"role": "user", "content": "Hello"}],
    }
    with pytest.raises(ValueError, match="takes no temperature"):
        Anthropic(model="m", temperature=0.5)


@pytest.mark.parametrize(
    ("answer", "kind", "words"),
    [
        (message("def f(", "max_tokens"), TruncatedReply, "max_tokens"),
        (message("def f(", "model_context_window_exceeded"), TruncatedPrompt, "filled up"),
        (message("", "refusal"), UnusableReply, "refused"),
        (error("prompt is too long: 300 > 200", 400), TruncatedPrompt, "300 > 200"),
        (error("Your credit balance is too low", 400), ProviderError, "400: Your credit"),
        (message("So", "pause_turn"), UnusableReply, "early: pause_turn"),
        (error("Output blocked by content filtering policy", 400), UnusableReply, "refused"),
        (Raw({"content": None}), ProviderError, "no message"),
    ],
)
def test_a_failure_names_its_cause(answer, kind, words):
    with MockLLM(answer) as mock, pytest.raises(kind, match=words):
        ask(mock)


def test_the_reasoning_effort_goes_into_the_output_config():
    with MockLLM("Hi") as mock:
        backend = Anthropic(model="m", base_url=mock.url, reasoning_effort="low", max_tokens=64_000)
        Client(backend).ask([Request("Hello")])
    assert mock.received[0].body["output_config"] == {"effort": "low"}


def test_a_missing_sdk_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "anthropic", None)
    with MockLLM("Hi") as mock, pytest.raises(HeurionError, match="extra 'anthropic'"):
        ask(mock)
