"""Flat costs, for which the search finds a model: loads of groups, and conflicts between items."""

import networkx as nx
import numpy as np
import pytest
from support.costs import Staffing, solve, varied

from heurion.plugins.local_search import spaces

MACHINES = 8
TIMES = np.random.default_rng(0).integers(1, 100, (60, MACHINES))
SIZES = np.repeat([15, 14, 13, 12, 11, 10, 9, 8], [2, 2, 2, 2, 2, 2, 2, 3])
"""Graham's worst case for longest first, which ends at 31 where 24 is possible."""
GRAPH = nx.gnp_random_graph(60, 0.5, seed=1)
EDGES = np.array(GRAPH.edges)


def loads(times, machine):
    return np.bincount(machine, times[np.arange(len(times)), machine], times.shape[1])


def balancing(cost, **members):
    return varied(
        Staffing, **{"groups": lambda *_: MACHINES, "violation": None} | members, cost=cost
    )


def colouring(extra=lambda _: 0):
    return varied(
        Staffing,
        size=lambda *_: len(GRAPH),
        groups=lambda *_: len(GRAPH),
        cost=lambda _, colour: colour.max() + 1,
        violation=lambda _, colour: 2 * np.equal(*colour[EDGES.T]).sum() + extra(colour),
    )


@pytest.fixture
def models(monkeypatch):
    """The model that each search has found, or None."""
    found, find = [], spaces.SolutionSpace._find_model

    def record(space):
        found.append(find(space))
        return found[-1]

    monkeypatch.setattr(spaces.SolutionSpace, "_find_model", record)
    return found


@pytest.mark.parametrize("instance", [TIMES, np.ones(60)], ids=["read", "measured"])
def test_unrelated_machines_end_earlier_than_by_the_greedy_rule(instance):
    ends = np.zeros(MACHINES)
    for row in sorted(TIMES, key=min, reverse=True):
        machine = (ends + row).argmin()
        ends[machine] += row[machine]
    problem = balancing(lambda _, machine: loads(TIMES, machine).max())
    assert solve(problem, instance, 100).objective < ends.max()


@pytest.mark.parametrize(
    ("summary", "maximize", "best"), [(np.max, False, 24), (np.ptp, False, 0), (np.min, True, 24)]
)
def test_equal_machines_are_balanced(models, summary, maximize, best):
    problem = balancing(
        lambda sizes, machine: summary(np.bincount(machine, sizes, MACHINES)), maximize=maximize
    )
    sizes = np.tile(SIZES, 3)
    assert solve(problem, sizes, 50).objective == 3 * best
    assert (np.abs(models[0].weights) == sizes[:, None]).all()


def test_speeds_and_earlier_work_are_measured(models):
    speeds, busy = np.arange(1, MACHINES + 1), np.arange(MACHINES)
    problem = balancing(lambda sizes, at: (busy + np.bincount(at, sizes, MACHINES) / speeds).max())
    solve(problem, TIMES[:, 0])
    assert models[0].weights == pytest.approx(TIMES[:, :1] / speeds)
    assert models[0].offsets == pytest.approx(busy)


def test_a_guide_does_not_bar_the_way_to_a_feasible_solution(models):
    problem = balancing(
        lambda times, machine: loads(times, machine).max(),
        violation=lambda _, machine: (machine[:10] != 0).sum(),
    )
    assert solve(problem, TIMES, 100).objective == TIMES[:10, 0].sum()
    assert models[0]


@pytest.mark.parametrize(
    "cost",
    [
        lambda times, machine: loads(times, machine).sum(),
        lambda times, machine: np.ptp(loads(times, machine)),
        lambda times, machine: np.sort(loads(times, machine))[-2:].sum(),
        lambda times, machine: times[np.arange(60), machine].max(),
        lambda times, machine: loads(times, machine).max() if machine[0] else np.inf,
    ],
)
def test_other_costs_are_not_taken_for_loads(models, cost):
    solve(balancing(cost), TIMES)
    assert models == [None]


@pytest.mark.parametrize("instance", [nx.to_numpy_array(GRAPH), EDGES, (60, EDGES.T)])
def test_colouring_starts_level_with_dsatur_and_gets_ahead(instance):
    colours = max(nx.greedy_color(GRAPH, "DSATUR").values()) + 1
    assert solve(colouring(), instance, 1).objective <= colours
    assert solve(colouring(), instance, 400).objective < colours


def test_pairs_that_are_only_part_of_the_violation_are_no_model(models):
    problem = colouring(lambda colour: np.maximum(np.bincount(colour) - 4, 0).sum())
    assert solve(problem, EDGES, 50).objective >= 15
    assert models == [None]
