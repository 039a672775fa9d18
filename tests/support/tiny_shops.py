"""Tiny shops with every feature mixed, and their optima by brute force."""

from itertools import permutations, product

import attrs
import numpy as np

from heurion import InputError
from heurion.problems.shop import After, Calendar, Mode, ShopBuilder
from heurion.problems.shop.arrays import NONE
from heurion.problems.shop.checker import faults
from heurion.problems.shop.model import Reference
from heurion.problems.shop.objectives import MEASURES, evaluate
from heurion.problems.shop.replanning.freeze import after_freeze
from heurion.problems.shop.retiming import lay_out


def tiny_shop(seed, operations=4):
    """Returns a shop that has each feature by chance. It may be impossible through its pins."""
    rng = np.random.default_rng(seed)
    while True:
        try:
            return _draw(rng, operations)
        except InputError:
            continue


def _draw(rng, operations):
    has = dict(zip(FEATURES, rng.random(len(FEATURES)) < 0.4, strict=True))

    def number(stop, feature=None):
        return int(rng.integers(stop)) if feature is None or has[feature] else 0

    def chance(feature, share=0.4):
        return has[feature] and rng.random() < share

    def some(names):
        return rng.choice(names, 1 + chance("choices", 0.6), replace=False).tolist()

    def calendar():
        if not chance("calendars", 0.6):
            return None
        begin, pause = number(6), number(15)
        usual = {"period": 12, "open": [(begin, begin + 4 + number(6))]} if number(3) else {}
        return Calendar(**usual, closed=[(pause, pause + number(6))])

    def level():
        names = rng.choice(list(MEASURES), 1 + number(2, "fractions"), replace=False)
        return {str(name): 1 + 0.1 * number(4, "fractions") for name in names}

    builder = ShopBuilder([level() for _ in range(1 + number(3, "levels"))])
    machines, workers, families = ["A", "B", "C"][: 2 + number(2)], ["Ana", "Bo"], [None, *"xyzxy"]
    for name in machines:
        family, available = families[number(4, "setups")], number(6, "releases")
        builder.add_machine(name, calendar=calendar(), available=available, family=family)
        for before, after in product("xyz", repeat=2) if has["setups"] else ():
            builder.add_setup(name, before, after, number(2 if before == after else 9))
    for name in workers if has["workers"] else ():
        builder.add_worker(name, calendar=calendar(), available=number(4, "releases"))
    jobs = sorted(rng.integers(operations, size=operations).tolist())
    for job in set(jobs):
        due, weight = (
            number(14) - 2 if number(5) else None,
            number(4) + 0.25 * number(3, "fractions"),
        )
        builder.add_job(job, release=number(5, "releases"), due=due, weight=weight)
    for op, job in enumerate(jobs):
        duration = 1 + number(6) if number(8) else 0
        mode = Mode(
            duration,
            None if chance("outside", 0.3) else some(machines),
            some(workers) if chance("workers", 0.7) else None,
            number(duration + 1) if chance("workers") else None,
            calendar() if chance("outside", 0.3) else None,
        )
        earlier = number(op + 1)
        builder.add_operation(
            job,
            op,
            [mode, *([Mode(1 + number(6), some(machines)[0])] if chance("choices", 0.2) else [])],
            after=[After(earlier, jobs[earlier], number(4))]
            if earlier < op and has["arcs"]
            else None,
            family=families[number(6, "setups")],
            release=number(8) if chance("releases", 0.3) else 0,
            start=number(20) if chance("pins", 0.2) else None,
            pause=not chance("calendars", 0.3),
        )
    shop = attrs.evolve(builder.build(), setups_when_closed=chance("setups", 0.3))
    plan = lay_out(shop, rng.permutation(operations))
    if shop.objective.uses("changes"):
        position = np.where(rng.random(operations) < 0.8, rng.permutation(operations), NONE)
        shop = attrs.evolve(
            shop, reference=Reference(shop.machine[plan.option], plan.worker, position)
        )
    if has["freeze"] and not faults(shop, plan):
        now = int(np.sort(plan.start)[operations // 2])
        early = number(2) * 20  # with dates, what was done before `now` has negative times
        facts = plan.order[plan.start[plan.order] < now]
        done = attrs.evolve(plan, order=facts, start=plan.start - early, end=plan.end - early)
        shop = after_freeze(shop, done, now)
    return shop


FEATURES = (
    *("arcs", "calendars", "choices", "fractions", "freeze", "levels"),
    *("outside", "pins", "releases", "setups", "workers"),
)


def all_values(shop):
    """Yields the levels of each feasible schedule with no needless waiting."""
    ways = [[] for _ in range(shop.operations)]
    for option, op in enumerate(shop.owner):
        ways[op] += [(option, worker) for worker in shop.crews[shop.crew[option]] or [NONE]]
    orders = {tuple(shop.precedence.repair(each)) for each in permutations(range(shop.operations))}
    for order, chosen in product(orders, product(*ways)):
        schedule = lay_out(shop, order, *np.array(chosen).T)
        if not faults(shop, schedule):
            yield evaluate(shop, schedule)
