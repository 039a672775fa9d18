"""Each way in which OpenAI and its imitators are known to answer."""

import json
import threading

import pytest
from support.mock_llm import MockLLM, Raw, completion

from heurion import Request
from heurion.llm import Client, ProviderError, TruncatedPrompt, TruncatedReply, UnusableReply
from heurion.llm_backends.openai import VLLM, Gemini, Ollama, OpenAI, OpenRouter


def ask(mock, request=None, backend=OpenAI, **options):
    client = Client(backend(model="m", base_url=mock.url, **options))
    return client.ask([request or Request("Hello")])[0]


def error(message, status=400, **fields):
    return Raw({"error": {"message": message, **fields}}, status)


def counted(prompt_tokens, **fields):
    body = completion("text", usage={"prompt_tokens": prompt_tokens}).body
    return Raw(body | fields)


DOWN = json.dumps({"error": {"message": "No GPU"}})


@pytest.mark.parametrize("backend", [OpenAI, OpenRouter, Gemini, Ollama, VLLM])
def test_other_servers_get_max_tokens_and_one_call_a_sample(backend):
    """Ollama ignores `max_completion_tokens` and `n`."""
    request = Request("Hello", system="Be brief", temperature=0.5, max_tokens=77)
    with MockLLM("Hi") as mock:
        replies = Client(backend(model="m", base_url=mock.url)).ask([request] * 2)
    assert [(reply.text, reply.author) for reply in replies] == [("Hi", "mock")] * 2
    messages = [{"role": "system", "content": "Be brief"}, {"role": "user", "content": "Hello"}]
    body = {"model": "m", "messages": messages, "max_tokens": 77, "temperature": 0.5}
    assert [received.body for received in mock.received] == [body] * 2


def test_openai_itself_gets_max_completion_tokens_with_room_to_think(monkeypatch):
    with MockLLM("Hi") as mock:
        monkeypatch.setattr(OpenAI, "home", mock.url)
        monkeypatch.setattr(OpenAI, "is_hosted", True)
        monkeypatch.setenv("OPENAI_API_KEY", "sk-for-the-mock")
        ask(mock)
        ask(mock, max_tokens=50)
    assert [r.body["max_completion_tokens"] for r in mock.received] == [16_000, 50]
    assert not any("max_tokens" in r.body for r in mock.received)


