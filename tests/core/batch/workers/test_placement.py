"""`run_all` on imaginary machines, where a call finishes whenever the loop waits."""

import random
from collections import Counter
from concurrent.futures import Future
from types import SimpleNamespace

import pytest

from heurion.batch.workers import Workers


class Imaginary(Workers):
    def __init__(self, monkeypatch, sizes):
        self.sizes, self.running, self.loads = sizes, {}, []
        self.random = random.Random(1)
        monkeypatch.setattr("heurion.batch.workers.base.wait", self.finish_one)

    def machines(self):
        return dict(self.sizes)

    def submit(self, threads, machine):
        self.running[future := Future()] = machine, threads
        self.loads.append(load := Counter())
        for place, used in self.running.values():
            load[place] += used
        return future

    def close(self):
        pass

    def finish_one(self, futures, *_):
        future = self.random.choice(list(futures))
        future.set_result(self.running.pop(future)[0])
        return SimpleNamespace(done=[future])


@pytest.mark.parametrize("calls", [[4] * 60, [1, 4, 2, 3] * 30])
def test_no_machine_gets_more_threads_than_it_has_and_all_get_work(monkeypatch, calls):
    workers = Imaginary(monkeypatch, {f"w{n}": 4 for n in range(24)})
    assert sorted(call for call, _ in workers.run_all(calls, int)) == sorted(calls)
    assert max(max(load.values()) for load in workers.loads) == 4
    assert max(map(len, workers.loads)) == 24


def test_a_call_too_large_for_any_machine_runs_alone_on_one(monkeypatch):
    workers = Imaginary(monkeypatch, {f"w{n}": 1 for n in range(4)})
    assert len(list(workers.run_all([2] * 6, int))) == 6
    assert {tuple(load.values()) for load in workers.loads} == {(2,), (2, 2)}


def test_the_calls_of_a_lost_machine_start_again_on_another(monkeypatch):
    workers = Imaginary(monkeypatch, {"a": 2, "b": 2})
    outcomes = workers.run_all([1] * 8, int)
    next(outcomes)
    del workers.sizes["b"]
    assert [future.result() for _, future in outcomes] == ["a"] * 7
