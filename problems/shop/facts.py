"""What has happened in a shop, and what that leaves to plan.

The past is never checked: it may differ from the earlier plan, from the standard times and from the
routing. Only what is left goes to the search and to the checker.
"""

from enum import IntEnum
from typing import Self

import attrs
import numpy as np

from heurion.errors import InputError
from heurion.problems.shop._timing import Timing
from heurion.problems.shop.arrays import NEVER, NONE, Floats, Indices, Mask, indices, times
from heurion.problems.shop.calendars import open_time, open_windows
from heurion.problems.shop.feasibility import impossibility
from heurion.problems.shop.freeze import after_freeze
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.precedence import Precedence
from heurion.problems.shop.records import fit_ticks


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
    remarks: tuple[str, ...]


def apply_facts(shop: Shop, facts: Facts, now: float) -> Remainder:
    """Fixes what is done or running, pins what is pinned, and lets the rest begin at `now`."""
    is_untimed = (facts.status >= Status.DONE) & np.isnan(facts.start) & np.isnan(facts.end)
    kept = indices(np.flatnonzero(~is_untimed))
    if not len(kept):
        raise InputError("every operation is done, so there is nothing to plan")
    counts = {"done": np.count_nonzero(facts.status >= Status.DONE)}
    if shop.arcs:
        shop = attrs.evolve(shop, arcs=_bridge(shop.arcs, facts.status >= Status.RUNNING))
    if is_untimed.any():
        shop = shop.restrict(kept, shop.opening)[0]
    facts = facts.take(kept)
    status = facts.status.clip(Status.OPEN, Status.DONE)
    stated = np.where(status > Status.OPEN, [facts.start, facts.end], np.nan)
    shop, ticks = fit_ticks(shop, np.append(np.nan_to_num(stated), now))
    start, end = np.where(np.isnan(stated), np.nan, ticks[:-1].reshape(2, -1))
    now = int(ticks[-1])

    is_unplaced = (facts.machine == NONE) & (np.diff(shop.first_option) > 1)
    for what, reopened in {
        "running on an unknown machine, and so planned anew": (status == Status.RUNNING)
        & is_unplaced,
        "pinned to the past but not begun, and so planned anew": (status == Status.PINNED)
        & (start < now),
    }.items():
        counts[what], status[reopened] = np.count_nonzero(reopened), Status.OPEN
    shop = _pin(shop, facts, status == Status.PINNED, start)
    shop, option = _place(shop, facts, status >= Status.RUNNING)
    start = np.fmin(np.where(np.isnan(start), np.fmin(end, now), start), end)
    done = Schedule((), option, np.nan_to_num(start), np.nan_to_num(end), facts.worker)
    lacks_end = np.isnan(end)
    done.end[lacks_end] = np.maximum(
        done.start, np.minimum(done.start + shop.duration[option], now)
    )[lacks_end]
    shop = _carry_on(
        shop,
        done,
        facts,
        (status == Status.RUNNING) & (lacks_end | facts.is_estimate | (end <= now)),
        now,
    )
    status[(status == Status.RUNNING) & (done.end <= now)] = Status.DONE
    counts["running"] = np.count_nonzero(status == Status.RUNNING)
    counts["done"] = len(is_untimed) - len(kept) + np.count_nonzero(status == Status.DONE)

    begun = np.flatnonzero(status >= Status.RUNNING)
    if len(begun) or now:
        order = begun[np.lexsort((done.end[begun], done.start[begun]))]
        # The work that is left of a running operation is timed from now.
        resumed = np.where(status == Status.RUNNING, np.maximum(done.start, now), done.start)
        shop = after_freeze(shop, attrs.evolve(done, order=order, start=resumed), now)
        assert shop.frozen
        shop.frozen.schedule.start[:] = done.start
    if shop.operations and (status == Status.PINNED).any() and (found := impossibility(shop)):
        raise InputError(f"{found[0]}; move or remove the pin")
    said = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    return Remainder(shop, kept, status, (f"operations: {said}",) if said else ())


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
    """Lets what follows a begun operation also wait for the open ones that should have preceded it."""
    after = arcs.successors
    skipped = ~is_begun[arcs.earlier] & is_begun[arcs.later]
    pending = list(zip(arcs.earlier[skipped].tolist(), arcs.later[skipped].tolist(), strict=True))
    seen = set(pending)
    for earlier, middle in pending:
        for later in after.operation[after.first[middle] : after.first[middle + 1]].tolist():
            if is_begun[middle] and (earlier, later) not in seen:
                seen.add((earlier, later))
                pending.append((earlier, later))
    added = np.array([arc for arc in pending if not is_begun[arc[1]]], int).reshape(-1, 2).T
    lag = np.append(arcs.lag, np.zeros(added.shape[1], np.int64))
    return Precedence(arcs.operations, *np.hstack([[arcs.earlier, arcs.later], added]), lag)


