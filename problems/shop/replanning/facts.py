"""What has happened in a shop, and what that leaves to plan.

The past is never checked: it may differ from the earlier plan, from the standard times and from the
routing. Only what is left goes to the search and to the checker.
"""

from enum import IntEnum
from typing import Any, Self

import attrs
import numpy as np

from heurion.errors import InputError
from heurion.problems.shop.arrays import NONE, Floats, Indices, Mask, indices
from heurion.problems.shop.feasibility import impossibility
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.precedence import Precedence
from heurion.problems.shop.records import fit_ticks
from heurion.problems.shop.replanning.freeze import after_freeze
from heurion.problems.shop.replanning.running import carry_on, meets_downtime, work_left


class Status(IntEnum):
    """How far an operation has come."""

    UNKNOWN = -1
    OPEN = 0
    PINNED = 1
    RUNNING = 2
    DONE = 3
    CANCELLED = 4


@attrs.frozen(eq=False)
class Facts:
    """What a table of progress, or an earlier plan, says of each operation.

    Times are in the user's unit. What is not said is `NONE` or NaN.
    """

    status: Indices
    machine: Indices
    worker: Indices
    start: Floats
    end: Floats
    is_reduced: Mask
    """Whether the operation's duration is only that of the work that is left."""
    is_estimate: Mask
    """Whether the end is only what was planned, so that the work may take longer."""

    @classmethod
    def none(cls, operations: int) -> Self:
        """Returns facts that say nothing, for their maker to fill in."""
        status, machine, worker = np.full((3, operations), NONE, np.int32)
        start, end = np.full((2, operations), np.nan)
        return cls(status, machine, worker, start, end, *np.zeros((2, operations), bool))

    def put(self, operation: Any, rows: Mask | slice, *values: Any) -> None:
        """Stores these rows of a table with operation, status, machine, worker, start and end."""
        for array, given in zip(attrs.astuple(self, recurse=False)[:5], values, strict=True):
            array[operation[rows]] = given[rows]

    def latest(self) -> float:
        """Returns the last time at which anything is known to have happened, or else 0."""
        ends = self.end[self.status >= Status.DONE]
        return float(np.nanmax([0, *self.start[self.status >= Status.RUNNING], *ends]))

    def take(self, operations: Indices) -> "Facts":
        """Returns a copy for these operations."""
        return Facts(*(array[operations] for array in attrs.astuple(self, recurse=False)))


@attrs.frozen(eq=False)
class Remainder:
    """What is left to plan."""

    shop: Shop
    """The open operations. Its `frozen` has the whole shop, if anything has happened."""
    kept: Indices
    """The whole shop's operations, by their numbers in the shop that was given. Those that were
    finished at an unknown time are left out."""
    status: Indices
    """Of each of these."""
    counts: dict[str, int]
    """For the summary, how many operations are in each state."""


def apply_facts(shop: Shop, facts: Facts, now: float) -> Remainder:
    """Fixes what is done or running, pins what is pinned, and lets the rest begin at `now`."""
    is_untimed = (facts.status >= Status.DONE) & np.isnan(facts.start) & np.isnan(facts.end)
    kept = indices(np.flatnonzero(~is_untimed))
    if not len(kept):
        raise InputError("every operation is done, so there is nothing to plan")
    if shop.arcs:
        shop = attrs.evolve(shop, arcs=_bridge(shop.arcs, facts.status >= Status.RUNNING))
    if is_untimed.any():
        shop = shop.restrict(kept, shop.opening)[0]
    shop, facts, tick = _in_ticks(shop, facts.take(kept), now)
    status = facts.status

    lacks_machine = (facts.machine == NONE) & (np.diff(shop.first_option) > 1)
    is_adrift = (status == Status.RUNNING) & lacks_machine
    has_lapsed = (status == Status.PINNED) & (facts.start < tick)
    status[is_adrift | has_lapsed] = Status.OPEN
    shop = _pin(shop, facts)
    if (status >= Status.RUNNING).any() or tick:
        shop = _fix_begun(shop, facts, tick)
    if (status == Status.PINNED).any() and (found := impossibility(shop)):
        raise InputError(f"{found[0]}; move or remove the pin")
    counts = {
        "done": is_untimed.sum() + (status == Status.DONE).sum(),
        "running": (status == Status.RUNNING).sum(),
        "running on an unknown machine, and so planned anew": is_adrift.sum(),
        "pinned to the past but not begun, and so planned anew": has_lapsed.sum(),
    }
    return Remainder(shop, kept, status, counts)


def _in_ticks(shop: Shop, facts: Facts, now: float) -> tuple[Shop, Facts, int]:
    """Returns the shop with ticks that are fine enough, and the facts and `now` in those."""
    status = facts.status.clip(Status.OPEN, Status.DONE)
    stated = np.where(status > Status.OPEN, [facts.start, facts.end], np.nan)
    shop, ticks = fit_ticks(shop, np.append(np.nan_to_num(stated), now))
    start, end = np.where(np.isnan(stated), np.nan, ticks[:-1].reshape(2, -1))
    return shop, attrs.evolve(facts, status=status, start=start, end=end), int(ticks[-1])


