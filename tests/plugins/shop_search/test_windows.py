import numpy as np
import pytest
from support.odd_shops import odd_shop
from support.walks import started

import heurion
from heurion.plugins.shop_search.kernel._graph import Graph
from heurion.plugins.shop_search.starts.initial import random_start
from heurion.plugins.shop_search.walker import Start
from heurion.plugins.shop_search.windows import Sweep
from heurion.problems.shop import random_shop
from heurion.problems.shop.checker import check


def through(shop, start):
    """The longest path through each operation, and the schedule."""
    graph = Graph(shop)
    graph.load(start.order, start.option)
    return (graph.schedule().start + graph.tails()).tolist(), graph.schedule()


def improve(part):
    walker = started(part[0], load_weight=1)
    walker.start(*part[1])
    walker.advance(30)
    return walker.best()


@pytest.mark.parametrize("seed", range(60))
def test_a_window_sees_the_longest_path_through_its_operations(seed):
    shop, rng = odd_shop(seed, 8, 6), np.random.default_rng(seed)
    start = random_start(shop, rng)
    lengths, before = through(shop, start)

    def keep(window):
        seen, schedule = through(*window)
        for length in seen:
            lengths.remove(length)
        return schedule

    after = Sweep(shop, start, rng.random()).run(7, 3, keep)
    assert (after.end.tolist(), lengths) == (before.end.tolist(), [])


@pytest.mark.parametrize("seed", range(60))
def test_a_sweep_gives_a_feasible_schedule_that_without_setups_is_no_worse(seed):
    shop, rng = odd_shop(seed, 8, 6), np.random.default_rng(seed)
    start = random_start(shop, rng)
    schedule = Sweep(shop, start, rng.random()).run(9, 4, improve)
    check(shop, schedule)
    assert shop.has_setups or schedule.end.max() <= max(through(shop, start)[0])


@pytest.mark.parametrize("seed", range(40))
def test_parts_that_are_improved_at_once_never_spoil_each_other(seed):
    shop, rng = random_shop(seed, 8, 6, flexibility=1 + seed % 2), np.random.default_rng(seed)
    walker = started(shop, seed)
    walker.advance(20)
    sweep = Sweep(shop, Start.of(walker.best()), rng.random())
    parts = sweep.split(2 + seed % 3, rng)
    assert {max(through(*part)[0]) for part in parts} == {walker.best_makespan}
    schedule = sweep.join([improve(part) for part in parts])
    check(shop, schedule)
    assert schedule.end.max() <= walker.best_makespan


@pytest.mark.parametrize("threads", [1, 2])
def test_a_large_shop_improves_on_dispatching(threads):
    shop = random_shop(1, 55, 50)
    dispatched = heurion.solve(shop, settings={"solver.name": "dispatch"})
    assert heurion.solve(shop, iterations=3000, threads=threads).objective < dispatched.objective


def test_a_shop_too_small_to_split_is_refined_whole():
    settings = {"solver.windows_above": 0, "solver.proofs": False}
    result = heurion.solve(random_shop(3, 4, 4), iterations=500, threads=20, settings=settings)
    assert result.objective == 335
