import itertools
import json
import threading
from contextlib import contextmanager

import attrs
import pytest
from support.mock_llm import Scripted

from heurion import InputError, LLMBackend, Reply, Request
from heurion.llm import (
    CapReached,
    Client,
    ProviderError,
    TruncatedPrompt,
    TruncatedReply,
    UnusableReply,
)


def numbering(start=1, **options):
    """A backend whose every reply differs, and the requests that reach it."""
    numbers, asked = itertools.count(start), []

    def answer(request):
        asked.append(request)
        return Reply(f"reply {next(numbers)}", 30, 20, cost=0.25)

    return Scripted(answer, **options), asked


def texts(replies):
    return [reply.text for reply in replies]


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_samples_of_one_prompt_stay_apart_and_resume_in_order(tmp_path):
    def run(backend):
        client = Client(backend, folder=tmp_path)
        return texts(client.ask([Request("same")] * 3) + client.ask([Request("same")] * 2))

    first = run(numbering()[0])
    again, asked = numbering(start=100)
    assert len(set(first)) == 5
    assert run(again) == first
    assert not asked


def test_another_model_or_temperature_shares_no_cached_reply(tmp_path):
    @attrs.frozen
    class Other(Scripted):
        identity = "other"

    Client(numbering()[0], folder=tmp_path).ask([Request("p")])
    for backend in (Other(lambda _: "new"), Scripted(lambda _: "new", temperature=0.5)):
        assert texts(Client(backend, folder=tmp_path).ask([Request("p")])) == ["new"]


def test_a_line_torn_by_a_crash_costs_only_its_own_reply(tmp_path):
    Client(numbering(concurrency=1)[0], folder=tmp_path).ask([Request("p")] * 3)
    cache = tmp_path / "replies.jsonl"
    cache.write_bytes(cache.read_bytes()[:-20])
    for start in (10, 20):
        replies = Client(numbering(start)[0], folder=tmp_path).ask([Request("p")] * 3)
        assert texts(replies) == ["reply 1", "reply 2", "reply 10"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [('{"format": 2}', "needs a newer Heurion"), ("[1]", "not a record")],
)
def test_a_foreign_cache_is_refused(tmp_path, line, cause):
    (tmp_path / "replies.jsonl").write_text(line)
    with pytest.raises(InputError, match=f"line 1: .*{cause}"):
        Client(numbering()[0], folder=tmp_path)


def test_a_cache_of_format_1_opens_with_every_field(tmp_path):
    Client(numbering()[0], folder=tmp_path).ask([Request("p")])
    [line] = lines(tmp_path / "replies.jsonl")
    fields = {"text": "t", "prompt_tokens": 8.0, "reply_tokens": 3, "cost": 0, "author": "a"}
    (tmp_path / "replies.jsonl").write_text(json.dumps(line | {"format": 1, "reply": fields}))
    assert Client(numbering()[0], folder=tmp_path).ask([Request("p")]) == [Reply(**fields)]


def test_a_folder_that_cannot_be_written_fails_before_any_call(tmp_path):
    (tmp_path / "file").touch()
    backend, asked = numbering()
    with pytest.raises(OSError, match="file"):
        Client(backend, folder=tmp_path / "file" / "llm").ask([Request("p")])
    assert not asked


def test_calls_overlap_up_to_the_limit_and_replies_keep_their_order():
    together, threads = threading.Barrier(3, timeout=10), threading.Semaphore(3)

    def answer(request):
        assert threads.acquire(blocking=False)
        together.wait()
        threads.release()
        return request.prompt

    prompts = list("abcdefghi")
    assert (
        texts(Client(Scripted(answer, concurrency=3)).ask(list(map(Request, prompts)))) == prompts
    )


def test_a_failure_starts_no_more_calls_and_keeps_those_under_way(tmp_path):
    failed = threading.Event()

    def answer(request):
        if request.prompt == "a":
            failed.set()
            raise RuntimeError("out of order")
        failed.wait(10)
        threading.Event().wait(0.2)
        return "paid for"

    client = Client(Scripted(answer, concurrency=2), folder=tmp_path)
    with pytest.raises(ProviderError, match="scripted: RuntimeError: out of order"):
        client.ask(list(map(Request, "abcd")))
    log = {call["prompt"]: call for call in lines(tmp_path / "calls.jsonl")}
    assert log.keys() == {"a", "b"}
    assert "out of order" in log["a"]["error"]
    assert texts(Client(numbering()[0], folder=tmp_path).ask([Request("b")])) == ["paid for"]


def test_the_log_holds_prompts_and_the_cache_only_their_hashes(tmp_path):
    Client(numbering()[0], folder=tmp_path).ask([Request("a long prompt", label="mutation")])
    [call] = lines(tmp_path / "calls.jsonl")
    assert (call["label"], call["prompt"]) == ("mutation", "a long prompt")
    assert call["reply"]["text"] == "reply 1"
    assert "a long prompt" not in (tmp_path / "replies.jsonl").read_text()


