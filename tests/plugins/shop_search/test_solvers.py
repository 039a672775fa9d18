import pytest
from support.odd_shops import odd_shop, optimum, tiny_shop

import heurion
from heurion.problems.shop import random_shop


def solve(shop, solver, **arguments):
    arguments = {"threads": 1, "iterations": 3000, **arguments}
    return heurion.solve(shop, problem="fjsp-sdst", settings={"solver.name": solver}, **arguments)


@pytest.mark.parametrize("seed", range(120))
def test_tiny_shops_reach_the_optimum_and_no_bound_exceeds_it(seed):
    shop = tiny_shop(seed)
    result = solve(shop, "memetic")
    assert result.bound <= optimum(shop) == result.objective


@pytest.mark.parametrize("solver", ["ns4s", "memetic", "brkga", "dispatch"])
@pytest.mark.parametrize("seed", range(15))
def test_any_shop_gets_a_checked_schedule(solver, seed):
    shop = odd_shop(seed)
    result = solve(shop, solver, iterations=10 if solver == "brkga" else 500, threads=1 + seed % 2)
    assert heurion.check(shop, result) == result.objective >= result.bound


@pytest.mark.parametrize("solver", ["ns4s", "memetic"])
def test_a_seed_and_iterations_repeat_a_run(solver):
    shop = random_shop(3, 10, 10)
    first, again, other = (solve(shop, solver, seed=seed) for seed in (1, 1, 2))
    assert first.solution == again.solution != other.solution
    assert first.iterations == 3000


@pytest.mark.parametrize("solver", ["ns4s", "memetic"])
def test_the_search_ends_at_the_bound(solver):
    result = solve(random_shop(1, 30, 3), solver, iterations=10**7)
    assert result.status == "optimal"
    assert result.iterations < 10**5


@pytest.mark.parametrize("solver", ["ns4s", "memetic"])
def test_a_start_is_never_lost(solver):
    shop = random_shop(3, 10, 10)
    good = solve(shop, "memetic", iterations=20_000)
    assert solve(shop, solver, iterations=5, start=good).objective <= good.objective
