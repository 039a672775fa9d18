import itertools
import lzma

import pytest
from support.mock_llm import Scripted

from heurion import InputError, Reply, Request, Result
from heurion.llm import CapReached, Client, ProviderError, TransientError, after_spending
from heurion.llm_backends.replay import Replay


def run(client):
    outcomes = client.ask_each([Request("same")] * 3) + client.ask_each([Request("same")])
    return list(map(repr, outcomes))


def model(start=0):
    numbers = itertools.count(start)

    def answer(_):
        n = next(numbers)
        return Reply(f"text {n}", 5, 3, author="a model", ending="length" if n == 1 else "complete")

    return Scripted(answer)


def test_a_folder_a_record_or_a_compressed_one_repeats_the_run(tmp_path):
    recorded = run(Client(model(), folder=tmp_path / "run" / "llm"))
    record = tmp_path / "run" / "llm" / "replies.jsonl"
    (tmp_path / "record.jsonl.xz").write_bytes(lzma.compress(record.read_bytes()))
    for path in (tmp_path / "run", record, tmp_path / "record.jsonl.xz"):
        assert run(Client(Replay(record=path))) == recorded


def test_a_result_file_repeats_its_run(tmp_path):
    client = Client(model())
    recorded = run(client)
    Result(problem="any", objective=0, solution={}, usage=client.usage()).save(tmp_path / "r.json")
    assert run(Client(Replay(record=tmp_path / "r.json"))) == recorded


def test_a_stored_text_is_recalled_on_resume_and_on_replay_and_is_no_call(tmp_path):
    client = Client(model(), folder=tmp_path)
    assert client.recall_text("task") is None
    client.record_text("task", "Pack bins.")
    assert Client(model(), folder=tmp_path).recall_text("task") == "Pack bins."
    assert Client(Replay(record=tmp_path)).recall_text("task") == "Pack bins."
    assert after_spending(Scripted(str, max_calls=1), [tmp_path]).max_calls == 1


def test_a_request_that_was_never_made_is_named(tmp_path):
    run(Client(model(), folder=tmp_path))
    with pytest.raises(ProviderError, match=r"request 2 of batch 1 \(mutation\)"):
        Client(Replay(record=tmp_path)).ask([Request("same"), Request("new", label="mutation")])


def test_a_record_that_is_missing_empty_or_ambiguous_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("Dear diary")
    for start in (10, 20):
        run(Client(model(start), folder=tmp_path / str(start)))
    for name, cause in {"gone": "No such", "notes.txt": "no replies", ".": "several runs"}.items():
        with pytest.raises(InputError, match=cause):
            run(Client(Replay(record=tmp_path / name)))


def test_a_run_that_ended_at_a_cap_ends_there_again(tmp_path):
    Client(model(), folder=tmp_path).ask_each([Request("same")] * 2)
    with pytest.raises(CapReached):
        run(Client(Replay(record=tmp_path, max_calls=2)))


def test_a_run_with_failed_attempts_is_repeated_up_to_its_cap(tmp_path):
    faults = [TransientError("busy", 2), TransientError("late", 2, reply=Reply("", ending="lost"))]

    def answer(_):
        if faults:
            raise faults.pop()
        return "text"

    client = Client(Scripted(answer, max_calls=2))
    client.ask([Request("one")])
    Result(problem="any", objective=0, solution={}, usage=client.usage()).save(tmp_path / "r.json")
    again = Client(Replay(record=tmp_path / "r.json", max_calls=2))
    assert again.ask([Request("one")])[0].text == "text"
    with pytest.raises(CapReached):
        again.ask([Request("two")])
