"""A shop and a schedule, as flat arrays.

Operations are numbered job by job. An option is one way to do an operation: a machine, a duration
and a crew, of whom any one worker is needed. Options are numbered operation by operation. A JSP
has one option an operation, and an FJSP has no setups. Times are whole ticks.
"""

# ruff: noqa: RUF009  (`_column` declares a field, as `attrs.field` does)

from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal, Self, TypeVar

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.problems.shop._earliest import earliest_spans
from heurion.problems.shop.arrays import (
    NEVER,
    NONE,
    Indices,
    Mask,
    Times,
    indices,
    offsets,
    runs,
    times,
)
from heurion.problems.shop.calendars import ALWAYS, Calendar
from heurion.problems.shop.hours import Hours
from heurion.problems.shop.labels import Labels, Name
from heurion.problems.shop.objectives import MAKESPAN, ON_TIME, Objective
from heurion.problems.shop.precedence import Precedence

Number = TypeVar("Number", np.int64, np.float64)
Axis = Literal["jobs", "operations", "options", "machines", "workers"]


def _column(axis: Axis, dtype: type, default: float | None = None) -> Any:
    """Declares an array with an entry for each job, operation, option, machine or worker.

    `restrict`, `refined` and the validation find the fields by these declarations, so they cannot
    miss one. A column of `int64` holds times.
    """

    def filled(shop: "Shop") -> NDArray[Any]:
        count = getattr(shop, axis)
        return np.full(count, default, dtype) if default else np.zeros(count, dtype)

    return attrs.field(
        default=attrs.NOTHING if default is None else attrs.Factory(filled, takes_self=True),
        converter=lambda values: np.ascontiguousarray(values, dtype),
        metadata={"axis": axis, "is_time": dtype is np.int64, "default": default},
    )


@attrs.frozen(eq=False)
class Boundary:
    """What lies outside a shop at one of its ends: a time for each job, machine and worker."""

    job_time: Times = attrs.field(converter=times)
    machine_time: Times = attrs.field(converter=times)
    machine_family: Indices = attrs.field(converter=indices)
    """The family of the operation just outside, whose setup counts."""
    worker_time: Times = attrs.field(default=(), converter=times)

    @classmethod
    def empty(cls, jobs: int, machines: int, workers: int = 0) -> Self:
        """Returns a boundary with nothing outside it."""
        return cls(np.zeros(jobs), np.zeros(machines), np.zeros(machines), np.zeros(workers))

    def both_free(self, machine: Indices, worker: Indices) -> Times:
        """Returns from when each pair of a machine and a worker is free. Either may be `NONE`."""
        of_machine = np.append(self.machine_time, 0)[machine]
        return times(np.maximum(of_machine, np.append(self.worker_time, 0)[worker]))


@attrs.frozen(eq=False)
class Reference:
    """An earlier plan by operation, against which the measure `changes` counts."""

    machine: Indices = attrs.field(converter=indices)
    worker: Indices = attrs.field(converter=indices)
    position: Indices = attrs.field(converter=indices)
    """Its place in the earlier plan's order, or `NONE` if the operation is new."""


