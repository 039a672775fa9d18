"""The default search on shops with due dates, calendars, assemblies, workers and pins."""

from itertools import permutations, product

import attrs
import numpy as np
import pytest
from support.tiny_shops import all_values, tiny_shop

import heurion
from heurion import InputError
from heurion.plugins.shop_search.general._walk import Walk
from heurion.plugins.shop_search.general.fitting import Fitting
from heurion.plugins.shop_search.general.priorities import Priorities
from heurion.plugins.shop_search.general.slots import BOOKING_PRIORITY, ORDER_SHIFT
from heurion.plugins.shop_search.general.walker import WalkParameters
from heurion.problems.shop import GeneralShop, Mode, ShopBuilder, random_factory, random_shop
from heurion.problems.shop._costs import Costs
from heurion.problems.shop.checker import faults
from heurion.problems.shop.dispatching import DISPATCH, MACHINE, dispatch
from heurion.problems.shop.factories import with_due_dates
from heurion.problems.shop.objectives import MEASURES, Objective, blend, evaluate
from heurion.problems.shop.retiming import lay_out

SHAPES = ("factory", "crews", "tardiness", "assembly", "workers")


def solve(shop, iterations, threads=1, **settings):
    settings = settings or {"solver.proofs": False}
    return heurion.solve(shop, iterations=iterations, threads=threads, settings=settings)


def generated(shape, seed, objective=()):
    problem = GeneralShop(
        shapes=(shape,), sizes=("6x5",), factory_orders=(14,), objective=objective
    )
    return problem.generate(np.random.default_rng(seed))


def walk_on(shop, seed):
    first = lay_out(shop, np.random.default_rng(seed).permutation(shop.operations))
    aim, weight = np.zeros(shop.operations, np.int64), np.zeros(shop.operations)
    walk = Walk(shop, Costs(shop, blend(shop)), aim, weight, WalkParameters(), seed)
    walk.start(first.order, first.option, first.worker)
    return walk


@pytest.mark.parametrize("seed", range(10, 50))
def test_a_tiny_shop_gets_its_optimum_and_no_bound_above_it(seed):
    shop = tiny_shop(seed)
    if not (values := list(all_values(shop))):
        with pytest.raises(InputError):
            solve(shop, 500)
        return
    result = solve(shop, 1000)
    assert tuple(result.levels) == pytest.approx(min(values))
    assert result.bound <= min(values)[0] + 1e-9


