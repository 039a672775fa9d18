import ctypes

import attrs
import networkx as nx
import numpy as np
import pytest
from support.knapsack import INSTANCE, Prefix, registry, solve

import heurion
from heurion.contracts import CompiledDecoder
from heurion.contracts.clock import Clock
from heurion.pipeline import Pipeline, Settings
from heurion.plugins.brkga import Generations, Parameters, evaluation

GRAPH = nx.gnp_random_graph(150, 0.03, seed=1, directed=True)


def optimum(values, weights):
    best = np.zeros(weights.sum() // 4 + 1, int)
    for value, weight in zip(values, weights, strict=True):
        best[weight:] = np.maximum(best[weight:], best[:-weight] + value)
    return best[-1]


def new_search(instance=INSTANCE, **tables):
    settings = Settings.of({"problem.name": "knapsack"} | tables)
    return heurion.Search(Pipeline.resolve(settings, registry()), instance, 1, Clock())


def graph_search(threads):
    tables = {"problem.name": "kddsp", "problem.k": 8, "solver.name": "brkga"}
    search = new_search(**tables, budget={"threads": threads})
    search.instance = search.problem.adopt(GRAPH)
    return search


class Spy(Prefix):
    def __init__(self):
        object.__setattr__(self, "calls", [])

    def decode(self, search, keys, prior):
        self.calls.append((keys.copy(), prior))
        return super().decode(search, keys, prior)


@pytest.mark.parametrize(
    "options", [{}, {"parents": 4, "elite_parents": 2}, {"islands": 3, "exchange": 20}]
)
def test_it_comes_close_to_the_optimum(options):
    result = solve({"solver": {"decoder": "batch-prefix", **options}}, iterations=300)
    assert result.objective >= 0.97 * optimum(*INSTANCE)


def test_the_diverse_defaults_reach_the_optimum():
    result = solve({"solver": {"name": "brkga-diverse", "decoder": "batch-prefix"}}, iterations=150)
    assert result.objective == optimum(*INSTANCE)


def test_a_seed_decides_the_search_however_it_is_decoded():
    plain, batched = (solve({"solver.decoder": name}) for name in ("prefix", "batch-prefix"))
    assert plain.solution == batched.solution != solve(seed=2).solution


def test_threads_leave_the_populations_as_they_are(monkeypatch):
    monkeypatch.setattr(evaluation, "MIN_SECONDS_PER_THREAD", 1e-12)
    populations = []
    for threads in (1, 3):
        search = graph_search(threads)
        with Generations(Parameters(islands=2, exchange=3), search, search.decoder) as generations:
            for _ in range(20):
                generations.step()
        assert search.problem.check(search.instance, search.solution) == generations.objective
        populations.append(generations.islands.members(1)[0])
    assert np.array_equal(*populations)


def test_an_iteration_is_a_generation_whose_elite_is_not_decoded_again():
    result = solve({"solver.population": 20, "solver.elite": 0.25}, iterations=7)
    assert (result.iterations, result.notes["decodes"]) == (7, 20 + 7 * 15)


@pytest.mark.parametrize("seed", [0, 1])
def test_the_seed_option_adds_one_individual_of_halves(seed):
    spy = Spy()
    Generations(Parameters(seed=seed), new_search(), spy).step()
    assert sum(np.all(keys == 0.5) for keys, _ in spy.calls) == seed


def test_a_stalled_search_restarts_and_keeps_its_best():
    result = solve({"solver.restart": 3, "solver.decoder": "batch-prefix"}, iterations=200)
    assert result.notes["restarts"] > 1
    assert result.objective == max(objective for *_, objective in result.trace)


def test_a_warm_start_is_bred_from():
    earlier = solve(iterations=20)
    warm, cold = solve(start=earlier, iterations=10, seed=2), solve(iterations=10, seed=2)
    assert warm.objective > earlier.objective > cold.objective


def test_a_prior_is_redrawn_once_a_generation():
    spy, advice = Spy(), heurion.Advice(np.ones(60), redraw=lambda rng: rng.random(60))
    with Generations(Parameters(), new_search(), spy, advice) as generations:
        for _ in range(4):
            generations.step()
    assert len({prior.tobytes() for _, prior in spy.calls}) == 4


def test_rewritten_keys_are_inherited():
    class Rounding(Prefix):
        def decode(self, search, keys, prior):
            keys[:] = keys.round()
            return super().decode(search, keys, prior)

    with Generations(Parameters(), new_search(), Rounding()) as generations:
        generations.step()
    assert set(generations.islands.members(0)[0].flat) == {0, 1}


@pytest.mark.parametrize("prior", [np.ones(59), -np.ones(60), np.full(60, np.nan)])
def test_a_prior_that_does_not_fit_never_reaches_a_decoder(prior):
    with pytest.raises(heurion.HeurionError, match="60 finite numbers"):
        Generations(Parameters(), new_search(), Prefix(), heurion.Advice(prior))


def test_with_no_time_it_decodes_until_there_is_one_solution():
    class Picky(Spy):
        def decode(self, search, keys, prior):
            solution = super().decode(search, keys, prior)
            return solution if len(self.calls) > 5 else None

    search = new_search(budget={"time": 0})
    Generations(Parameters(), search, Picky()).step()
    assert search.objective == search.problem.check(INSTANCE, search.solution)


@pytest.mark.parametrize("decoder", ["prefix", "batch-prefix", "compiled"])
def test_an_objective_with_levels_is_offered_as_the_checker_gives_it(decoder, monkeypatch):
    search = graph_search(2) if decoder == "compiled" else new_search(solver={"decoder": decoder})
    check = type(search.problem).check

    def two_levels(problem, instance, solution):
        return check(problem, instance, solution) // 50, -int(np.sum(solution))

    monkeypatch.setattr(type(search.problem), "check", two_levels)
    with Generations(Parameters(), search, search.decoder) as generations:
        for _ in range(5):
            generations.step()
    assert search.levels == search.problem.check(search.instance, search.solution)


def test_a_decoder_for_another_abi_is_refused_by_name():
    new = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
    name = b"heurion.decoder.v0"

    @attrs.frozen
    class Old(CompiledDecoder):
        name = "old"

        def kernel(self, search):
            return self

        def capsule(self):
            return new(("PyCapsule_New", ctypes.pythonapi))(1, name, None)

    with pytest.raises(heurion.HeurionError, match=r"'old' was built for heurion\.decoder\.v0"):
        Generations(Parameters(), new_search(), Old()).step()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"elite": 0.6, "mutants": 0.4}, "no room"),
        ({"elite_parents": 3}, "elite_parents exceeds"),
        ({"population": 5, "parents": 9}, "outside the elite"),
        ({"population": 10_000, "islands": 1000}, "GiB"),
    ],
)
def test_impossible_options_are_refused(options, message):
    with pytest.raises(heurion.InputError, match=message):
        solve({"solver": options})


def test_direct_gives_the_top_k_by_out_degree_or_by_prior(tmp_path):
    def top(**settings):
        result = heurion.solve(GRAPH, k=5, settings={"solver.name": "direct"} | settings)
        return result.solution["nodes"]

    degrees = sorted(degree for _, degree in GRAPH.out_degree)
    assert (
        sorted(GRAPH.out_degree[node] for node in top(**{"solver.decoder": "degree"}))
        == degrees[-5:]
    )
    np.savetxt(path := tmp_path / "prior.txt", np.linspace(1, 0, 150))
    advised = {"solver.decoder": "key", "advisor": {"name": "file", "path": path}}
    assert top(**advised) == [0, 1, 2, 3, 4]