@attrs.frozen(eq=False)
class Shop:
    """Jobs, the machines and workers that do their operations, and what to minimise."""

    first_operation: Indices = attrs.field(converter=indices)
    """Job `j` has the operations from `first_operation[j]` up to `first_operation[j + 1]`: one
    at least."""
    first_option: Indices = attrs.field(converter=indices)
    """Likewise for an operation's options."""
    machine: Indices = _column("options", np.int32)
    """`NONE` for outside work, whose capacity is unlimited."""
    duration: Times = _column("options", np.int64)
    """Work advances only while the machine, the worker and the option's calendar are all open."""
    machines: int  # type: ignore[misc]  # mypy takes each `_column` for a default
    workers: int = 0

    crew: Indices = _column("options", np.int32, 0)
    """An index into `crews`."""
    unattended: Times = _column("options", np.int64, 0)
    """The last part of the duration, for which the worker is not needed."""
    option_calendar: Indices = _column("options", np.int32, 0)

    family: Indices = _column("operations", np.int32, 0)
    """The operation's row and column in `setup`. Family 0 never needs or causes a setup."""
    release: Times = _column("operations", np.int64, 0)
    """The operation's own earliest start. Its job's is in `opening`."""
    pin: Times = _column("operations", np.int64, NONE)
    """The start that the operation must have, or `NONE`."""
    unbroken: Mask = _column("operations", np.bool_, 0)
    """Whether the operation must fit into one open window, instead of pausing."""

    due: Times = _column("jobs", np.int64, NEVER)
    weight: NDArray[np.float64] = _column("jobs", np.float64, 1)

    machine_calendar: Indices = _column("machines", np.int32, 0)
    worker_calendar: Indices = _column("workers", np.int32, 0)
    calendars: tuple[Calendar, ...] = (ALWAYS,)
    """Calendar 0 is always open."""
    crews: tuple[tuple[int, ...], ...] = ((),)
    """Groups of workers. Crew 0 is empty: it stands for needing nobody."""
    setup: Times = attrs.field(converter=times)
    """By machine, family before and family after. It takes open time of the machine, and needs
    neither the job nor a worker."""
    setups_when_closed: bool = False
    """Whether a setup takes elapsed time instead, so that it may lie in a break."""
    arcs: Precedence | None = None
    """None if each operation simply follows the one before it in its job. Read `precedence`."""

    opening: Boundary = attrs.field()
    """When each job is released, and from when each machine and worker is free."""
    closing: Boundary = attrs.field()
    """The work that follows each job and machine, when this is a window cut from a schedule."""
    objective: Objective = attrs.field()
    reference: Reference | None = None
    frozen: "Frozen | None" = None
    """The rest of the plan, when this shop is what is left to do after a freeze."""
    labels: Labels = attrs.field()

    @setup.default
    def _no_setups(self) -> Times:
        return np.zeros((self.machines, 1, 1), np.int64)

    @opening.default
    @closing.default
    def _nothing_outside(self) -> Boundary:
        return Boundary.empty(self.jobs, self.machines, self.workers)

    @objective.default
    def _usual_objective(self) -> Objective:
        return ON_TIME if self.has_due_dates else MAKESPAN

    @labels.default
    def _numbers_from_zero(self) -> Labels:
        firsts = np.repeat(self.first_operation[:-1], np.diff(self.first_operation))
        return Labels(
            jobs=range(self.jobs),
            operations=(np.arange(len(firsts)) - firsts).tolist(),
            machines=range(self.machines),
            workers=range(self.workers),
            families=["", *range(self.setup.shape[1] - 1)],
        )

    @property
    def jobs(self) -> int:
        """The number of jobs."""
        return len(self.first_operation) - 1

    @property
    def operations(self) -> int:
        """The number of operations."""
        return len(self.first_option) - 1

    @property
    def options(self) -> int:
        """The number of options of all operations."""
        return len(self.machine)

    @property
    def flexible(self) -> bool:
        """Whether any operation has several options."""
        return self.options > self.operations

    @property
    def has_setups(self) -> bool:
        """Whether there is any family but 0."""
        return bool(self.setup.shape[1] > 1)

    @property
    def has_due_dates(self) -> bool:
        """Whether any job can be late."""
        return bool((self.due < NEVER).any())

    @cached_property
    def extras(self) -> tuple[str, ...]:
        """What this shop has beyond an FJSP with setups, in words. A plain shop has none."""
        has = {
            f"the objective {self.objective}": self.objective != MAKESPAN,
            "calendars": len(self.calendars) > 1,
            "workers": self.workers > 0,
            "operations with predecessors or lags of their own": self.arcs is not None,
            "operations without a machine": (self.machine == NONE).any(),
            "operations with a release of their own": self.release.any(),
            "pinned operations": (self.pin != NONE).any(),
        }
        return tuple(what for what, present in has.items() if present)

    @property
    def setup_calendar(self) -> Indices:
        """For each machine, the calendar in whose open time its setups count."""
        return (
            np.zeros(self.machines, np.int32) if self.setups_when_closed else self.machine_calendar
        )

    @cached_property
    def precedence(self) -> Precedence:
        """The arcs between operations."""
        return self.arcs or Precedence.chains(self.job)

    @cached_property
    def hours(self) -> Hours:
        """The calendars as the timing rule reads them."""
        return Hours.of(self)

    @cached_property
    def crew_members(self) -> tuple[Indices, Indices]:
        """Where each crew begins in a list of the workers of all crews, and that list."""
        members = [worker for crew in self.crews for worker in crew]
        return offsets([len(crew) for crew in self.crews]), indices(members)

    @cached_property
    def job(self) -> Indices:
        """Each operation's job."""
        return np.repeat(np.arange(self.jobs, dtype=np.int32), np.diff(self.first_operation))

    @cached_property
    def owner(self) -> Indices:
        """Each option's operation."""
        return np.repeat(np.arange(self.operations, dtype=np.int32), np.diff(self.first_option))

    @cached_property
    def earliest(self) -> Times:
        """The time before which each operation may not start: its job's release, its own or its
        pin."""
        return np.maximum(self.opening.job_time[self.job], np.maximum(self.release, self.pin))

    @cached_property
    def shortest(self) -> Times:
        """Each operation's shortest duration."""
        return np.minimum.reduceat(self.duration, self.first_option[:-1])

    @cached_property
    def head(self) -> Times:
        """Each operation's earliest start, by releases, pins, lags and shortest durations alone."""
        return self.precedence.heads(self.shortest, self.earliest)

    @cached_property
    def work_after(self) -> Times:
        """The longest chain of shortest durations and lags that follows each operation."""
        return self.precedence.tails(self.shortest)

    @cached_property
    def ideal_ends(self) -> Times:
        """When each job could end if it had the shop to itself."""
        return np.maximum.reduceat(earliest_spans(self)[1], self.first_operation[:-1])

    @cached_property
    def quickest(self) -> Indices:
        """Each operation's first option of the shortest duration."""
        options = np.flatnonzero(self.duration == self.shortest[self.owner])
        return indices(options[np.diff(self.owner[options], prepend=-1) > 0])

    @cached_property
    def share(self) -> Times:
        """Each operation's shortest duration, split evenly among its options."""
        return self.shortest // np.diff(self.first_option)

    @cached_property
    def load(self) -> Times:
        """The work that each machine can expect: its shares of the operations that it can do."""
        return times(np.bincount(self.machine + 1, self.share[self.owner], self.machines + 1)[1:])

    def before(self, amount: NDArray[Number]) -> NDArray[Number]:
        """Returns for each operation the sum of `amount` over those listed before it in its job."""
        total = np.cumsum(amount) - amount
        return total - total[self.first_operation[:-1]][self.job]

    def after(self, amount: NDArray[Number]) -> NDArray[Number]:
        """Returns for each operation the sum of `amount` over those listed after it in its job."""
        total = np.cumsum(amount)
        return total[self.first_operation[1:] - 1][self.job] - total

    def can_staff(self, option: Indices, worker: NDArray[Any]) -> Mask:
        """Returns whether each worker is in that option's crew, or is `NONE` if it needs nobody."""
        pairs = [(c << 32) + w for c, crew in enumerate(self.crews) for w in crew or (NONE,)]
        return np.isin((self.crew[option].astype(np.int64) << 32) + worker, pairs)

    def mention(self, operation: int) -> str:
        """Returns the words by which messages name an operation."""
        job = self.labels.jobs[self.job[operation]]
        return f"operation {self.labels.operations[operation]!r} of job {job!r}"

    def restrict(
        self, operations: Indices, opening: Boundary, closing: Boundary | None = None
    ) -> tuple["Shop", Indices]:
        """Cuts out these operations, which must be sorted, as a shop of their own.

        The boundaries have an entry for each job of this shop, and stand for all that is cut away.
        Returns the part, and for each of its options the number that it has here.
        """
        jobs, first_operation = np.unique(self.job[operations], return_index=True)
        options = runs(self.first_option, operations)
        kept = {"jobs": jobs, "operations": operations, "options": options}
        closing = closing or self._nothing_outside()
        part = self._with_columns(
            lambda array, about: array[kept[about["axis"]]] if about["axis"] in kept else array,
            first_operation=np.append(first_operation, len(operations)),
            first_option=offsets(self.first_option[operations + 1] - self.first_option[operations]),
            arcs=self.arcs and self.arcs.restrict(operations),
            opening=attrs.evolve(opening, job_time=opening.job_time[jobs]),
            closing=attrs.evolve(closing, job_time=closing.job_time[jobs]),
            reference=self.reference
            and Reference(*(array[operations] for array in attrs.astuple(self.reference))),
            frozen=None,
            labels=attrs.evolve(
                self.labels,
                jobs=_take(self.labels.jobs, jobs),
                operations=_take(self.labels.operations, operations),
            ),
        )
        return part, options

    def refined(self, decimals: int) -> "Shop":
        """Returns this shop with ticks that have so many decimals of the user's unit."""
        factor, opening = 10 ** (decimals - self.labels.decimals), self.opening

        def scale(array: NDArray[Any], about: Any) -> NDArray[Any]:
            if not about["is_time"]:
                return array
            return np.where(array == about["default"], array, array * factor)

        return self._with_columns(
            scale,
            setup=self.setup * factor,
            calendars=tuple(calendar.scaled(factor) for calendar in self.calendars),
            arcs=self.arcs and attrs.evolve(self.arcs, lag=self.arcs.lag * factor),
            opening=Boundary(
                opening.job_time * factor,
                opening.machine_time * factor,
                opening.machine_family,
                opening.worker_time * factor,
            ),
            labels=attrs.evolve(self.labels, decimals=decimals),
        )

    def whole(self, schedule: "Schedule") -> tuple["Shop", "Schedule"]:
        """Returns the shop and the schedule as their user sees them, with any frozen operations."""
        shop = schedule.shop or self
        if shop.frozen is not None:
            return shop.frozen.shop, shop.frozen.complete(schedule)
        return shop, schedule

    def with_options(self, keep: Mask) -> "Shop":
        """Returns this shop with only these options, of which each operation needs one."""
        return self._with_columns(
            lambda array, about: array[keep] if about["axis"] == "options" else array,
            first_option=offsets(keep)[self.first_option],
        )

    def _with_columns(self, change: Callable[[Any, Any], Any], **others: Any) -> "Shop":
        columns = {
            field.name: change(getattr(self, field.name), field.metadata)
            for field in attrs.fields(Shop)
            if field.metadata
        }
        return attrs.evolve(self, **columns, **others)


