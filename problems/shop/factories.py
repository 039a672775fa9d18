"""Random shops with due dates, calendars, assemblies or workers, for evolving rules and tuning."""

from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np

from heurion.problems.shop.arrays import indices, offsets
from heurion.problems.shop.builder import After, Mode, ShopBuilder
from heurion.problems.shop.calendars import Calendar
from heurion.problems.shop.model import Boundary, Shop
from heurion.problems.shop.objectives import ON_TIME
from heurion.problems.shop.precedence import Precedence

HOUR, DAY, WEEK = 60, 1440, 10080
TWO_SHIFTS, DAY_SHIFT = (6 * HOUR, 22 * HOUR), (7 * HOUR, 15 * HOUR + 30)


class _Centre(NamedTuple):
    """A work centre: a group of like machines."""

    name: str
    visits: float
    """How likely a step of a route is to come here, relative to the others."""
    minutes: int
    """The mean duration."""
    shift: tuple[int, int]
    families: int = 0
    trade: str | None = None
    """Who runs its machines, in a factory with crews."""


_CENTRES = (
    _Centre("Saw", 0.6, 45, TWO_SHIFTS, trade="Helper"),
    _Centre("Lathe", 1.0, 220, TWO_SHIFTS, families=4, trade="Turner"),
    _Centre("Mill", 1.3, 260, TWO_SHIFTS, trade="Miller"),
    _Centre("Drill", 0.6, 80, TWO_SHIFTS, trade="Helper"),
    _Centre("Grind", 0.5, 120, TWO_SHIFTS, trade="Helper"),
    _Centre("Weld", 0.4, 170, DAY_SHIFT),
    _Centre("Paint", 0.6, 70, TWO_SHIFTS, families=6),
    _Centre("Test", 0.8, 35, DAY_SHIFT),
)
STEPS, SETUP_MINUTES = (3, 8), (15, 75)
"""The ranges of an order's number of steps, and of a setup."""
UNATTENDED_SHARE, ABLE_SHARE = 0.1, 0.6
"""The shares of unlike machines that never close, and that can do a given step."""
OUTSIDE_SHARE, ASSEMBLY_SHARE = 0.15, 0.1
"""The shares of orders with a step of outside work, and with parts that other orders make."""


def random_factory(
    rng: np.random.Generator | int,
    orders: int,
    *,
    weeks: float | None = None,
    load: float = 0.9,
    crews: bool = False,
    unlike: bool = False,
) -> Shop:
    """Returns an order book, in minutes, for a works with shifts, setups and assemblies.

    Due dates spread over so many `weeks`, by default more for a larger book. Each work centre has
    enough machines to be busy, setups included, for about the share `load` of its shifts. With
    `crews`, some centres have fewer operators than machines. With `unlike`, a centre's machines
    differ in speed and in which steps they can do, and a few run unattended round the clock.
    """
    return _Factory(np.random.default_rng(rng), orders, weeks, load, crews, unlike).shop()


