"""The shop problems as plugins. Each accepts the shops of those before it.

All inherit from `files.ShopFiles`, which reads their instances and writes their plans.
"""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.contracts import Objective, option
from heurion.errors import InputError
from heurion.io.files import Source
from heurion.problems.shop import checker, factories, objectives
from heurion.problems.shop.bound import bounds
from heurion.problems.shop.display.summary import summarize
from heurion.problems.shop.files import KINDS as KINDS
from heurion.problems.shop.files import ShopFiles
from heurion.problems.shop.generator import Routing, random_shop, similar_shop
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.taillard import taillard
from heurion.problems.shop.validation import oversize


@attrs.frozen
class JobShop(ShopFiles):
    """Job-shop scheduling: each job is a chain of operations, each on a given machine for a given
    time. A machine does one operation at a time, without a break. Minimise the makespan."""

    name: ClassVar[str] = "jsp"
    defaults: ClassVar[Mapping[str, Any]] = {
        "solver.name": "memetic",
        "breed.solver.name": "dispatch",
        "breed.evolve.slots": "dispatch",
        "breed.budget.iterations": 1,
    }

    sizes: tuple[str, ...] = option(
        ("20x15",), "Jobs x machines of generated instances; each draws one of these."
    )
    routing: Literal["random", "two-stage", "mixed"] = option(
        "random", "Routes of generated instances: as Taillard's, as in dmu41-80, or either."
    )
    longest: int = option(99, "The longest duration in generated instances.", low=1, high=10**8)

    def __attrs_post_init__(self) -> None:
        if not self.sizes:
            raise ValueError("sizes must not be empty")
        for size in self.sizes:
            _parse_size(size)
        if self.objective:
            objectives.Objective.parse(self.objective)

    @classmethod
    def builtin(cls, name: str) -> Source | None:
        return taillard(name)

    def default_rules(self, instance: Shop) -> Mapping[str, str]:
        if not instance.objective.is_about_due_dates:
            return {}
        name = "shifts" if len(instance.calendars) > 1 else "on-time"
        return {"dispatch": name, "machine": name}

    def vary(self, instance: Shop, rng: np.random.Generator) -> Shop:
        return similar_shop(rng, instance)

    def summarize(self, instance: Shop) -> str:
        return summarize(instance)

    def check(self, instance: Shop, solution: Schedule) -> Objective:
        shop = solution.shop or instance
        if shop.operations:  # a freeze may leave none
            checker.check(shop, solution)
        levels = objectives.evaluate(shop, solution)
        if finer := shop.labels.decimals - instance.labels.decimals:
            levels = tuple(each / 10**finer for each in levels)
        return _simplest(levels)

    def bound(self, instance: Shop) -> Objective:
        return _simplest(bounds(instance))

    def gap_scale(self, instance: Shop) -> float:
        """Sums of tardiness can be near zero, so their gaps count from a hundredth of all work."""
        first = instance.objective.levels[0]
        if "makespan" in first or "flow_time" in first:
            return 0
        if first.keys() <= set(objectives.COUNTS):
            return 1
        return float(instance.labels.show(instance.shortest.sum()) / 100)

    def measures(self, instance: Shop, solution: Schedule) -> Mapping[str, float]:
        shop, schedule = instance.whole(solution)
        if self.name != "shop" and not shop.extras:
            return {}
        return {
            name: value if name in objectives.COUNTS else self.display(shop, value)
            for name, value in objectives.measure(shop, schedule).items()
        }

    def display(self, instance: Shop, objective: float) -> float:
        if not instance.labels.decimals:
            return objective
        return float(f"{instance.labels.show(objective):.15g}")  # it may be divided twice

    def plotter(self, path: Path) -> Callable[[Shop, Schedule], str] | None:
        """Returns the writer of the plan's page for an `.html` file. Pictures come from `chart`."""
        if path.suffix.lower() != ".html":
            return None
        from heurion.problems.shop.page import plan_page
        from heurion.problems.shop.page.annotations import annotations

        def write(instance: Shop, solution: Schedule) -> str:
            whole = instance.whole(solution)
            return plan_page(*whole, path.stem, annotations(*whole))

        return write

    def chart(self, instance: Shop, solution: Schedule) -> dict[str, Any]:
        from heurion.problems.shop.display.chart import gantt

        return gantt(*instance.whole(solution))

    def parts(self, instance: Shop, solution: Schedule) -> NDArray[np.int64]:
        """The pairs of operations that follow each other on a machine."""
        sequence = solution.sorted_by(instance.machine[solution.option]).astype(np.int64)
        return sequence[:-1] * instance.operations + sequence[1:]

    def generate(self, rng: np.random.Generator) -> Shop:
        return self._generate(rng)

    def _generate(self, rng: np.random.Generator, flexibility: int = 1, setup: int = 0) -> Shop:
        jobs, machines = _parse_size(self.sizes[rng.integers(len(self.sizes))])
        options, families = jobs * machines * min(flexibility, machines), jobs * bool(setup)
        if cause := oversize(options=options, machines=machines, families=families):
            raise InputError(f"problem.sizes: {cause}")
        either: tuple[Routing, ...] = ("random", "two-stage")
        shop = random_shop(
            rng,
            jobs,
            machines,
            routing=either[rng.integers(2)] if self.routing == "mixed" else self.routing,
            longest=self.longest,
            flexibility=flexibility,
            longest_setup=setup,
        )
        return self._with_objective(shop)


