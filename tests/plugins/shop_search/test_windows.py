import numpy as np
import pytest
from support.odd_shops import makespan, odd_shop

import heurion
from heurion.plugins.shop_search.initial import random_start
from heurion.plugins.shop_search.kernel._graph import Graph
from heurion.plugins.shop_search.slots import TENURE, WEIGHT_UPDATE
from heurion.plugins.shop_search.walker import make_walker
from heurion.plugins.shop_search.windows import Sweep
from heurion.problems.shop import random_shop

RULES = {"weight_update": WEIGHT_UPDATE.builtin("none"), "tenure": TENURE.builtin("tuned")}


def loaded(shop, order, option):
    graph = Graph(shop)
    graph.load(order, option)
    return graph


@pytest.mark.parametrize("seed", range(60))
def test_a_window_sees_the_longest_path_through_its_operations(seed):
    shop, rng = odd_shop(seed, 8, 6), np.random.default_rng(seed)
    whole = loaded(shop, *random_start(shop, rng))
    through = (whole.schedule().start + whole.tails()).tolist()

    def keep(window, order, option):
        graph = loaded(window, order, option)
        for length in (graph.schedule().start + graph.tails()).tolist():
            through.remove(length)
        return graph.schedule()

    value, _ = Sweep(shop, whole.schedule(), rng.random()).run(7, 3, keep)
    assert (value, through) == (whole.makespan, [])


@pytest.mark.parametrize("seed", range(60))
def test_a_sweep_gives_a_feasible_schedule_that_without_setups_is_no_worse(seed):
    shop, rng = odd_shop(seed, 8, 6), np.random.default_rng(seed)
    whole = loaded(shop, *random_start(shop, rng))

    def improve(window, order, option):
        walker = make_walker(window, RULES, rng)
        walker.start(order, option)
        walker.advance(30)
        return walker.best()

    value, schedule = Sweep(shop, whole.schedule(), rng.random()).run(9, 4, improve)
    assert makespan(shop, schedule) == value
    assert shop.has_setups or value <= whole.makespan


@pytest.mark.parametrize("threads", [1, 2])
def test_a_large_shop_improves_on_dispatching(threads):
    shop = random_shop(1, 55, 50)
    dispatched = heurion.solve(shop, settings={"solver.name": "dispatch"})
    assert heurion.solve(shop, iterations=3000, threads=threads).objective < dispatched.objective