@pytest.mark.parametrize("measure", [name for name in MEASURES if name != "changes"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_walk_keeps_its_times_and_its_cost_right(shape, measure):
    shop = generated(shape, 1, (measure,))
    walk = walk_on(shop, 1)
    for _ in range(4):
        walk.advance(60, 10**9)
        best = walk.best()
        assert not faults(shop, best)
        assert best.end.tolist() == lay_out(shop, best.order, best.option, best.worker).end.tolist()
        assert walk.best_cost == evaluate(shop, best)[0]


@pytest.mark.parametrize("measure", ["weighted_tardiness", "late_jobs", "flow_time"])
@pytest.mark.parametrize("shape", ["factory", "crews", "tardiness"])
def test_the_lanes_foretell_what_a_move_costs(shape, measure):
    shop = generated(shape, 2, (measure,))
    walk, right = (
        walk_on(
            attrs.evolve(shop, due=shop.due.clip(0) // 2 if shape != "tardiness" else shop.due), 2
        ),
        [],
    )
    for _ in range(150):
        before = walk.cost
        walk.advance(1, 10**9)
        if not walk.stuck and walk.last_score < np.inf:
            right.append(walk.cost - before == walk.last_score)
    assert len(right) > 10
    assert np.mean(right) > 0.95  # a move can shift its own new predecessor, which a lane misses


@pytest.mark.parametrize("seed", range(3))
def test_the_search_is_never_behind_a_rule_and_repeats(seed):
    shop = random_factory(seed, 25, load=1.1, crews=seed > 0)
    by_rule = [
        solve(shop, 1, **{"solver.name": "dispatch", "rules.dispatch": rule}).objective
        for rule in ("edd", "atc", "slack")
    ]
    assert solve(shop, 1).objective <= min(by_rule)
    result = solve(shop, 1000)
    assert result.objective < min(by_rule)
    assert solve(shop, 1000).solution == result.solution
    assert solve(shop, 1000, threads=2).objective < min(by_rule)


def test_once_nobody_is_late_the_search_works_on_the_next_level():
    plain = random_shop(3, 6, 5)
    shop = with_due_dates(np.random.default_rng(1), plain, allowance=20)
    assert tuple(solve(shop, 6000).levels) == (0, solve(plain, 20_000).objective)


def test_a_later_level_sorts_the_families():
    builder = ShopBuilder(["late_jobs", "setup_time"])
    builder.add_setup("Paint", "red", "white", 5)
    builder.add_setup("Paint", "white", "red", 7)
    for job in range(12):
        builder.add_job(job, due=2 if job == 1 else 999)
        builder.add_operation(job, 1, Mode(2, "Paint"), family=("red", "white")[job % 2])
    assert tuple(solve(builder.build(), 3000).levels) == (0, 7)


def test_the_first_plan_gives_each_family_a_line_of_its_own():
    builder, lines = ShopBuilder(["flow_time"]), ("A", "B", "C")
    for line, pair in product(lines, permutations(range(3), 2)):
        builder.add_setup(line, *pair, 50)
    for job, family in enumerate(np.random.default_rng(1).permutation(60) % 3):
        builder.add_operation(job, 1, [Mode(2, line) for line in lines], family=family)
    assert solve(builder.build(), 1).objective == 3 * sum(range(2, 41, 2))


@pytest.mark.parametrize("objective", ["makespan", "weighted_tardiness"])
@pytest.mark.parametrize("seed", range(3))
def test_no_operation_of_the_final_plan_fits_an_earlier_gap(seed, objective):
    shop = with_due_dates(np.random.default_rng(seed), random_shop(seed, 12, 4, flexibility=2), 3)
    shop = attrs.evolve(shop, objective=Objective.parse(objective))
    rows = solve(shop, 500).solution["operations"]
    end = {(int(row["job"]), int(row["operation"])): row["end"] for row in rows}
    for row in rows:
        job, step = int(row["job"]), int(row["operation"])
        op, ready = shop.first_operation[job] + step, end.get((job, step - 1), 0)
        for option in range(shop.first_option[op], shop.first_option[op + 1]):
            others = [o for o in rows if o is not row and int(o["machine"]) == shop.machine[option]]
            for start in [ready, *(o["end"] for o in others if o["end"] > ready)]:
                stop = start + shop.duration[option]
                overlaps = any(o["start"] < stop and start < o["end"] for o in others)
                assert overlaps or stop >= row["end"]


@pytest.mark.parametrize("shape", SHAPES)
def test_brkga_improves_on_its_first_generation(shape):
    shop, settings = generated(shape, 3, ("flow_time",)), {"solver.name": "brkga"}
    assert solve(shop, 30, **settings).objective < solve(shop, 1, **settings).objective


@pytest.mark.parametrize("kind", [Fitting, Priorities])
def test_a_climber_gains_and_knows_its_value(kind):
    shop, rng = random_factory(5, 60, load=1), np.random.default_rng(1)
    pair = DISPATCH.builtin("atc"), MACHINE.builtin("eet")
    first = dispatch(shop, *pair)
    rules = {slot.name: slot.builtin(slot.default) for slot in (BOOKING_PRIORITY, ORDER_SHIFT)}
    climber = kind(shop, first, pair if kind is Fitting else rules, rng)
    values = []
    for step in range(1, 80):
        has_gained = climber.advance(step)
        assert has_gained == (not values or climber.levels < values[-1])
        values.append(climber.levels)
    assert values == sorted(values, reverse=True)
    assert values[-1] < values[0]
    assert not faults(shop, climber.best)
    assert evaluate(shop, climber.best) == climber.levels
    if kind is Fitting:
        assert values[0] == evaluate(shop, first)


def test_a_scaled_rule_has_other_constants():
    rule = DISPATCH.compile("def f(duration, setup): return 2 * duration + 3 * setup")
    assert rule.scaled([10, 100])(duration=1, setup=1) == 320
    assert rule(duration=1, setup=1) == 5


def test_unlike_machines_differ_in_speed_and_hours():
    shop = random_factory(2, 200, crews=True, unlike=True)
    assert (shop.duration != shop.shortest[shop.owner]).any()
    never_closes = np.flatnonzero(shop.machine_calendar == 0)
    assert len(never_closes)
    assert not shop.crew[np.isin(shop.machine, never_closes)].any()


@pytest.mark.parametrize(("iterations", "books"), [(40, False), (400, True)])
def test_booking_begins_only_if_its_step_fits_the_budget(monkeypatch, iterations, books):
    steps = []
    monkeypatch.setattr(Priorities, "advance", lambda _, step: steps.append(step))
    solve(random_factory(5, 60, load=1), iterations)
    assert bool(steps) == books