@attrs.frozen
class FlexibleJobShop(JobShop):
    """Flexible job-shop scheduling: each job is a chain of operations, each on one of several
    machines, for a time that depends on the machine. A machine does one operation at a time,
    without a break. Minimise the makespan."""

    name: ClassVar[str] = "fjsp"

    flexibility: tuple[int, ...] = option(
        (3,), "The most machines an operation has in a generated instance; each draws one of these."
    )

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if not self.flexibility or not all(1 <= most <= 100 for most in self.flexibility):
            raise ValueError("flexibility must be one or more numbers from 1 to 100")

    def generate(self, rng: np.random.Generator) -> Shop:
        return self._generate(rng, int(rng.choice(self.flexibility)))


@attrs.frozen
class SetupJobShop(FlexibleJobShop):
    """Flexible job-shop scheduling with sequence-dependent setup times: each job is a chain of
    operations, each on one of several machines. Between two operations a machine needs a setup
    that depends on both, and that may run before the job arrives. Minimise the makespan."""

    name: ClassVar[str] = "fjsp-sdst"

    longest_setup: int = option(40, "The longest setup in generated instances.", low=1, high=10**8)

    def generate(self, rng: np.random.Generator) -> Shop:
        return self._generate(rng, int(rng.choice(self.flexibility)), self.longest_setup)


@attrs.frozen
class GeneralShop(SetupJobShop):
    """Scheduling a factory: each job is an order with a due date and a weight, whose operations
    form a chain or feed an assembly. An operation takes one of several machines and perhaps a
    worker, or is outside work. Work pauses while a machine's or a worker's calendar is closed, and
    machines need setups between families. With due dates, minimise the weighted tardiness."""

    name: ClassVar[str] = "shop"

    shapes: tuple[Literal["factory", "crews", "tardiness", "assembly", "workers"], ...] = option(
        ("factory", "crews"),
        "Kinds of generated instances; each draws one. A factory has shifts, setups and assemblies,"
        " and with crews also operators. The others add due dates, trees or workers to `sizes`.",
    )
    factory_orders: tuple[int, ...] = option(
        (60,), "Orders of a generated factory; each draws one of these."
    )
    factory_unlike: float = option(
        0.0, "The share of them whose machines differ within a work centre.", low=0, high=1
    )
    factory_load: tuple[float, ...] = option(
        (0.6, 1.0), "The least and the greatest share of their shifts that its machines are busy."
    )

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if not self.shapes:
            raise ValueError("shapes must not be empty")
        if not self.factory_orders or not all(
            1 <= count <= 100_000 for count in self.factory_orders
        ):
            raise ValueError("factory_orders must be one or more numbers from 1 to 100,000")
        if len(load := self.factory_load) != 2 or not 0.1 <= load[0] <= load[1] <= 10:
            raise ValueError("factory_load must be two rising numbers from 0.1 to 10")

    @classmethod
    def template(cls) -> bytes:
        from heurion.problems.shop.formats.template import template

        return template()

    def generate(self, rng: np.random.Generator) -> Shop:
        shape = self.shapes[rng.integers(len(self.shapes))]
        if shape in ("factory", "crews"):
            least, most = self.factory_load
            orders, load = int(rng.choice(self.factory_orders)), rng.uniform(least, most)
            unlike = self.factory_unlike > 0 and rng.random() < self.factory_unlike
            shop = factories.random_factory(
                rng, orders, load=load, crews=shape == "crews", unlike=unlike
            )
        elif shape == "tardiness":
            shop = factories.with_due_dates(rng, self._generate(rng), rng.uniform(1.3, 1.6))
        else:
            shop = self._generate(rng, int(rng.choice(self.flexibility)))
            if shape == "assembly":
                shop = factories.with_assemblies(rng, shop)
            else:
                shop = factories.with_workers(rng, shop, shop.machines * 3 // 2)
        return self._with_objective(shop)


def _simplest(levels: tuple[float, ...]) -> Objective:
    return levels if len(levels) > 1 else levels[0]


def _parse_size(size: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*([1-9][0-9]{0,9})\s*[xX]\s*([1-9][0-9]{0,9})\s*", size)
    if not match:
        raise ValueError(f"sizes are jobs x machines, as in '20x15', not {size!r}")
    jobs, machines = int(match[1]), int(match[2])
    if cause := oversize(operations=jobs * machines, machines=machines):
        raise ValueError(f"sizes: {cause}")
    return jobs, machines
