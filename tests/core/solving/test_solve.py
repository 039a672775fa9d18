import json

import attrs
import pytest

import heurion
from heurion.contracts.search import MAX_TRACE


def with_solver(solve):
    """Solves ta01 with a solver whose `solve` is given a search and a dispatched schedule."""
    registry = heurion.Registry()

    @attrs.frozen
    class Scripted(registry["solver"]["dispatch"]):
        name = "scripted"

        def solve(self, search):
            super().solve(search)
            solve(search)

    class Hooks:
        @heurion.hookimpl
        def register_metaheuristics(self):
            return [Scripted]

    registry.add("test", Hooks)
    return heurion.solve("ta01", settings={"solver.name": "scripted"}, threads=2, registry=registry)


@pytest.fixture(scope="module")
def result():
    return heurion.solve("ta01", iterations=100, threads=1)


def test_a_result_file_has_the_fixed_fields_and_reads_back(result, tmp_path):
    result.save(tmp_path / "r.json")
    fields = json.loads((tmp_path / "r.json").read_text())
    assert (fields["format"], fields["problem"], fields["status"]) == (1, "jsp", "feasible")
    assert fields["bound"] < fields["objective"] == fields["trace"][-1][2]
    assert heurion.Result.load(tmp_path / "r.json") == result


def test_a_result_holds_what_repeats_it(result):
    again = heurion.solve("ta01", pipeline=result.pipeline, seed=result.seed)
    assert again.solution == result.solution


@pytest.mark.parametrize("change", [{"objective": 1}, {"objective": "1"}, {"status": "optimal"}])
def test_check_refuses_false_claims(result, change):
    with pytest.raises(heurion.InvalidSolution):
        heurion.check("ta01", attrs.evolve(result, **change))


def test_a_newer_format_is_refused(result, tmp_path):
    (tmp_path / "r.json").write_text(result.to_json().replace('"format": 1', '"format": 2'))
    with pytest.raises(heurion.InputError, match="newer Heurion"):
        heurion.check("ta01", tmp_path / "r.json")


def test_a_solver_that_misreports_is_caught():
    with pytest.raises(heurion.InvalidSolution, match="reported 5"):
        with_solver(lambda search: search.offer(5, search.solution))


def test_a_failing_thread_stops_the_others():
    def solve(search):
        first = iter([True, False])

        def work(_):
            if next(first):
                raise RuntimeError("broken")
            while not search.done:
                pass

        search.time_limit = None
        search.parallel(work)

    with pytest.raises(RuntimeError, match="broken"):
        with_solver(solve)


def test_an_interrupt_carries_the_best_result():
    def solve(_):
        raise KeyboardInterrupt

    with pytest.raises(heurion.Interrupted) as caught:
        with_solver(solve)
    assert heurion.check("ta01", caught.value.result) == caught.value.result.objective


def test_the_trace_stays_bounded():
    def solve(search):
        best, search.levels = search.objective, ()
        for value in range(best + 5000, best - 1, -1):
            search.offer(value, search.solution)

    result = with_solver(solve)
    assert len(result.trace) <= MAX_TRACE
    assert result.trace[-1][2] == result.objective