def test_parameters_that_a_reasoning_model_refuses_are_dropped_for_good():
    limit = error("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    heat = error("Unsupported value: 'temperature' does not support 0.5 with this model.")
    with MockLLM(limit, heat, "Hi") as mock:
        Client(OpenAI(model="m", base_url=mock.url, concurrency=1)).ask([Request("Hello")] * 2)
    assert len(mock.received) == 4
    assert mock.received[-1].body.keys() == {"model", "messages", "max_completion_tokens"}


@pytest.mark.parametrize(
    ("answer", "words", "calls"),
    [
        (error("The model `m` does not exist", 404), "404: The model `m` does not exist", 1),
        (error("temperature is unsupported"), "temperature is unsupported", 2),
        (error("Slow down", 429), "429: Slow down", 3),
        (error("Check your plan", 429, code="insufficient_quota"), "Check your plan", 1),
        (error("Insufficient credits", 402), "Insufficient credits .*no credit", 1),
        (error("Who are you", 401), "Who are you .*no key was sent.*OPENAI_BASE_URL", 1),
        (error("Upstream is down", 200), "200: Upstream is down", 1),
        (Raw([{"error": {"message": "Bad model"}}], 400), "400: Bad model", 1),
        (Raw("<html>Log in</html>", headers={"content-type": "text/html"}), "Log in.*not JSON", 1),
        (Raw("<p>word</p> " * 500), "not JSON, so check base_url", 1),
        (Raw(""), "an empty body", 1),
        (Raw({"choices": None}), "no chat completion", 1),
        (error("Provider returned error", 200, code=502, metadata={"raw": DOWN}), "r: No GPU", 3),
        (error("Slow down", 429, details=[{"quotaId": "RequestsPerDay"}]), "Slow down", 1),
        (error("Slow down", 429, details=[{"retryDelay": "3599s"}]), "wait of 3600 s", 1),
        (error("\x1b[2Jcleared"), r"400:  \[2Jcleared", 1),
    ],
)
def test_an_error_is_given_in_the_providers_words(answer, words, calls):
    with MockLLM(answer) as mock, pytest.raises(ProviderError, match=words):
        ask(mock)
    assert len(mock.received) == calls


@pytest.mark.parametrize("status", [408, 409, 429, 500, 503])
def test_a_passing_fault_is_retried(status):
    with MockLLM(error("Later", status), "Hi") as mock:
        assert ask(mock).text == "Hi"


def test_a_server_that_hangs_or_is_gone_is_named():
    release = threading.Event()
    with MockLLM(lambda _: release.wait(10) and "late") as mock:
        with pytest.raises(ProviderError, match=r"llm\.timeout is 0\.05 s"):
            ask(mock, timeout=0.05, retries=0)
        release.set()
    with pytest.raises(ProviderError, match=f"cannot reach {mock.url}"):
        ask(mock, retries=0)


UPSTREAM = {"upstream_inference_cost": 20}
NESTED = json.dumps({"error": {"message": "The prompt is too long: 36261"}})


@pytest.mark.parametrize(
    ("answer", "kind", "words"),
    [
        (completion("def f(", "length", {"completion_tokens": 9}), TruncatedReply, "after 9 tok"),
        (completion(None, "length"), TruncatedReply, "spent on thinking"),
        (completion("<think>Let me", "length"), TruncatedReply, "spent on thinking"),
        (completion(None, refusal="I will not"), UnusableReply, "refused: I will not"),
        (completion("So", "content_filter"), UnusableReply, "content filter"),
        (completion("So", "content_filter: RECITATION"), UnusableReply, "RECITATION"),
        (completion("So", "insufficient_system_resource"), UnusableReply, "early: insufficient"),
        (completion("So", "abort"), UnusableReply, "early: abort"),
        (Raw({"choices": [{"error": {"message": "No GPU"}}]}), UnusableReply, "early: No GPU"),
        (error("Flagged", code="invalid_prompt"), UnusableReply, "refused: .*400: Flagged"),
        (error("Filtered", code="content_filter"), UnusableReply, "refused: .*400: Filtered"),
        (error("No", 403, metadata={"flagged_input": "Hello"}), UnusableReply, "refused"),
        (completion("", reasoning="42"), UnusableReply, "only reasoning.*llm.reasoning_effort"),
        (completion(None, reasoning_content="42"), UnusableReply, "only reasoning"),
        (completion("<think>42</think>"), UnusableReply, "only reasoning"),
        (completion(None), UnusableReply, "empty"),
        (error("Too big", type="exceed_context_size_error"), TruncatedPrompt, "Too big"),
        (error("Too big", code="context_length_exceeded"), TruncatedPrompt, "Too big"),
        (error(NESTED, 200), TruncatedPrompt, "200: The prompt is too long: 36261"),
    ],
)
def test_an_unusable_reply_names_its_cause(answer, kind, words):
    with MockLLM(answer) as mock, pytest.raises(kind, match=words):
        ask(mock)


def test_the_recorded_errors_of_openrouter(data):
    files = sorted((data / "llm" / "replies").glob("mistralai-*/*.json"))
    errors = [text for file in files if (text := file.read_text()).startswith('{"error"')]
    assert errors
    for text in errors:
        with MockLLM(Raw(text)) as mock, pytest.raises(TruncatedPrompt):
            ask(mock, backend=OpenRouter)


def test_a_prompt_cut_in_silence_shows_in_its_count():
    with MockLLM(counted(300)) as mock, pytest.raises(TruncatedPrompt, match="read 300 tokens"):
        ask(mock, Request("word " * 1000))


@pytest.mark.parametrize(
    "answer", [counted(2048), counted(2050), counted(3000, system_fingerprint="fp_ollama")]
)
def test_a_slight_cut_shows_when_a_longer_prompt_counts_no_more(answer):
    with MockLLM(answer) as mock, pytest.raises(TruncatedPrompt, match="read only"):
        ask(mock, Request("word " * 2100))
    assert mock.received[1].body["max_tokens"] == 1


@pytest.mark.parametrize("second", [counted(2060), error("Oops")])
def test_a_prompt_of_a_round_size_is_not_taken_for_cut(second):
    with MockLLM(counted(2048), second) as mock:
        assert ask(mock, Request("word " * 2040)).text == "text"


@pytest.mark.parametrize(
    "content",
    [
        "<think>\nMaybe 41.\n</think>\n\n42",
        "Maybe 41.</think>42",
        [{"type": "thinking", "thinking": "Maybe 41."}, {"type": "text", "text": "42"}],
    ],
)
def test_thinking_is_no_part_of_the_reply(content):
    with MockLLM(completion(content)) as mock:
        assert ask(mock).text == "42"


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        ({"prompt_tokens": 8, "completion_tokens": 3, "cost": 0.002}, (8, 3, 0.002)),
        ({"prompt_tokens": 8, "completion_tokens": 3, "total_tokens": 511}, (8, 503, None)),
        ({"prompt_tokens": "many", "completion_tokens": -1}, (None, None, None)),
        (None, (None, None, None)),
        ({"cost": 1, "is_byok": True, "cost_details": UPSTREAM}, (None, None, 21)),
        ({"cost": 20, "is_byok": False, "cost_details": UPSTREAM}, (None, None, 20)),
        ({"cost": 1, "is_byok": True}, (None, None, None)),
    ],
)
def test_tokens_and_cost_are_taken_where_reported(usage, expected):
    with MockLLM(completion("Hi", usage=usage)) as mock:
        reply = ask(mock)
    assert (reply.prompt_tokens, reply.reply_tokens, reply.cost) == expected