def test_usage_counts_cached_replies_and_holds_the_log_if_no_folder_does(tmp_path):
    Client(numbering()[0], folder=tmp_path).ask([Request("p")])
    client = Client(numbering()[0], folder=tmp_path)
    client.ask([Request("p")] * 2)
    assert client.usage() == {
        "calls": 2,
        "cached": 1,
        "prompt_tokens": 60,
        "reply_tokens": 40,
        "cost": 0.5,
        "authors": ["scripted"],
    }
    client = Client(Scripted(lambda _: "free"))
    client.ask([Request("p")])
    assert client.usage()["cost"] is None
    assert [call["prompt"] for call in client.usage()["log"]] == ["p"]


@pytest.mark.parametrize(
    ("cap", "value"), [("max_calls", 3), ("max_total_tokens", 120), ("max_cost", 0.7)]
)
def test_a_cap_holds_under_concurrency_and_across_resumes(tmp_path, cap, value):
    backend, asked = numbering(concurrency=8, **{cap: value})
    for _ in range(2):
        with pytest.raises(CapReached, match=f"llm.{cap} = {value}"):
            Client(backend, folder=tmp_path).ask([Request("p")] * 10)
        assert len(asked) == 3
    Client(attrs.evolve(backend, **{cap: None}), folder=tmp_path).ask([Request("p")] * 10)
    assert len(asked) == 10


def test_the_token_cap_holds_where_no_counts_are_reported():
    with pytest.raises(CapReached):
        Client(Scripted(lambda _: "x" * 300, max_total_tokens=250)).ask([Request("p")] * 4)


def test_a_run_may_use_its_cap_to_the_last_call():
    assert len(Client(numbering(max_calls=4)[0]).ask([Request("p")] * 4)) == 4


FLAWED = {
    "whole": Reply("fine"),
    "long": Reply("def f(", ending="length"),
    "wordy": Reply("too long", ending="context"),
    "rude": Reply("no", ending="refusal"),
    "blank": Reply(" \n"),
}


def test_an_unusable_sample_does_not_lose_its_batch():
    client, batch = Client(Scripted(lambda r: FLAWED[r.prompt])), list(map(Request, FLAWED))
    kinds = [Reply, TruncatedReply, TruncatedPrompt, UnusableReply, UnusableReply]
    assert list(map(type, client.ask_each(batch))) == kinds
    with pytest.raises(TruncatedReply, match=r"raise llm\.max_tokens"):
        client.ask(batch)


@pytest.mark.parametrize(
    ("method", "options", "asked_again"),
    [
        ("ask_each", {}, {"wordy"}),
        ("ask_each", {"max_tokens": 5000}, {"wordy", "long"}),
        ("ask", {}, {"wordy", "long", "rude", "blank"}),
    ],
)
def test_a_flaw_is_asked_again_if_it_may_be_mended(tmp_path, method, options, asked_again):
    batch = list(map(Request, FLAWED))
    Client(Scripted(lambda r: FLAWED[r.prompt]), folder=tmp_path).ask_each(batch)
    backend, asked = numbering(**options)
    getattr(Client(backend, folder=tmp_path), method)(batch)
    assert {request.prompt for request in asked} == asked_again


def test_the_flaws_on_which_a_run_stalled_are_asked_again_and_no_others(tmp_path):
    def run(answer):
        client = Client(Scripted(answer), folder=tmp_path)
        replies = [client.ask_each([Request(prompt)])[0] for prompt in "abcd"]
        return "".join(reply.text if isinstance(reply, Reply) else "-" for reply in replies)

    assert run(lambda _: "") == "----"
    assert run(lambda request: "1" if request.prompt in "ac" else "") == "1-1-"
    assert run(lambda _: "2") == "1-12"


def test_only_a_wait_for_the_model_is_off_the_clock(tmp_path):
    events = []

    @contextmanager
    def waiting():
        events.append("pause")
        yield
        events.append("resume")

    for _ in range(2):
        backend = Scripted(lambda _: events.append("call") or "text")
        Client(backend, waiting, folder=tmp_path).ask([Request("p")])
    assert events == ["pause", "call", "resume"]


def test_a_reply_that_is_no_valid_unicode_can_still_be_written():
    [reply] = Client(Scripted(lambda _: "half \ud83d")).ask([Request("p")])
    assert reply.text.encode() == b"half ?"


def test_a_backend_that_returns_bare_text_is_told_so():
    class Bare(LLMBackend):
        name = "bare"

        def complete(self, request):
            return "text"

    with pytest.raises(ProviderError, match="must return a Reply, not str"):
        Client(Bare()).ask([Request("hello")])
