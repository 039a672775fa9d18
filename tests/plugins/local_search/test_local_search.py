"""The search with costs in plain Python, against brute force."""

import networkx as nx
import numpy as np
import pytest
from support import knapsack
from support.costs import Packing, Staffing, Tardiness, optimum, solve, table, varied

import heurion
from heurion import HeurionError, InputError
from heurion.plugins.local_search._annealer import BIN_SHIFT
from heurion.plugins.local_search.control import temperature_for, wheel

each_problem = pytest.mark.parametrize("problem", [Tardiness, Packing, Staffing])


def by_difference(function, move):
    """A delta that makes its move on a copy, as the manual defines that move."""

    def delta(instance, solution, *arguments):
        moved = solution.copy()
        move(moved, *arguments)
        return function(instance, moved) - function(instance, solution)

    return delta


def reverse(order, i, j):
    assert 0 <= i < j - 1 < len(order) > j - i
    order[i:j] = order[i:j][::-1]


def shift(order, i, j, k):
    assert 0 <= i < j < k <= len(order) > k - i
    order[i:k] = [*order[j:k], *order[i:j]]


def swap(order, i, j):
    assert 0 <= i < j
    order[[i, j]] = order[[j, i]]


def flip(chosen, item):
    chosen[item] ^= True


def regroup(group_of, item, group):
    assert group_of[item] != group
    group_of[item] = group


def with_deltas(problem):
    if problem is Tardiness:
        moves = {"reversal_delta": reverse, "shift_delta": shift, "swap_delta": swap}
        deltas = {name: by_difference(problem.cost, move) for name, move in moves.items()}
    else:
        move = flip if problem is Packing else regroup
        names = "cost", "violation"
        deltas = {f"{name}_delta": by_difference(getattr(problem, name), move) for name in names}
    return varied(problem, **deltas)


@each_problem
@pytest.mark.parametrize("size", [1, 2, 3, 6])
def test_it_finds_the_optimum(problem, size):
    instance = table(size, seed=size)
    assert solve(problem, instance).objective == optimum(problem, instance)


@each_problem
def test_exact_deltas_change_nothing_but_the_speed(problem):
    plain, hinted = (solve(kind, table(14), 6) for kind in (problem, with_deltas(problem)))
    assert (plain.solution, plain.notes) == (hinted.solution, hinted.notes)


@pytest.mark.parametrize(
    ("problem", "name", "move"),
    [(Tardiness, "shift_delta", r"i=\d+, j=\d+, k="), (Packing, "violation_delta", r"item \d")],
)
def test_a_wrong_delta_is_named_with_its_move(problem, name, move):
    with pytest.raises(InputError, match=f"{name} gives .* for {move}"):
        solve(varied(problem, **{name: lambda *_: 7}), table(9))


def test_a_delta_that_goes_wrong_late_is_caught_too():
    calls, exact = iter(range(10**6)), by_difference(Tardiness.cost, swap)
    late = varied(Tardiness, swap_delta=lambda *move: exact(*move) - 500 * (next(calls) > 900))
    with pytest.raises(InputError, match="deltas add up to"):
        solve(late, table(6), 80)


POINTS = np.random.default_rng(0).permutation((np.arange(10) + 1j * np.arange(10)[:, None]).ravel())
DISTANCE = np.abs(POINTS - POINTS[:, None])
"""A shuffled grid, whose shortest tour is 100 long. A random one is over 500."""
Tour = varied(Tardiness, cost=lambda _, order: DISTANCE[order, order[np.arange(-1, 99)]].sum())


def test_it_learns_the_neighbours_of_a_tour():
    result = solve(Tour, np.ones(100), 200)
    assert result.objective < 112
    assert "near" in next(iter(result.notes["moves"]))


def test_neighbours_or_a_square_table_give_a_good_start():
    named = varied(Tour, neighbours=lambda *_: DISTANCE.argsort()[:, 1:5])
    assert solve(named, np.ones(100), 1).objective < 150
    assert solve(Tour, DISTANCE, 1).objective < 150
    assert solve(Tour, np.ones(100), 1).objective > 300


@pytest.mark.parametrize("near", [[[1], [0]], [[1], [0], [3]], [[1], [0, 2], [1]], np.ones((3, 1))])
def test_bad_neighbours_never_reach_the_kernel(near):
    with pytest.raises(InputError, match="neighbours must return 3 rows"):
        solve(varied(Tardiness, neighbours=lambda *_: near), table(3))


@pytest.mark.parametrize("count", [0, 4, 12])
def test_a_fixed_count_holds(count):
    instance = table(12)
    result = solve(varied(Packing, violation=None, count=lambda *_: count), instance, 5)
    assert result.objective == np.sort(instance[:, 0])[12 - count :].sum()


def test_a_cover_is_at_least_as_good_as_the_greedy_one():
    rng = np.random.default_rng(0)
    prices, holds = rng.integers(1, 100, 150), rng.random((150, 40)) < 0.1
    greedy = []
    while (uncovered := ~holds[greedy].any(axis=0)).any():
        greedy.append(np.argmax(holds[:, uncovered].sum(axis=1) / prices))
    cover = varied(
        Packing,
        maximize=False,
        cost=lambda _, chosen: prices[chosen].sum(),
        violation=lambda _, chosen: (~holds[chosen].any(axis=0)).sum(),
    )
    assert solve(cover, np.ones(150)).objective <= prices[greedy].sum()