@attrs.frozen(eq=False)
class Schedule:
    """Where and when each operation is done."""

    order: Indices = attrs.field(converter=indices)
    """All operations, each after its predecessors, and in turn on each machine and worker."""
    option: Indices = attrs.field(converter=indices)
    """Each operation's chosen option, as an index into `Shop.machine` and `Shop.duration`."""
    start: Times = attrs.field(converter=times)
    end: Times = attrs.field(converter=times)
    worker: Indices = attrs.field(converter=indices)
    """Each operation's worker, or `NONE`."""
    shop: Shop | None = None
    """For a plan from a file, the shop as its rows leave it: with finer ticks, or without facts."""

    @worker.default
    def _nobody(self) -> Indices:
        return np.full(len(self.option), NONE, np.int32)

    def sorted_by(self, key: NDArray[Any]) -> Indices:
        """Returns the operations by a key that each has, and in `order` where keys are equal."""
        return self.order[np.argsort(key[self.order], kind="stable")]

    def previous(self, resource: Indices) -> Indices:
        """Returns for each operation the one before it on its machine or worker, or `NONE`.

        `resource` says which machine or worker each operation has.
        """
        queue = self.sorted_by(resource)
        follows = (resource[queue[1:]] == resource[queue[:-1]]) & (resource[queue[1:]] != NONE)
        previous = np.full(len(self.option), NONE, np.int32)
        previous[queue[1:][follows]] = queue[:-1][follows]
        return previous

    def setups(self, shop: Shop) -> Times:
        """Returns the setup that each operation's machine needs before it."""
        if not shop.has_setups or not shop.machines:
            return np.zeros(shop.operations, np.int64)
        machine = shop.machine[self.option]
        previous = self.previous(machine)
        mounted = shop.opening.machine_family[machine]
        before = np.where(previous == NONE, mounted, shop.family[previous])
        return np.where(machine == NONE, 0, shop.setup[machine, before, shop.family])


@attrs.frozen(eq=False)
class Frozen:
    """The operations that a freeze has fixed, and how the others fit in with them."""

    shop: Shop
    """The whole shop."""
    schedule: Schedule
    """A schedule of the whole shop, with only the frozen operations in its `order`."""
    operations: Indices
    """For each open operation, its number in the whole shop."""
    options: Indices
    """Likewise for their options."""

    def complete(self, schedule: Schedule) -> Schedule:
        """Returns the whole shop's schedule, given one of the open operations."""
        parts = {"option": self.options[schedule.option]}
        parts |= {name: getattr(schedule, name) for name in ("start", "end", "worker")}
        whole = {name: getattr(self.schedule, name).copy() for name in parts}
        for name, part in parts.items():
            whole[name][self.operations] = part
        return Schedule(np.append(self.schedule.order, self.operations[schedule.order]), **whole)


def _take(names: Any, chosen: NDArray[Any]) -> list[Name]:
    return [names[index] for index in chosen.tolist()]
