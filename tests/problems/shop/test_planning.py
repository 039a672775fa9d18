"""A planner's round, from the table to a revised plan, with the real solvers."""

import numpy as np
import pytest
from support.planning import WORKSHOP

import heurion
from heurion.problems.shop import build_shop

QUICK = {"iterations": 20, "threads": 1}


def by_operation(result):
    return {(entry["job"], entry["operation"]): entry for entry in result.solution["operations"]}


@pytest.mark.parametrize("plan", ["plan.csv", "plan.xlsx", "plan.json"])
def test_a_plan_is_made_checked_and_revised(tmp_path, plan):
    table, plan = tmp_path / "shop.csv", tmp_path / plan
    table.write_text(WORKSHOP)
    first = heurion.solve(table, out=plan, iterations=2000, threads=1)
    assert (first.problem, first.objective, heurion.check(table, plan)) == ("fjsp-sdst", 8, 8)

    table.write_text(WORKSHOP.replace("C,1,", "D,1,Dip,0.25,red\nC,1,"))
    revised = plan.with_stem("revised")
    second = heurion.solve(table, start=plan, freeze=3, out=revised, **QUICK)
    begun = {key: entry for key, entry in by_operation(first).items() if entry["start"] < 3}
    assert begun == {
        key: entry for key, entry in by_operation(second).items() if entry["start"] < 3
    }
    assert f"1 added, {len(begun)} frozen" in second.instance["summary"]
    assert heurion.check(table, revised) == second.objective


def test_a_freeze_needs_a_plan():
    with pytest.raises(heurion.InputError, match="--start"):
        heurion.solve("ta01", freeze=5, **QUICK)


def replan(seed, solver):
    rng = np.random.default_rng(seed)
    routes = {
        job: [
            {int(m): rng.integers(5) / 2 for m in rng.choice(3, rng.integers(1, 3), replace=False)}
            for _ in range(rng.integers(1, 5))
        ]
        for job in range(rng.integers(2, 7))
    }
    pairs = [(a, b) for a in range(len(routes) - 1) for b in range(len(routes) - 1)]
    tables = {
        "setups": {pair: rng.integers(4) for pair in pairs} if seed % 2 else None,
        "releases": {0: rng.integers(4)},
        "available": {next(iter(routes[0][0])): rng.integers(4)},
    }
    how = {"settings": {"solver.name": solver}, "seed": seed, **QUICK}
    first = heurion.solve(build_shop(dict(list(routes.items())[:-1]), **tables), **how)
    shop, freeze = build_shop(routes, **tables), rng.integers(2 * first.objective + 3) / 2
    second = heurion.solve(shop, start=first, freeze=freeze, **how)
    assert second.bound <= heurion.check(shop, second) == second.objective
    before = by_operation(first)
    for key, entry in by_operation(second).items():
        begun = key in before and before[key]["start"] < freeze
        assert entry == before[key] if begun else entry["start"] >= freeze


@pytest.mark.parametrize("solver", ["memetic", "ns4s", "dispatch", "brkga"])
def test_every_solver_honours_releases_setups_and_the_freeze(solver):
    for seed in range(8):
        replan(seed, solver)
