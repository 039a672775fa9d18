"""Builds a shop one part at a time."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import chain
from typing import Any, NamedTuple

import attrs
import numpy as np

from heurion.errors import InputError, unknown
from heurion.problems.shop.arrays import MAX_HORIZON, NEVER, NONE, indices, offsets, times
from heurion.problems.shop.calendars import ALWAYS, Calendar, whole_ticks
from heurion.problems.shop.labels import Labels, Name
from heurion.problems.shop.model import Boundary, Shop
from heurion.problems.shop.objectives import Objective, checked_weight
from heurion.problems.shop.precedence import Precedence
from heurion.problems.shop.validation import MAX_OPTIONS, Blame, oversize, validate

MODE_FIELDS = ("duration", "crew", "unattended", "option_calendar")
"""The fields of `Shop` that are the same for all options of a mode."""

Choice = Name | Sequence[Name] | None
"""One name, any one of several, or none."""
_Options = tuple[tuple[int, ...], tuple[int, ...]]
"""A mode in numbers: its machines, and its `MODE_FIELDS`."""


class Mode(NamedTuple):
    """One way to do an operation."""

    duration: int
    machine: Choice = None
    """With no machine, capacity is unlimited, as for outside work."""
    worker: Choice = None
    attended: int | None = None
    """The worker is needed only for this much work at the start. By default, for all of it."""
    calendar: Calendar | None = None
    """A further calendar that must be open, as for outside work that counts working days."""


class After(NamedTuple):
    """An operation that must end first, and the least time to wait after it."""

    operation: Name
    job: Name | None = None
    """By default, the same job."""
    lag: int = 0


@attrs.define
class _Resource:
    number: int
    calendar: int = 0
    available: int = 0
    family: int = 0


@attrs.define
class _Operation:
    modes: list[_Options]
    options: int
    after: list[After] | None
    fields: tuple[int, int, int, bool]
    """The family, release, pin and whether it is unbroken."""


@attrs.define
class _Job:
    release: int = 0
    due: int = NEVER
    weight: float = 1
    operations: dict[Name, _Operation] = attrs.Factory(dict)


class ShopBuilder:
    """Collects a shop's parts by name, in any order, and checks each as it comes.

    Times are whole ticks from 0. A job, machine or worker need only be added if there is more to
    say about it than its name. Faults raise `InputError`.
    """

    def __init__(
        self, objective: Any = None, *, decimals: int = 0, origin: datetime | None = None
    ) -> None:
        """`objective` is a list of levels, each a measure or a dictionary of weights by measure.

        Results show ticks divided by ten to the power `decimals`, or as minutes after `origin`.
        """
        self._objective = None if objective is None else Objective.parse(objective)
        self._decimals, self._origin = decimals, origin
        self._jobs: dict[Name, _Job] = {}
        self._machines: dict[Name, _Resource] = {}
        self._workers: dict[Name, _Resource] = {}
        self._families: dict[Name, int] = {}
        self._calendars = {ALWAYS: 0}
        self._crews: dict[tuple[Name, ...], int] = {(): 0}
        self._machine_lists: dict[tuple[Name, ...], tuple[int, ...]] = {(): (NONE,)}
        self._setups: dict[tuple[int, int, int], int] = {}
        self._declared: set[tuple[str, Name]] = set()
        self._options = 0

    def add_machine(
        self,
        name: Name,
        *,
        calendar: Calendar | None = None,
        available: int = 0,
        family: Name | None = None,
    ) -> None:
        """Adds a machine that is free from `available`, and set up for `family` at first."""
        self._add_resource("machine", name, calendar, available).family = self._family(family)

    def add_worker(
        self, name: Name, *, calendar: Calendar | None = None, available: int = 0
    ) -> None:
        """Adds a worker who is free from `available`."""
        self._add_resource("worker", name, calendar, available)

    def add_setup(self, machine: Name, before: Name, after: Name, time: int) -> None:
        """Sets the open time that a machine needs between operations of these two families."""
        number = _resource(self._machines, machine).number
        key = number, self._family(_name(before)), self._family(_name(after))
        if self._setups.setdefault(key, whole_ticks(time, "a setup")) != time:
            raise InputError(f"machine {machine!r} has two setups from {before!r} to {after!r}")

    def add_job(
        self, name: Name, *, release: int = 0, due: int | None = None, weight: float = 1
    ) -> None:
        """Adds a job. With no `due` it is never late; a due date may be below 0."""
        self._declare("job", name)
        job = self._job(name)
        job.release = whole_ticks(release, "release")
        job.due = NEVER if due is None else whole_ticks(due, "due", -MAX_HORIZON)
        job.weight = checked_weight(weight, "weight")

    def add_operation(
        self,
        job: Name,
        name: Name,
        modes: Mode | Iterable[Mode],
        *,
        after: Iterable[After] | None = None,
        family: Name | None = None,
        release: int = 0,
        start: int | None = None,
        pause: bool = True,
    ) -> None:
        """Adds an operation, which is done in any one of its modes.

        It follows the one that was added to its job before, unless `after` replaces that. `start`
        pins it. Without `pause`, it must fit into one open window.
        """
        operations = self._job(job).operations
        if _name(name) in operations:
            raise InputError(f"job {job!r} has two operations named {name!r}")
        if not isinstance(pause, bool | np.bool_):
            raise InputError(f"pause must be true or false, not {pause!r:.40}")
        numbered = list(map(self._options_of, [modes] if isinstance(modes, Mode) else modes))
        numbered = _shortest_only(numbered) if len(numbered) > 1 else numbered
        if not (options := sum([len(machines) for machines, _ in numbered])):
            raise InputError(f"operation {name!r} of job {job!r} needs a mode")
        self._options += options
        if self._options > MAX_OPTIONS:
            raise InputError(str(oversize(options=self._options)))
        pin = NONE if start is None else whole_ticks(start, "start")
        fields = self._family(family), whole_ticks(release, "release"), pin, not pause
        arcs = None if after is None else list(after)
        operations[name] = _Operation(numbered, options, arcs, fields)

    def build(self, blame: Blame = lambda cause, _: InputError(cause)) -> Shop:
        """Returns the shop. `blame` lets a reader say where in its file a fault lies."""
        jobs, machines, workers = self._jobs, self._machines.values(), self._workers.values()
        if not jobs:
            raise blame("the shop has no jobs", None)
        for name in (name for name, job in jobs.items() if not job.operations):
            raise blame(f"job {name!r} has no operations", None)
        families = len(self._families) if any(self._setups.values()) else 0
        if cause := oversize(machines=len(machines), families=families):
            raise blame(cause, None)
        setup = np.zeros((len(machines), families + 1, families + 1), np.int64)
        if families:
            setup[tuple(np.array(list(self._setups)).T)] = list(self._setups.values())
        operations = [each for job in jobs.values() for each in job.operations.values()]
        choices, rows = zip(*(mode for each in operations for mode in each.modes), strict=True)
        by_option = np.array(rows, np.int64).repeat(list(map(len, choices)), axis=0)
        columns: dict[str, Any] = dict(zip(MODE_FIELDS, by_option.T, strict=True))
        family, release, pin, unbroken = np.array([each.fields for each in operations]).T
        shop = Shop(
            first_operation=offsets([len(job.operations) for job in jobs.values()]),
            first_option=offsets([each.options for each in operations]),
            machines=len(machines),
            workers=len(workers),
            machine=np.fromiter(chain.from_iterable(choices), np.int32),
            **columns,
            family=family.clip(max=families),
            release=release,
            pin=pin,
            unbroken=unbroken,
            due=times([job.due for job in jobs.values()]),
            weight=np.array([job.weight for job in jobs.values()], float),
            machine_calendar=indices([machine.calendar for machine in machines]),
            worker_calendar=indices([worker.calendar for worker in workers]),
            calendars=tuple(self._calendars),
            crews=tuple(tuple(self._workers[name].number for name in crew) for crew in self._crews),
            setup=setup,
            arcs=self._arcs(blame) if any(each.after is not None for each in operations) else None,
            opening=Boundary(
                [job.release for job in jobs.values()],
                [machine.available for machine in machines],
                [min(machine.family, families) for machine in machines],
                [worker.available for worker in workers],
            ),
            labels=Labels(
                jobs=list(jobs),
                operations=[name for job in jobs.values() for name in job.operations],
                machines=list(self._machines),
                workers=list(self._workers),
                families=["", *self._families][: families + 1],
                decimals=self._decimals,
                origin=self._origin,
            ),
        )
        arcs = None if not shop.arcs or shop.arcs.is_chains(shop.job) else shop.arcs
        objective = self._objective or shop.objective
        return validate(attrs.evolve(shop, arcs=arcs, objective=objective), blame)

    def _options_of(self, mode: Mode) -> _Options:
        duration, machine, worker, attended, calendar = mode
        duration = whole_ticks(duration, "duration")
        attended = duration if attended is None else whole_ticks(attended, "attended")
        if attended > duration:
            raise InputError(f"attended is {attended}, but the duration only {duration}")
        crew = self._crew(_names(worker, "worker")) if worker is not None else 0
        if duration and not attended:
            crew = 0
        names = _names(machine, "machine")
        if names not in self._machine_lists:
            numbers = (_resource(self._machines, name).number for name in dict.fromkeys(names))
            self._machine_lists[names] = tuple(numbers)
        fields = duration, crew, duration - attended if crew else 0, self._calendar(calendar)
        return self._machine_lists[names], fields

    def _arcs(self, blame: Blame) -> Precedence:
        names = [(job, name) for job, each in self._jobs.items() for name in each.operations]
        number = {pair: index for index, pair in enumerate(names)}
        lags: dict[tuple[int, int], int] = {}
        first_option = 0
        for index, (job, name) in enumerate(names):
            operation = self._jobs[job].operations[name]
            if operation.after is None and index and names[index - 1][0] == job:
                lags[index - 1, index] = 0
            for other, its_job, lag in operation.after or ():
                pair = job if its_job is None else _name(its_job), _name(other)
                if pair not in number:
                    cause = f"operation {name!r} of job {job!r} follows an {self._unknown(*pair)}"
                    raise blame(cause, first_option)
                arc = number[pair], index
                lags[arc] = max(lags.get(arc, 0), whole_ticks(lag, "lag"))
            first_option += operation.options
        earlier, later = np.array(list(lags), np.int32).reshape(-1, 2).T
        return Precedence(len(names), earlier, later, list(lags.values()))

    def _unknown(self, job: Name, operation: Name) -> str:
        if job not in self._jobs:
            return unknown("job", str(job), [str(name) for name in self._jobs][:1000])
        known = map(str, self._jobs[job].operations)
        return unknown(f"operation of job {job!r},", str(operation), known)

    def _declare(self, kind: str, name: Name) -> None:
        if (kind, _name(name)) in self._declared:
            raise InputError(f"there are two {kind}s named {name!r}")
        self._declared.add((kind, name))

    def _add_resource(self, kind: str, name: Name, calendar: Any, available: int) -> _Resource:
        self._declare(kind, name)
        resource = _resource(self._machines if kind == "machine" else self._workers, name)
        resource.calendar = self._calendar(calendar)
        resource.available = whole_ticks(available, "available")
        return resource

    def _job(self, name: Name) -> _Job:
        return self._jobs.get(_name(name)) or self._jobs.setdefault(name, _Job())

    def _family(self, name: Name | None) -> int:
        if name is None:
            return 0
        return self._families.setdefault(_name(name), len(self._families) + 1)

    def _calendar(self, calendar: Calendar | None) -> int:
        if calendar is None:
            return 0
        if not isinstance(calendar, Calendar):
            raise InputError(f"expected a Calendar, not {calendar!r:.40}")
        return self._calendars.setdefault(calendar, len(self._calendars))

    def _crew(self, names: Sequence[Name]) -> int:
        crew = tuple(dict.fromkeys(names))
        if crew not in self._crews:
            self._crews[crew] = len(self._crews)
            for name in crew:
                _resource(self._workers, name)
        return self._crews[crew]


def _shortest_only(modes: list[_Options]) -> list[_Options]:
    """Spells out the modes. Of options that differ only in duration, the shortest is enough."""
    shortest: dict[tuple[int, ...], int] = {}
    for machines, (duration, *way) in modes:
        for key in ((machine, *way) for machine in machines):
            shortest[key] = min(shortest.get(key, duration), duration)
    return [(key[:1], (duration, *key[1:])) for key, duration in shortest.items()]


def _resource(known: dict[Name, _Resource], name: Name) -> _Resource:
    return known.get(_name(name)) or known.setdefault(name, _Resource(len(known)))


def _name(name: Any) -> Name:
    if type(name) is str or type(name) is int:
        return name
    if isinstance(name, np.integer | np.str_):
        return _name(name.item())
    raise InputError(f"a name is text or a whole number, not {name!r:.40}")


def _names(choice: Choice, kind: str) -> tuple[Name, ...]:
    if choice is None:
        return ()
    if isinstance(choice, str | dict) or not isinstance(choice, Iterable):
        return (_name(choice),)
    if not (names := tuple(choice)):
        raise InputError(f"a list of {kind}s is empty: name one, or leave the {kind} out")
    return names if set(map(type, names)) <= {str, int} else tuple(map(_name, names))
