"""JSP, FJSP and FJSP-SDST as plugins. Each accepts the shops of those before it."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.contracts import Match, Problem, option
from heurion.errors import InputError
from heurion.io.files import Source
from heurion.problems.shop import records
from heurion.problems.shop.bound import lower_bound
from heurion.problems.shop.builder import could_be_operations
from heurion.problems.shop.checker import makespan
from heurion.problems.shop.formats import benchmarks, planner, plans
from heurion.problems.shop.generator import Routing, random_shop
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.named import NamedShop
from heurion.problems.shop.records import FinerSchedule
from heurion.problems.shop.replanning import Remainder, resume
from heurion.problems.shop.taillard import taillard
from heurion.problems.shop.validation import oversize, validate

KINDS = ("jsp", "fjsp", "fjsp-sdst")


def kind(shop: Shop) -> str:
    return KINDS[2 if shop.has_setups else shop.flexible]


@attrs.frozen
class JobShop(Problem[Shop, Schedule]):
    """Job-shop scheduling: each job is a chain of operations, each on a given machine for a given
    time. A machine does one operation at a time, without a break. Minimise the makespan."""

    name: ClassVar[str] = "jsp"
    defaults: ClassVar[Mapping[str, Any]] = {"solver.name": "memetic"}

    jobs: Path | None = option(None, "A table of jobs with their release times or families.")
    machines: Path | None = option(None, "A table of machines and when each is available.")
    ignore: tuple[str, ...] = option((), "Columns and sheets to plan without, such as due dates.")
    freeze: float | None = option(
        None, "With `--start`: what began before this time stays, and the rest waits for it.", low=0
    )
    pick: int | str | None = option(None, "The instance to read from a file that holds several.")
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

    @classmethod
    def recognize(cls, given: Source | object) -> Match:
        if isinstance(given, Source):
            try:
                layout = planner if planner.holds_tables(given) else benchmarks
            except InputError:  # it is no text, and `read` will say why
                return Match.POSSIBLE if cls.name == "jsp" else Match.NO
            matches: dict[str, Match] = layout.recognize(given)
        elif isinstance(given, Shop):
            matches = {kind(given): Match.CERTAIN}
        else:
            matches = planner.recognize(given) if could_be_operations(given) else {}
        return matches.get(cls.name, Match.NO)

    @classmethod
    def builtin(cls, name: str) -> Source | None:
        return taillard(name)

    def read(self, source: Source) -> Shop:
        if planner.holds_tables(source) or source.suffix in planner.SUFFIXES:
            if self.pick is not None:
                raise source.error("a table holds one shop, so problem.pick does not apply")
            return self._admit(planner.read(source, self._more_tables(), self.ignore), source.name)
        self._require_no_tables()
        return self._admit(benchmarks.read(source, self.pick, self.name != "jsp"), source.name)

    def adopt(self, given: Any) -> Shop:
        if isinstance(given, Shop):
            self._require_no_tables()
            return self._admit(validate(given), None)
        return self._admit(planner.read(given, self._more_tables(), self.ignore), None)

    def _more_tables(self) -> list[Source]:
        paths = (self.jobs, self.machines, getattr(self, "setups", None))
        return [Source.open(path) for path in dict.fromkeys(paths) if path]

    def _require_no_tables(self) -> None:
        for table in self._more_tables():
            raise table.error("this table can only go with a table of operations")

    def _admit(self, shop: NamedShop, file: str | None) -> Shop:
        if KINDS.index(kind(shop)) > KINDS.index(self.name):
            has = "setup times" if shop.has_setups else "a choice of machines"
            raise InputError(f"this shop has {has}, so it is {kind(shop)}, not {self.name}", file)
        return shop

    def summarize(self, instance: Shop) -> str:
        return _named(instance).summary()

    def check(self, instance: Shop, solution: Schedule) -> float:
        if isinstance(instance, Remainder):
            makespan(instance, solution)  # which also holds the rest to the time of the freeze
            return makespan(instance.whole, instance.complete(solution))
        if isinstance(solution, FinerSchedule):
            finer = solution.shop.decimals - _named(instance).decimals
            return float(makespan(solution.shop, solution) / 10**finer)
        return makespan(instance, solution)

    def bound(self, instance: Shop) -> int:
        return lower_bound(instance)

    def display(self, instance: Shop, objective: float) -> float:
        shop = instance.whole if isinstance(instance, Remainder) else instance
        if not isinstance(shop, NamedShop) or not shop.decimals:
            return objective
        return float(f"{shop.show(objective):.15g}")  # a `FinerSchedule`'s is divided twice

    def dump(self, instance: Shop, solution: Schedule) -> Any:
        return records.dump(*_whole(instance, solution))

    def load(self, instance: Shop, data: Any) -> Schedule:
        return records.load(NamedShop.of(instance), _records(data))

    def start_needed_by(self) -> str | None:
        return None if self.freeze is None else "freeze"

    def resume(self, instance: Shop, earlier: Source | Any) -> tuple[Shop, Schedule]:
        return resume(NamedShop.of(instance), _records(earlier), self.freeze)

    def exporter(self, path: Path) -> Callable[[Shop, Schedule], bytes] | None:
        if write := plans.WRITERS.get(path.suffix.lower()):
            return lambda instance, solution: write(*_whole(instance, solution))
        if path.suffix.lower() in (".xls", ".xlsm", ".ods", ".tsv"):
            raise InputError("a plan is written as .xlsx or .csv", path)
        return None

    def chart(self, instance: Shop, solution: Schedule) -> dict[str, Any]:
        from heurion.problems.shop.chart import gantt

        return gantt(*_whole(instance, solution))

    def parts(self, instance: Shop, solution: Schedule) -> NDArray[np.int64]:
        """The pairs of operations that follow each other on a machine."""
        machine = instance.machine[solution.option[solution.order]]
        sequence = solution.order[np.argsort(machine, kind="stable")].astype(np.int64)
        return sequence[:-1] * instance.operations + sequence[1:]

    def generate(self, rng: np.random.Generator) -> Shop:
        return self._generate(rng)

    def _generate(self, rng: np.random.Generator, flexibility: int = 1, setup: int = 0) -> Shop:
        jobs, machines = _parse_size(self.sizes[rng.integers(len(self.sizes))])
        options, families = jobs * machines * min(flexibility, machines), jobs * bool(setup)
        if cause := oversize(options=options, machines=machines, families=families):
            raise InputError(f"problem.sizes: {cause}")
        either: tuple[Routing, ...] = ("random", "two-stage")
        return random_shop(
            rng,
            jobs,
            machines,
            routing=either[rng.integers(2)] if self.routing == "mixed" else self.routing,
            longest=self.longest,
            flexibility=flexibility,
            longest_setup=setup,
        )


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

    setups: Path | None = option(None, "A table of setup times by family and machine.")
    longest_setup: int = option(40, "The longest setup in generated instances.", low=1, high=10**8)

    def generate(self, rng: np.random.Generator) -> Shop:
        return self._generate(rng, int(rng.choice(self.flexibility)), self.longest_setup)


def _named(shop: Shop) -> NamedShop:
    return shop.whole if isinstance(shop, Remainder) else NamedShop.of(shop)


def _whole(shop: Shop, schedule: Schedule) -> tuple[NamedShop, Schedule]:
    """The plan as its user sees it."""
    if isinstance(shop, Remainder):
        return shop.whole, shop.complete(schedule)
    return schedule.shop if isinstance(schedule, FinerSchedule) else NamedShop.of(shop), schedule


def _records(given: Source | Any) -> list[records.Record]:
    return plans.read(given) if isinstance(given, Source) else records.parse(given)


def _parse_size(size: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*([1-9][0-9]{0,9})\s*[xX]\s*([1-9][0-9]{0,9})\s*", size)
    if not match:
        raise ValueError(f"sizes are jobs x machines, as in '20x15', not {size!r}")
    jobs, machines = int(match[1]), int(match[2])
    if cause := oversize(operations=jobs * machines, machines=machines):
        raise ValueError(f"sizes: {cause}")
    return jobs, machines