def bin_packing(capacities):
    return varied(
        Staffing,
        groups=lambda *_: len(capacities),
        cost=lambda _, bin_of: len(set(bin_of.tolist())),
        violation=lambda sizes, bin_of: (
            (np.bincount(bin_of, sizes, len(capacities)) - capacities).clip(0).sum()
        ),
    )


@pytest.mark.parametrize("bins", [9, 10, 30])
def test_it_needs_fewer_bins_than_first_fit_decreasing(bins):
    sizes = np.repeat([51, 27, 26, 23], [6, 6, 6, 12])  # Johnson's worst case, which takes it 11
    assert solve(bin_packing([100] * bins), sizes, 100).objective == 9


def test_bins_that_differ_are_not_taken_for_alike():
    assert solve(bin_packing([5, 5, 5, 20]), np.full(4, 5)).solution == [3, 3, 3, 3]


def test_an_infinite_cost_forbids_a_solution():
    def cost(table, order):
        return Tardiness.cost(table, order) if order[2] == 0 else np.inf

    problem, instance = varied(Tardiness, cost=cost), table(6)
    assert solve(problem, instance).objective == optimum(problem, instance)


def test_without_a_feasible_solution_it_says_how_near_it_came():
    never = varied(Packing, violation=lambda table, chosen: 2 + abs(chosen.sum() - 3))
    with pytest.raises(HeurionError, match="the nearest has a violation of 2"):
        solve(never, table(8), 3)


def test_the_scale_of_the_cost_does_not_matter():
    tiny = varied(Tardiness, cost=lambda *solution: Tardiness.cost(*solution) / 2**60)
    assert solve(tiny, table(30)).solution == solve(Tardiness, table(30)).solution


@each_problem
def test_it_goes_on_from_a_start(problem):
    earlier = solve(problem, table(60), 15)
    warm, cold = (solve(problem, table(60), 2, start=start, seed=2) for start in (earlier, None))
    sign = -1 if problem.maximize else 1
    assert sign * warm.objective <= sign * earlier.objective < sign * cold.objective


def test_a_prior_says_what_goes_early(tmp_path):
    np.savetxt(path := tmp_path / "prior.txt", [0.2, 0.9, 0.1, 0.5])
    flat = varied(Tardiness, cost=lambda *_: 0)
    for solver in ("local-search", "direct"):
        settings = {"solver.name": solver, "advisor": {"name": "file", "path": path}}
        assert solve(flat, table(4), 1, settings=settings).solution == [1, 3, 0, 2]


def test_ctrl_c_in_a_cost_keeps_the_best_so_far():
    seen = []

    def cost(table, order):
        seen.append(Tardiness.cost(table, order))
        if len(seen) == 90:
            raise KeyboardInterrupt
        return seen[-1]

    with pytest.raises(heurion.Interrupted) as interrupt:
        solve(varied(Tardiness, cost=cost), table(30))
    assert interrupt.value.result.objective == min(seen[:89])


@each_problem
def test_brkga_solves_these_problems_too(problem):
    result = solve(problem, table(5), 20, settings={"solver.name": "brkga"})
    assert result.objective == optimum(problem, table(5))


def test_it_runs_on_the_keys_of_a_decoder_in_python():
    found = knapsack.solve({"solver.name": "local-search"}, iterations=50)
    assert found.objective > knapsack.solve({"solver.name": "brkga"}, iterations=30).objective


def test_it_runs_on_the_keys_of_a_compiled_decoder_on_all_threads():
    graph = nx.disjoint_union_all(nx.star_graph(leaves) for leaves in range(1, 9))
    settings = {"solver": {"name": "local-search", "decoder": "key"}}
    result = heurion.solve(graph, k=3, d=1, iterations=51, threads=2, settings=settings)
    assert result.objective == 9 + 8 + 7
    assert result.iterations <= 51


def test_on_keys_it_is_not_behind_brkga_at_as_many_decodes():
    def makespan(solver, iterations):
        settings = {"solver.name": solver}
        return heurion.solve("ta05", iterations=iterations, threads=1, settings=settings)

    found = makespan("local-search", 102)
    assert found.iterations == 102
    assert found.objective <= 1.01 * makespan("brkga-diverse", 60).objective


@pytest.mark.parametrize("method", ["size", "groups", "neighbours"])
def test_a_fault_in_any_method_is_named_with_its_line(method):
    with pytest.raises(InputError, match=f"{method} failed: AttributeError") as caught:
        solve(varied(Staffing, **{method: lambda _, table: table.jobs}), table(5))
    assert caught.value.file == __file__


def test_keys_that_a_decoder_rewrites_are_kept():
    seen = []

    class Rounding(knapsack.Prefix):
        def decode(self, search, keys, prior):
            seen.append(np.count_nonzero(keys != keys.round(1)))
            keys[:] = keys.round(1)
            return super().decode(search, keys, prior)

    solve(
        knapsack.Knapsack, knapsack.INSTANCE, 2, Rounding, settings={"solver.name": "local-search"}
    )
    assert seen[0] == 60
    assert max(seen[-100:]) == 1  # the one key that a move has drawn anew


def test_the_temperature_gives_the_acceptance_that_is_asked_for():
    rises = np.zeros(1 << 14)
    rises[np.array([1.0, 48.0]).view(int) >> BIN_SHIFT] = 1, 3
    temperature = temperature_for(rises, 0.4)
    accepted = (np.exp(-1 / temperature) + 3 * np.exp(-48 / temperature)) / 4
    assert accepted == pytest.approx(0.4, rel=0.02)


def test_the_wheel_follows_the_shares():
    assert np.bincount(wheel(np.array([1.0, 0, 3]))).tolist() == [512, 0, 1536]