def _pin(shop: Shop, facts: Facts, is_pinned: Mask, start: Floats) -> Shop:
    """Holds each pinned operation to its machine and its start, as far as these are given."""
    if not is_pinned.any():
        return shop
    is_placed = is_pinned & (facts.machine != NONE)
    for operation in np.flatnonzero(is_placed & (option_on(shop, facts.machine) == NONE)):
        machine = shop.labels.machines[facts.machine[operation]]
        raise InputError(f"{shop.mention(operation)} is pinned to {machine!r}, which cannot do it")
    shop = shop.with_options(~is_placed[shop.owner] | (shop.machine == facts.machine[shop.owner]))
    return attrs.evolve(shop, pin=np.where(is_pinned & ~np.isnan(start), start, shop.pin))


def _place(shop: Shop, facts: Facts, is_begun: Mask) -> tuple[Shop, Indices]:
    """Returns each operation's option. One that was done elsewhere gets an option to match."""
    option = option_on(shop, facts.machine, facts.worker)
    is_elsewhere = (
        is_begun & (option == NONE) & ((facts.machine != NONE) | (np.diff(shop.first_option) > 1))
    )
    option = np.where(option == NONE, shop.first_option[:-1], option)
    machine = shop.machine.copy()
    machine[option[is_elsewhere]] = facts.machine[is_elsewhere]
    return attrs.evolve(shop, machine=machine), indices(option)


def _carry_on(shop: Shop, done: Schedule, facts: Facts, is_running: Mask, now: int) -> Shop:
    """Sets the ends, and any missing workers, of the running operations in `done`.

    Each goes on from `now` with the work that the open hours since its start have not covered.
    Returns the shop with those durations.
    """
    running = np.flatnonzero(is_running).tolist()
    duration, unattended = shop.duration.copy(), shop.unattended.copy()
    for operation in running:
        option, worker = done.option[operation], done.worker[operation]
        if not facts.is_reduced[operation]:
            duration[option] -= _worked(shop, option, worker, int(done.start[operation]), now)
        is_over = facts.is_estimate[operation] and done.end[operation] <= now
        duration[option] = max(duration[option], 0 if is_over else 1)
        unattended[option] = min(unattended[option], duration[option])
    shop = attrs.evolve(shop, duration=duration, unattended=unattended)
    timing, busy = Timing(shop), set(done.worker[is_running].tolist())
    for operation in running:
        option, ready = done.option[operation], max(now, done.start[operation])
        crew = [int(done.worker[operation])]
        if duration[option] == unattended[option]:
            crew = [NONE]
        elif crew[0] not in shop.crews[shop.crew[option]]:
            crew = [each for each in shop.crews[shop.crew[option]] if each not in busy] or [NONE]
        ends = timing.spans(
            indices([option] * len(crew)), indices(crew), times([ready] * len(crew))
        )[:, 1]
        if ends.min() >= NEVER:
            raise InputError(
                f"{shop.mention(operation)} is running, but its machine never opens again"
            )
        if done.worker[operation] == NONE:
            done.worker[operation] = crew[ends.argmin()]
            busy.add(crew[ends.argmin()])
        if duration[option]:
            planned = done.end[operation] if facts.is_estimate[operation] else now
            done.end[operation] = max(planned, ends.min())
    return shop


def _worked(shop: Shop, option: int, worker: int, start: int, now: int) -> int:
    """Returns the work that an option can have got through between two moments."""
    numbers = [
        shop.option_calendar[option],
        np.append(shop.machine_calendar, 0)[shop.machine[option]],
    ]
    alone = [shop.calendars[number] for number in numbers]
    if worker == NONE:
        return open_time(alone, start, now)
    attended = int(shop.duration[option] - shop.unattended[option])
    windows = open_windows([*alone, shop.calendars[shop.worker_calendar[worker]]], now, start)
    worked = np.cumsum(windows[:, 1] - windows[:, 0])
    if not len(worked) or worked[-1] <= attended:
        return int(worked[-1:].sum())
    last = np.searchsorted(worked, attended)
    return attended + open_time(alone, int(windows[last, 1] - (worked[last] - attended)), now)
