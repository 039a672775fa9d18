import attrs
import numpy as np
import pytest
from support.odd_shops import earliest_starts, odd_shop

from heurion.plugins.shop_search._graph import Graph
from heurion.plugins.shop_search.slots import TENURE, WEIGHT_UPDATE
from heurion.plugins.shop_search.starts import random_start
from heurion.plugins.shop_search.walker import trajectory
from heurion.problems.shop import random_shop
from heurion.problems.shop.checker import makespan


def started(shop, seed=0, weights="none", tenure=None):
    rules = {
        "weight_update": (WEIGHT_UPDATE.compile if "def" in weights else WEIGHT_UPDATE.builtin)(
            weights
        ),
        "tenure": TENURE.compile(tenure) if tenure else TENURE.builtin(TENURE.default),
    }
    rng = np.random.default_rng(seed)
    path = trajectory(shop, rules, rng)
    path.start(*random_start(shop, rng))
    path.progress = 0.5
    return path


@pytest.mark.parametrize("seed", range(150))
def test_every_move_leaves_a_feasible_schedule_with_exact_heads_and_tails(seed):
    shop = odd_shop(seed)
    path, fresh = started(shop, seed, ["none", "awls"][seed % 2]), Graph(shop)
    for _ in range(25):
        path.advance(1 + seed % 3 * 7, target=-1)
        now = path.graph.schedule()
        # The checker also proves that the order is topological, so that there is no cycle.
        assert makespan(shop, now) == path.graph.makespan
        assert now.start.tolist() == earliest_starts(shop, now.order, now.option)
        fresh.load(now.order, now.option)
        assert np.array_equal(fresh.tails(), path.graph.tails())
    assert makespan(shop, path.best()) == path.best_makespan <= path.graph.makespan


def test_a_trajectory_stops_at_its_patience_and_at_its_target():
    path = started(random_shop(1, 10, 10))
    assert path.advance(10**6, patience=50) < 10**6
    assert path.stagnation == 50
    assert path.advance(10, target=path.best_makespan) == 0


def visited(path):
    return [path.advance(1) and path.graph.makespan for _ in range(300)]


@pytest.mark.parametrize(
    "name", [name for name in WEIGHT_UPDATE.inputs if name not in ("weight", "mean_duration")]
)
def test_each_input_reaches_the_weight_rule(name):
    shop = random_shop(1, 10, 10)
    rule = f"def f(weight, {name}): return 50 * abs(sin(SOURCE)), 0"
    with_input = visited(started(shop, weights=rule.replace("SOURCE", name)))
    assert with_input != visited(started(shop, weights=rule.replace("SOURCE", "0")))


def test_a_span_keeps_a_weight_alive():
    shop = random_shop(1, 10, 10)
    lasting = visited(started(shop, weights="def f(): return 500, 10, 1000"))
    assert lasting != visited(started(shop, weights="def f(): return 0, 10, 1000"))


def test_holding_the_moves_that_serve_johnsons_order_helps_on_two_stages():
    def total(sign):
        rule = f"def f(johnson, moved): return {sign} * 500 * johnson * moved, 0, 300"
        paths = [started(random_shop(i, 30, 10, routing="two-stage"), i, rule) for i in range(4)]
        return sum(path.advance(8000) and path.best_makespan for path in paths)

    assert total(1) < min(total(0), total(-1))


def test_weights_do_nothing_once_they_have_faded():
    shop = random_shop(1, 10, 10)
    faded = visited(started(shop, weights="def f(): return 500, 10"))
    assert faded == visited(started(shop, weights="def f(): return 0, 10"))


def test_without_a_tenure_the_search_cycles():
    shop = random_shop(1, 10, 10)
    paths = started(shop, tenure="def f(): return 0"), started(shop)
    for path in paths:
        path.advance(5000)
    assert paths[0].best_makespan > paths[1].best_makespan


@pytest.mark.parametrize("value", ["inf", "-inf", "inf - inf", "1e300 * 1e300"])
def test_wild_rules_cannot_break_the_search(value):
    shop = random_shop(1, 6, 6, flexibility=2)
    path = started(shop, 0, f"def f(): return {value}, {value}", f"def f(): return {value}")
    path.advance(500)
    assert makespan(shop, path.best()) == path.best_makespan


def test_a_critical_job_does_not_trap_the_search_among_equal_machines():
    shop = random_shop(1, 15, 15, flexibility=4)
    shop = attrs.evolve(shop, duration=shop.duration[shop.first_option[shop.owner]])
    paths = [started(shop, seed) for seed in range(12)]
    for path in paths:
        path.advance(3000)
    best = [path.best_makespan for path in paths]
    assert max(best) < 1.05 * min(best)
