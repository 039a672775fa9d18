"""The searches that move whole jobs and batches, and the solver on shops that need them."""

from itertools import permutations, product
from unittest.mock import Mock

import attrs
import numpy as np
import pytest
from support.odd_shops import earliest_starts, odd_shop
from support.walks import started

import heurion
from heurion.plugins.shop_search.stall import Stall
from heurion.plugins.shop_search.starts._insertion import JobInsertion
from heurion.plugins.shop_search.starts._loads import LoadAnnealer
from heurion.plugins.shop_search.starts.johnson import Johnson
from heurion.problems.shop import Shop, random_shop


def makespan(shop, order, option):
    return int((earliest_starts(shop, order, option) + shop.duration[option]).max())


def greatest_load(shop, order, option):
    load, mounted = {}, shop.opening.machine_family.copy()
    for op in order:
        machine = shop.machine[option[op]]
        time = shop.setup[machine, mounted[machine], shop.family[op]] + shop.duration[option[op]]
        load[machine] = load.get(machine, shop.opening.machine_time[machine]) + time
        mounted[machine] = shop.family[op]
    return max(load.values())


def run(search, iterations):
    made = 0
    while made < iterations:
        made += search.advance(20, made / iterations)
    return search.best()


def in_job_order(shop, jobs):
    return np.argsort(np.argsort(jobs)[shop.job], kind="stable")


def with_choices(shops):
    return [shop for shop in shops if shop.flexible or shop.has_setups]


@pytest.mark.parametrize("shop", with_choices(odd_shop(seed, 12, 4) for seed in range(40)))
def test_annealing_keeps_true_account_of_the_loads(shop):
    first = started(shop).best()
    annealer = LoadAnnealer(shop, first, 1)
    order, option = run(annealer, 200)
    assert np.array_equal(shop.owner[option], np.arange(shop.operations))
    assert annealer.best_makespan == greatest_load(shop, order, option)
    assert annealer.best_makespan <= greatest_load(shop, first.order, first.option)


@pytest.mark.parametrize("seed", range(6))
def test_annealing_finds_the_least_loads_of_a_tiny_shop(seed):
    shop = random_shop(seed, 2, 2, flexibility=2, longest_setup=50)
    choices = list(product(*map(range, shop.first_option, shop.first_option[1:])))
    least = min(greatest_load(shop, *each) for each in product(permutations(range(4)), choices))
    annealer = LoadAnnealer(shop, started(shop).best(), seed)
    run(annealer, 200)
    assert annealer.best_makespan == least


@pytest.mark.parametrize("seed", range(30))
def test_insertion_keeps_true_account_of_the_makespan(seed):
    shop = odd_shop(seed)
    insertion = JobInsertion(shop, seed)
    jobs, option = run(insertion, 400)
    assert insertion.best_makespan == makespan(shop, in_job_order(shop, jobs), option)


@pytest.mark.parametrize("seed", range(4))
def test_insertion_finds_the_best_order_of_a_small_flow_shop(seed):
    shop = random_shop(seed, 5, 4, longest_setup=seed % 2 * 40)
    shop = attrs.evolve(shop, machine=np.tile(np.arange(4), 5))
    insertion = JobInsertion(shop, seed)
    run(insertion, 2000)
    orders = (in_job_order(shop, jobs) for jobs in permutations(range(5)))
    assert insertion.best_makespan == min(makespan(shop, each, shop.quickest) for each in orders)


@pytest.mark.parametrize("seed", range(3))
def test_a_balanced_order_has_shorter_paths_between_the_stages_than_johnsons(seed):
    shop = random_shop(seed, 25, 8, routing="two-stage")
    late = shop.machine >= 4
    lag = np.where(late, shop.before(shop.duration * late), shop.after(shop.duration * ~late))

    def longest_path(places):
        work, lags = np.zeros((2, shop.jobs, 8))
        where = np.argsort(np.argsort(places))[shop.job], shop.machine
        work[where], lags[where] = shop.duration, 0.8 * lag
        heads, tails = work.cumsum(0) + lags, work[::-1].cumsum(0)[::-1] + lags
        return np.max(heads[:, :4].max(1) + tails[:, 4:].max(1))

    johnson, rng = Johnson(shop), np.random.default_rng(seed)
    assert longest_path(johnson.balanced_places(rng)) < longest_path(johnson.places())


def one_stage(duration, family=None, setup=None):
    jobs, machines = duration.shape
    setups = {}
    if family is not None:
        matrix = np.pad(setup, (1, 0))
        setups = {"family": family + 1, "setup": np.tile(matrix, (machines, 1, 1))}
    return Shop(
        first_operation=np.arange(jobs + 1),
        first_option=np.arange(jobs + 1) * machines,
        machines=machines,
        machine=np.tile(np.arange(machines), jobs),
        duration=duration.ravel(),
        **setups,
    )


def solve(shop, iterations):
    settings = {"solver.proofs": False}
    return heurion.solve(shop, iterations=iterations, threads=1, seed=1, settings=settings)


def test_each_line_gets_whole_families():
    shop = one_stage(np.full((120, 3), 5), np.arange(120) % 6, 40 - 40 * np.eye(6))
    assert solve(shop, 5000).objective == 40 * 5 + 40


def test_unrelated_machines_end_close_to_their_least_total_load():
    shop = one_stage(np.random.default_rng(1).integers(1, 100, (400, 6)))
    assert solve(shop, 8000).objective < 1.015 * shop.shortest.sum() / 6


def test_an_operation_off_the_critical_path_bridges_a_setup():
    # Family 2 takes 30 to follow family 1, but none if family 3 comes between. Only the last job,
    # which is finished long before, has that family.
    shop = one_stage(np.ones((3, 1)), np.arange(3), np.array([[0, 30, 0], [50, 0, 0], [0, 0, 0]]))
    shop = attrs.evolve(shop, opening=attrs.evolve(shop.opening, job_time=[10, 10, 0]))
    for load_weight, least in [(0, 42), (1, 13)]:
        walker = started(shop, load_weight=load_weight)
        walker.start(np.array([2, 0, 1]), shop.quickest)
        walker.advance(50)
        assert walker.best_makespan == least


def test_full_machines_exchange_operations():
    shop = one_stage(np.repeat([[50], [40], [30], [40]], 2, axis=1))
    for load_weight, least in [(0, 90), (1, 80)]:
        walker = started(shop, load_weight=load_weight)
        walker.start(np.array([0, 1, 3, 2]), np.array([0, 2, 5, 7]))
        walker.advance(1)
        assert walker.best_makespan == least


@pytest.mark.parametrize(
    ("time_is_default", "operations", "walk_ends", "stops"),
    [
        (True, 10, [7] * 40, True),
        (False, 10, [7] * 40, False),
        (True, 400, [7] * 40, False),
        (True, 10, [7] + [8] * 39, False),
        (True, 10, [9] * 15 + [7] * 25, False),
    ],
)
def test_only_a_clearly_converged_search_ends_early(time_is_default, operations, walk_ends, stops):
    search = Mock(time_is_default=time_is_default, iterations=0)
    search.instance.operations = operations
    stall = Stall(search, proofs=False)
    for makespan in walk_ends:
        search.iterations += 1000
        stall.record((makespan,))
    assert search.stop.called == stops


def test_a_slice_is_bounded_by_counted_work():
    family = np.arange(2000) % 40
    walker = started(one_stage(np.ones((2000, 1)), family, 9 - 9 * np.eye(40)))
    assert walker.advance(10**6) < 20
