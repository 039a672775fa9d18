"""CP-SAT's model against brute force, and its turns within a search."""

import subprocess
import sys
from types import SimpleNamespace

import attrs
import numpy as np
import pytest
from support.tiny_shops import all_values, tiny_shop

import heurion
from heurion.plugins.cpsat import Prover
from heurion.problems.shop import Calendar, Mode, ShopBuilder, random_shop
from heurion.problems.shop.objectives import evaluate
from heurion.problems.shop.retiming import lay_out

CPSAT = {"solver.name": "cpsat"}


def solve(shop, **more):
    return heurion.solve(shop, problem="shop", settings=CPSAT, threads=1, **more)


@pytest.mark.parametrize("seed", range(100, 160))
def test_it_proves_the_optimum_of_every_level(seed):
    shop, searches = tiny_shop(seed), []
    values = [np.round(each, 9).tolist() for each in all_values(shop)]
    if values:
        assert solve(shop, watch=searches.append).levels == pytest.approx(min(values))
        assert searches[0].proved
    else:
        with pytest.raises(heurion.InputError, match="has no schedule"):
            solve(shop)


@pytest.mark.parametrize(("when_closed", "makespan"), [(False, 14), (True, 11)])
def test_a_setup_counts_open_time_unless_the_shop_says_otherwise(when_closed, makespan):
    builder = ShopBuilder()
    builder.add_machine("Saw", calendar=Calendar(closed=[(2, 9)]))
    for job, other in ("ab", "ba"):
        builder.add_operation(job, 0, Mode(2, "Saw"), family=job)
        builder.add_setup("Saw", job, other, 3)
    result = solve(attrs.evolve(builder.build(), setups_when_closed=when_closed))
    assert (result.objective, result.status) == (makespan, "optimal")


def test_it_refuses_what_it_cannot_state():
    rng = np.random.default_rng(0)
    with pytest.raises(heurion.InputError, match="variables, and the limit"):
        solve(random_shop(rng, 800, 1, longest_setup=9))
    builder = ShopBuilder("flow_time")
    builder.add_job("a", weight=np.pi)
    builder.add_operation("a", 0, Mode(2, "Saw"))
    with pytest.raises(heurion.InputError, match="six decimals"):
        solve(builder.build())


class Stalls(heurion.Metaheuristic):
    """Offers one poor schedule, and then only counts moves."""

    name = "stalls"

    def solve(self, search):
        shop, prover = search.instance, Prover(search)
        schedule = lay_out(shop, np.arange(shop.operations))
        search.offer(evaluate(shop, schedule), schedule)
        while not search.done:
            search.spend(search.allowance(50_000))
            prover.attempt()


def stall(jobs, machines):
    shop, registry = (
        random_shop(np.random.default_rng(1), jobs, machines),
        heurion.Registry([Stalls]),
    )
    settings = {"solver.name": "stalls"}
    return heurion.solve(shop, settings=settings, iterations=10**6, threads=1, registry=registry)


def test_a_stalled_search_gets_a_proof_that_repeats():
    first, second = stall(6, 6), stall(6, 6)
    assert (first.status, first.solution) == ("optimal", second.solution)
    assert 50_000 < first.iterations == second.iterations < 10**6


def test_a_large_shop_is_left_to_the_search():
    assert len(stall(20, 20).trace) == 1


def test_a_run_that_needs_no_proof_does_not_import_or_tools():
    script = "import heurion, sys; heurion.solve('ta01', time=0.2); print('ortools' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_a_small_shop_gets_its_first_attempt_while_the_search_still_gains(monkeypatch):
    attempts, shop = [], random_shop(1, 10, 5, flexibility=2)
    monkeypatch.setattr(Prover, "_run", lambda _, seconds: attempts.append(seconds))
    search = SimpleNamespace(
        instance=shop, iteration_limit=10**7, time_limit=None, levels=(900,), iterations=0
    )
    prover = Prover(search)
    for iterations, makespan in (1000, 800), (60_000, 700):
        assert not attempts
        search.iterations, search.levels = iterations, (makespan,)
        prover.attempt()
    assert len(attempts) == 1
