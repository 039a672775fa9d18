import numpy as np
import pytest
from support.odd_shops import odd_shop
from support.walks import started

from heurion.plugins.shop_search.kernel._graph import Graph
from heurion.plugins.shop_search.population import Population, relink
from heurion.plugins.shop_search.starts.initial import InitialSchedules
from heurion.plugins.shop_search.starts.johnson import Johnson
from heurion.problems.shop import random_shop
from heurion.problems.shop.dispatching import DISPATCH, MACHINE

SHOP = random_shop(1, 8, 4)


def some_schedule(shop, seed):
    return started(shop, seed).best()


def members(population):
    """All members but the worst, which is never among the best two of three."""
    rng = np.random.default_rng(0)
    return {parent for _ in range(60) for parent in population.parents(rng)}


@pytest.mark.parametrize("seed", range(40))
def test_a_child_is_feasible_and_keeps_what_its_parents_share(seed):
    shop, rng = odd_shop(seed), np.random.default_rng(seed)
    first, second = some_schedule(shop, 1), some_schedule(shop, 2)
    order, option, _ = relink(shop, first, second, 0.5, rng)
    Graph(shop).load(order, option)
    assert np.all((option == first.option) | (option == second.option))

    order, option, _ = relink(shop, first, first, 0.5, rng)
    child = Graph(shop)
    child.load(order, option)
    assert np.array_equal(child.schedule().start, first.start)


@pytest.mark.parametrize("by_job", [0, 1])
def test_a_child_lies_between_its_parents(by_job):
    first, second = some_schedule(SHOP, 1), some_schedule(SHOP, 2)
    order = relink(SHOP, first, second, by_job, np.random.default_rng(1)).order

    def apart(one, other):
        ahead = [np.subtract.outer(rank, rank) < 0 for rank in map(np.argsort, (one, other))]
        return np.sum((ahead[0] != ahead[1]) & np.equal.outer(SHOP.machine, SHOP.machine))

    for parent in first, second:
        assert 0 < apart(order, parent.order) < apart(first.order, second.order)


def test_the_worst_member_leaves_and_later_levels_break_ties():
    population, schedules = Population(SHOP, 3, 0), [some_schedule(SHOP, i) for i in range(5)]
    for levels, schedule in zip([(0, 9), (0, 5), (1, 0), (0, 7), (0, 6)], schedules, strict=True):
        population.admit(levels, schedule, 0)
    assert members(population) == {schedules[1], schedules[4]}


def test_levels_are_compared_exactly():
    population, schedules = Population(SHOP, 3, 0), [some_schedule(SHOP, i) for i in range(4)]
    for excess, schedule in zip([3, 2, 1, 0], schedules, strict=True):
        population.admit((2**60 + excess,), schedule, 0)
    assert members(population) == set(schedules[2:])


@pytest.mark.parametrize(("progress", "both_stay"), [(0, False), (1, True)])
def test_close_members_may_both_stay_only_at_the_end(progress, both_stay):
    population, walker = Population(SHOP, 3, 0.5), started(SHOP, 0)
    original = walker.best()
    population.admit((1,), original, 0)
    for seed in range(1, 4):
        population.admit((10 + seed,), some_schedule(SHOP, seed), 0)
    walker.advance(1)
    neighbour = walker.graph.schedule()
    population.admit((2,), neighbour, progress)
    assert original in members(population)
    assert (neighbour in members(population)) == both_stay


@pytest.mark.parametrize("seed", range(20))
def test_initial_schedules_are_feasible_and_varied(seed):
    shop = odd_shop(seed) if seed else SHOP
    rules = {"dispatch": DISPATCH.builtin("evolved"), "machine": MACHINE.builtin("eet")}
    initial, rng = InitialSchedules(shop, rules), np.random.default_rng(seed)
    drawn = [initial.draw(rng) for _ in range(6)]
    for order, option, _ in drawn:
        Graph(shop).load(order, option)
        assert np.array_equal(shop.owner[option], np.arange(shop.operations))
    assert seed or len({start.order.tobytes() for start in drawn}) > 3


def test_johnsons_order_begins_with_the_jobs_that_reach_the_late_machines_soonest():
    shop = random_shop(1, 12, 2, routing="two-stage")
    johnson, (early, late) = Johnson(shop), shop.duration.reshape(-1, 2).T + 1
    assert johnson.flow == pytest.approx(1)
    assert Johnson(random_shop(1, 50, 10)).flow < 0.1
    order = np.argsort(johnson.places())
    assert np.all(np.diff((early > late)[order].astype(int)) >= 0)