def _fix_begun(shop: Shop, facts: Facts, now: int) -> Shop:
    """Returns the open operations as a shop. What only seemed to be running becomes done."""
    status = facts.status
    shop, option = _place(shop, facts, status >= Status.RUNNING)
    start = np.fmin(np.where(np.isnan(facts.start), now, facts.start), facts.end)
    usual_end = np.maximum(start, np.minimum(start + shop.duration[option], now))
    end = np.where(np.isnan(facts.end), usual_end, facts.end)
    begun = Schedule((), option, start, end, facts.worker)

    # An end that the floor expects stands, unless it has passed or a downtime comes before it.
    is_running = status == Status.RUNNING
    is_doubtful = ~(facts.end > now) | meets_downtime(shop, begun, is_running, now)
    goes_on = is_running & (facts.is_estimate | is_doubtful)
    shop = work_left(shop, begun, goes_on, facts.is_reduced, now)
    overruns = goes_on & ~facts.is_estimate & (shop.duration[option] == 0)
    shop.duration[option[overruns]] = 1  # it is taken to end any moment
    carry_on(shop, begun, goes_on, now)
    status[(status == Status.RUNNING) & (begun.end <= now)] = Status.DONE

    fixed = np.flatnonzero(status >= Status.RUNNING)
    order = fixed[np.lexsort((begun.end[fixed], begun.start[fixed]))]
    # The durations are those of the work that is left, so workers are held from now.
    resumed = np.where(goes_on, np.maximum(begun.start, now), begun.start)
    part = after_freeze(shop, attrs.evolve(begun, order=order, start=resumed), now)
    assert part.frozen
    part.frozen.schedule.start[:] = begun.start
    return part


def option_on(shop: Shop, machine: Indices, worker: Indices | None = None) -> Indices:
    """Returns each operation's option on its machine, with its worker if possible, or `NONE`."""
    options = indices(np.flatnonzero(shop.machine == machine[shop.owner]))[::-1]
    chosen = np.full(shop.operations, NONE, np.int32)
    chosen[shop.owner[options]] = options
    if worker is not None:
        options = options[shop.can_staff(options, worker[shop.owner[options]])]
        chosen[shop.owner[options]] = options
    return chosen


def _bridge(arcs: Precedence, is_begun: Mask) -> Precedence:
    """Lets what follows a begun operation wait for the open ones that should have preceded it."""
    after = arcs.successors
    skipped = ~is_begun[arcs.earlier] & is_begun[arcs.later]
    pending = list(zip(arcs.earlier[skipped].tolist(), arcs.later[skipped].tolist(), strict=True))
    seen = set(pending)
    for first, middle in pending:
        for last in after.operation[after.first[middle] : after.first[middle + 1]].tolist():
            if is_begun[middle] and (first, last) not in seen:
                seen.add((first, last))
                pending.append((first, last))
    added = np.array([arc for arc in pending if not is_begun[arc[1]]], int).reshape(-1, 2).T
    lag = np.append(arcs.lag, np.zeros(added.shape[1], np.int64))
    earlier, later = np.hstack([[arcs.earlier, arcs.later], added])
    return Precedence(arcs.operations, earlier, later, lag)


def _pin(shop: Shop, facts: Facts) -> Shop:
    """Holds each pinned operation to its machine and its start, as far as these are given."""
    is_pinned, start = facts.status == Status.PINNED, facts.start
    if not is_pinned.any():
        return shop
    is_placed = is_pinned & (facts.machine != NONE)
    for operation in np.flatnonzero(is_placed & (option_on(shop, facts.machine) == NONE)).tolist():
        machine = shop.labels.machines[facts.machine[operation]]
        raise InputError(f"{shop.mention(operation)} is pinned to {machine!r}, which cannot do it")
    shop = shop.with_options(~is_placed[shop.owner] | (shop.machine == facts.machine[shop.owner]))
    return attrs.evolve(shop, pin=np.where(is_pinned & ~np.isnan(start), start, shop.pin))


def _place(shop: Shop, facts: Facts, is_begun: Mask) -> tuple[Shop, Indices]:
    """Returns each operation's option. One that was done elsewhere gets an option to match."""
    option = option_on(shop, facts.machine, facts.worker)
    has_choice = np.diff(shop.first_option) > 1
    is_elsewhere = is_begun & (option == NONE) & ((facts.machine != NONE) | has_choice)
    option = np.where(option == NONE, shop.first_option[:-1], option)
    machine = shop.machine.copy()
    machine[option[is_elsewhere]] = facts.machine[is_elsewhere]
    return attrs.evolve(shop, machine=machine), indices(option)
