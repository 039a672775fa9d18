import attrs
import numpy as np
import pytest
from support.odd_shops import earliest_starts, makespan, odd_shop
from support.walks import started

from heurion.plugins.shop_search.kernel._graph import Graph
from heurion.problems.shop import random_shop


@pytest.mark.parametrize("seed", range(150))
def test_every_move_leaves_a_feasible_schedule_with_exact_heads_and_tails(seed):
    shop = odd_shop(seed)
    walker, fresh = (
        started(shop, seed, ["none", "awls"][seed % 2], load_weight=seed // 2 % 2),
        Graph(shop),
    )
    for _ in range(25):
        walker.advance(1 + seed % 3 * 7, target=-1)
        now = walker.graph.schedule()
        # The checker also proves that the order is topological, so that there is no cycle.
        assert makespan(shop, now) == walker.graph.makespan
        assert now.start.tolist() == earliest_starts(shop, now.order, now.option)
        fresh.load(now.order, now.option)
        assert np.array_equal(fresh.tails(), walker.graph.tails())
    assert makespan(shop, walker.best()) == walker.best_makespan <= walker.graph.makespan


def test_a_trajectory_stops_at_its_patience_and_at_its_target():
    walker = started(random_shop(1, 10, 10))
    assert walker.advance(10**6, patience=50) < 10**6
    assert walker.stagnation == 50
    assert walker.advance(10, target=walker.best_makespan) == 0


def visited(walker):
    return [walker.advance(1) and walker.graph.makespan for _ in range(300)]


def test_a_span_keeps_a_weight_alive():
    shop = random_shop(1, 10, 10)
    lasting = visited(started(shop, weights="def f(): return 500, 10, 1000"))
    assert lasting != visited(started(shop, weights="def f(): return 0, 10, 1000"))


def test_holding_the_moves_that_serve_johnsons_order_helps_on_two_stages():
    def total(sign):
        rule = f"def f(johnson, moved): return {sign} * 500 * johnson * moved, 0, 300"
        walkers = [started(random_shop(i, 30, 10, routing="two-stage"), i, rule) for i in range(4)]
        return sum(walker.advance(8000) and walker.best_makespan for walker in walkers)

    assert total(1) < min(total(0), total(-1))


def test_weights_do_nothing_once_they_have_faded():
    shop = random_shop(1, 10, 10)
    faded = visited(started(shop, weights="def f(): return 500, 10"))
    assert faded == visited(started(shop, weights="def f(): return 0, 10"))


def test_without_a_tenure_the_search_cycles():
    shop = random_shop(1, 10, 10)
    walkers = started(shop, tenure="def f(): return 0"), started(shop)
    for walker in walkers:
        walker.advance(5000)
    assert walkers[0].best_makespan > walkers[1].best_makespan


@pytest.mark.parametrize("value", ["inf", "-inf", "inf - inf", "1e300 * 1e300"])
def test_wild_rules_cannot_break_the_search(value):
    shop = random_shop(1, 6, 6, flexibility=2)
    walker = started(shop, 0, f"def f(): return {value}, {value}", f"def f(): return {value}")
    walker.advance(500)
    assert makespan(shop, walker.best()) == walker.best_makespan


def test_a_critical_job_does_not_trap_the_search_among_equal_machines():
    shop = random_shop(1, 15, 15, flexibility=4)
    shop = attrs.evolve(shop, duration=shop.duration[shop.first_option[shop.owner]])
    walkers = [started(shop, seed) for seed in range(12)]
    for walker in walkers:
        walker.advance(3000)
    best = [walker.best_makespan for walker in walkers]
    assert max(best) < 1.05 * min(best)


@pytest.mark.parametrize("order", [[1, 0, 2, 3], [0, 1, 2, 2], [0, 1, 2]])
def test_a_graph_refuses_an_order_that_is_not_topological(order):
    with pytest.raises(ValueError, match="each operation after"):
        Graph(random_shop(1, 2, 2)).load(np.array(order), np.arange(4))