class _Factory:
    """Draws the machines and the orders of one factory."""

    def __init__(
        self,
        rng: np.random.Generator,
        orders: int,
        weeks: float | None,
        load: float,
        crews: bool,
        unlike: bool,
    ) -> None:
        self.rng, self.orders, self.builder = rng, orders, ShopBuilder()
        self.days = max(round(7 * (weeks or (orders / 20) ** 0.3)), 2)
        holiday = int(rng.integers(self.days)) * DAY
        self.closed = [(holiday, holiday + DAY)]
        self.machines: dict[str, list[str]] = {}
        self.unlike, self.unattended = unlike, set[str]()
        self.pace: dict[str, float] = {}
        """For each unlike machine, the factor on its durations."""
        staffed: dict[str, float] = {}
        visits = sum(centre.visits for centre in _CENTRES)
        for centre in _CENTRES:
            steps = orders * np.mean(STEPS) * centre.visits / visits
            capacity = load * self.days * 5 / 7 * (centre.shift[1] - centre.shift[0])
            setup = np.mean(SETUP_MINUTES) * (1 - 1 / centre.families) if centre.families else 0
            self.add_machines(centre, max(round(steps * (centre.minutes + setup) / capacity), 1))
            if crews and centre.trade:
                needed = float(steps * centre.minutes / capacity)
                staffed[centre.trade] = staffed.get(centre.trade, 0) + needed
        self.crews = {
            trade: [f"{trade} {i + 1}" for i in range(max(round(0.9 * needed), 1))]
            for trade, needed in staffed.items()
        }
        for name in (name for crew in self.crews.values() for name in crew):
            self.builder.add_worker(name, calendar=self.calendar(TWO_SHIFTS))

    def calendar(self, shift: tuple[int, int], down: Sequence[tuple[int, int]] = ()) -> Calendar:
        weekdays = [(day * DAY + shift[0], day * DAY + shift[1]) for day in range(5)]
        return Calendar(period=WEEK, open=weekdays, closed=[*self.closed, *down])

    def add_machines(self, centre: _Centre, count: int) -> None:
        rng, families = self.rng, range(centre.families)
        self.machines[centre.name] = [f"{centre.name} {i + 1}" for i in range(count)]
        setups = rng.integers(*SETUP_MINUTES, (centre.families, centre.families), endpoint=True)
        for name in self.machines[centre.name]:
            service = int(rng.integers(self.days * DAY))
            down = [(service, service + DAY)] if rng.random() < 0.1 else []
            if self.unlike:
                self.pace[name] = rng.uniform(0.8, 1.25)
                if count > 1 and rng.random() < UNATTENDED_SHARE:
                    self.unattended.add(name)
            calendar = None if name in self.unattended else self.calendar(centre.shift, down)
            self.builder.add_machine(name, calendar=calendar)
            for one, other in ((a, b) for a in families for b in families if a != b):
                before, after = f"{centre.name} {one}", f"{centre.name} {other}"
                self.builder.add_setup(name, before, after, setups[one, other])

    def shop(self) -> Shop:
        rng, order = self.rng, 0
        while order < self.orders:
            due_day = int(rng.integers(2, self.days + 1))
            waits = rng.random() < 0.4
            release = max(int(rng.uniform(due_day - 10, due_day - 2) * DAY), 0) if waits else 0
            parts = min(2 if rng.random() < ASSEMBLY_SHARE else 0, self.orders - order - 1)
            after = [self.add_route(order + part, None) for part in range(parts)]
            self.add_route(order + parts, after or None)
            for part in range(parts):
                self.builder.add_job(f"Order {order + part + 1}", release=release)
            order += parts + 1
            weight = (1, 1, 1, 2, 2, 5)[rng.integers(6)]
            self.builder.add_job(
                f"Order {order}", release=release, due=due_day * DAY, weight=weight
            )
        return self.builder.build()

    def modes(self, duration: int, machines: list[str], crew: list[str] | None) -> list[Mode]:
        """Returns the ways to do a step on these machines."""
        if not self.unlike:
            return [Mode(duration, machines, crew)]
        count = max(self.rng.binomial(len(machines), ABLE_SHARE), 1)
        return [
            Mode(round(duration * self.pace[name]), name, None if name in self.unattended else crew)
            for name in self.rng.choice(machines, count, replace=False)
        ]

    def add_route(self, order: int, after: list[After] | None) -> After:
        """Adds an order's operations, and returns what an assembly of it has to wait for."""
        rng, job = self.rng, f"Order {order + 1}"
        visits = np.array([centre.visits for centre in _CENTRES])
        steps = rng.integers(*STEPS, endpoint=True)
        route = np.sort(rng.choice(len(_CENTRES), steps, p=visits / visits.sum()))
        route[1:-1] = rng.permutation(route[1:-1])
        outside = rng.integers(1, len(route)) if rng.random() < OUTSIDE_SHARE else None
        for step, centre in enumerate(_CENTRES[each] for each in route):
            machines = self.machines[centre.name]
            if rng.random() < 0.2:
                machines = [machines[rng.integers(len(machines))]]
            duration = 1 + int(rng.gamma(2.5, centre.minutes / 2.5))
            modes = self.modes(duration, machines, self.crews.get(centre.trade or ""))
            family = f"{centre.name} {rng.integers(centre.families)}" if centre.families else None
            self.builder.add_operation(
                job,
                10 * (step + 1),
                Mode(int(rng.integers(1, 4)) * DAY) if step == outside else modes,
                after=None if step else after,
                family=family,
            )
        return After(10 * len(route), job, HOUR)


def with_due_dates(rng: np.random.Generator, shop: Shop, allowance: float = 1.3) -> Shop:
    """Returns the shop with each job due at `allowance` times its work.

    A fifth of the jobs weigh 4, three fifths 2 and the rest 1, as in Singer and Pinedo (1998).
    """
    work = np.bincount(shop.job, shop.shortest)
    rank = rng.permutation(shop.jobs) / shop.jobs
    weight = np.select([rank < 0.2, rank < 0.8], [4, 2], 1)
    due = shop.opening.job_time + (allowance * work).astype(np.int64)
    return attrs.evolve(shop, due=due, weight=weight, objective=ON_TIME)


def with_assemblies(rng: np.random.Generator, shop: Shop) -> Shop:
    """Returns the shop with each job as a tree: an operation may feed any later one of its job."""
    later_ones = shop.after(np.ones(shop.operations, np.int64))
    earlier = np.flatnonzero(later_ones)
    skips = np.where(rng.random(len(earlier)) < 0.35, rng.integers(later_ones[earlier]), 0)
    arcs = Precedence(shop.operations, earlier, earlier + 1 + skips, np.zeros(len(earlier)))
    return attrs.evolve(shop, arcs=arcs)


def with_workers(rng: np.random.Generator, shop: Shop, workers: int) -> Shop:
    """Returns the shop with some of the workers able to do each option, each at their own pace."""
    able = rng.random((shop.options, workers)) < rng.random((shop.options, 1))
    able[np.arange(shop.options), rng.integers(workers, size=shop.options)] = True
    option, worker = np.nonzero(able)
    opening = shop.opening
    return Shop(
        first_operation=shop.first_operation,
        first_option=offsets(np.bincount(shop.owner[option])),
        machines=shop.machines,
        workers=workers,
        machine=shop.machine[option],
        duration=np.rint(shop.duration[option] * rng.uniform(0.9, 1.1, len(option))),
        crew=indices(worker + 1),
        crews=((), *((each,) for each in range(workers))),
        family=shop.family,
        setup=shop.setup,
        opening=Boundary(
            opening.job_time, opening.machine_time, opening.machine_family, np.zeros(workers)
        ),
    )
