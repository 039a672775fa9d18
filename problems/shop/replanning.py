"""Continuing from an earlier plan, in a shop that may have changed since."""

from collections.abc import Sequence
from typing import Literal

import attrs
import numpy as np

from heurion.errors import InvalidSolution
from heurion.problems.shop import records
from heurion.problems.shop.arrays import NONE, Indices, Mask, indices
from heurion.problems.shop.background import Background
from heurion.problems.shop.calendars import open_time
from heurion.problems.shop.dispatching.passes import around_pins
from heurion.problems.shop.facts import Facts, Status, option_on
from heurion.problems.shop.labels import Name
from heurion.problems.shop.model import Reference, Schedule, Shop
from heurion.problems.shop.objectives import MAX_LEVELS, Objective
from heurion.problems.shop.retiming import lay_out

Replan = Literal["repair", "retime", "improve"]


@attrs.frozen
class PlanRows:
    """A plan as a file states it."""

    records: Sequence[records.Record]
    status: Sequence[int]
    """Each record's `Status`."""
    fingerprint: str | None = None
    """That of the tables from which the plan was made, if it says."""


def resume(
    instance: Shop, plan: PlanRows, freeze: float | None, how: Replan
) -> tuple[Shop, Schedule]:
    """Returns what is left to plan, and the earlier plan's machines and sequences retimed for it.

    What is gone is dropped and what is new is appended.
    """
    background = Background.of(instance)
    shop = attrs.evolve(background.shop, objective=instance.objective)
    operation, option, _ = records.identify(shop, plan.records)
    if (operation == NONE).all():
        raise InvalidSolution("none of its operations is in this shop")
    earlier = _by_operation(shop, plan, operation)
    is_new = np.isnan(earlier.start)
    # New jobs go last, interleaved as if each had the shop to itself.
    within = np.where(is_new, shop.before(shop.shortest), shop.shortest > 0)
    listed = indices(np.append(operation[operation != NONE], np.flatnonzero(is_new)))
    order = records.sequence(
        shop, listed, np.nan_to_num(earlier.start, nan=np.inf)[listed], within[listed]
    )
    position = np.argsort(order)
    shop = attrs.evolve(
        shop, reference=Reference(earlier.machine, earlier.worker, np.where(is_new, NONE, position))
    )
    dropped = [plan.records[row][:2] for row in np.flatnonzero(operation == NONE)]
    background = attrs.evolve(background, earlier=earlier, dropped=dropped)

    now = freeze if background.now is None else background.now
    facts = _merge(shop, background.progress, earlier, now if background.progress is None else None)
    part, schedule = _retime(background, shop, facts, now or 0, position)
    if freeze is not None and now is not None and freeze > now:
        part, schedule = _hold_until(freeze, part, schedule, facts, shop)
    if freeze is not None:
        part = _report_only(part, background.progress, earlier)

    is_moved = (operation != NONE) & (option == NONE) & (facts.status[operation] < Status.RUNNING)
    counts = {
        "kept": np.count_nonzero(operation != NONE) - np.count_nonzero(is_moved),
        "given another machine or worker": np.count_nonzero(is_moved),
        "added": np.count_nonzero(is_new & (facts.status < Status.DONE)),
        "dropped": len(dropped),
        "frozen": np.count_nonzero(earlier.start < (freeze or -np.inf)),
    }
    remarks = [
        "from the earlier plan: " + ", ".join(f"{n} {what}" for what, n in counts.items() if n)
    ]
    if background.progress is None and freeze is None and (earlier.start < (now or 0)).any():
        remarks.append("with no table of progress, the earlier plan is taken as followed so far")
    is_replan = freeze is not None or now is not None or bool(part.extras) or background.progress
    if how == "repair" and background.tables and is_replan:
        part = _with_few_changes(part)
        if plan.fingerprint == background.tables.fingerprint and _still_holds(part, schedule):
            remarks.append("it still holds, so there was no search")
            how = "retime"
    return attrs.evolve(Background.of(part), keeps_start=how == "retime").attach(
        part, *remarks
    ), schedule


def load(instance: Shop, plan: PlanRows, freeze: float | None) -> Schedule:
    """Returns the schedule that a plan states, for the checker to judge.

    Rows that are done or running, or that begin before `freeze`, are facts. The schedule is then
    one of the shop that they leave.
    """
    background = Background.of(instance)
    if (
        background.progress is None
        and freeze is None
        and max(plan.status, default=0) < Status.RUNNING
        and not instance.frozen
    ):
        return records.load(instance, plan.records)
    shop = attrs.evolve(background.shop, objective=instance.objective)
    operation = records.identify(shop, plan.records)[0]
    stated = _by_operation(shop, plan, operation)
    stated.status[stated.status == Status.PINNED] = Status.UNKNOWN
    facts = _merge(shop, background.progress, stated, freeze)
    now = max(freeze or 0, background.now or 0)
    part = _with_setups_from(background.remainder(facts, now, shop), stated)
    is_open = np.isin(operation, [NONE, *_open_operations(part)])
    rows = [record for record, keep in zip(plan.records, is_open, strict=True) if keep]
    return records.load(part, rows)


def _by_operation(shop: Shop, plan: PlanRows, operation: Indices) -> Facts:
    """Returns what the plan says of each of the shop's operations."""

    def number(names: Sequence[Name], field: int) -> Indices:
        known = {str(name).casefold(): at for at, name in enumerate(names)}
        known |= {str(name): at for at, name in enumerate(names)}
        written = [
            str(record[field] if record[field] is not None else "") for record in plan.records
        ]
        found = {text: known.get(text, known.get(text.casefold(), NONE)) for text in set(written)}
        return indices([found[text] for text in written])

    facts, rows = Facts.none(shop.operations), operation != NONE
    start, end = np.array([record[3:5] for record in plan.records], float).reshape(-1, 2).T
    for array, values in (
        (facts.status, indices(plan.status)),
        (facts.machine, number(shop.labels.machines, 2)),
        (facts.worker, number(shop.labels.workers, 5)),
        (facts.start, start),
        (facts.end, end),
    ):
        array[operation[rows]] = values[rows]
    return facts


def _merge(
    shop: Shop, progress: Facts | None, earlier: Facts, followed_until: float | None
) -> Facts:
    """Returns the facts: those of the progress, and where that is silent those of the plan."""
    facts = earlier.take(indices(np.arange(shop.operations)))
    if followed_until is not None:
        is_past = (earlier.start < followed_until) & (earlier.status < Status.RUNNING)
        # Unless something has begun behind it, an operation that the table has lengthened goes on.
        may_go_on = ~(earlier.end <= followed_until) | ~_is_followed(shop, earlier, is_past)
        facts.status[is_past] = np.where(may_go_on, Status.RUNNING, Status.DONE)[is_past]
    facts.is_estimate[:] = (facts.status == Status.RUNNING) & ~np.isnan(facts.end)
    if progress is None:
        return facts
    status, is_stated = progress.status, progress.status != Status.UNKNOWN
    is_elsewhere = (progress.machine != NONE) & (progress.machine != earlier.machine)
    # A time that was only planned says nothing of what has happened.
    has_start = (earlier.status >= Status.RUNNING) | (status == Status.PINNED)
    has_end = (earlier.status == Status.DONE) & (status >= Status.DONE)
    start = np.where(np.isnan(progress.start) & has_start, earlier.start, progress.start)
    end = np.where(np.isnan(progress.end) & has_end, earlier.end, progress.end)
    machine = np.where(progress.machine == NONE, earlier.machine, progress.machine)
    worker = np.where((progress.worker == NONE) & ~is_elsewhere, earlier.worker, progress.worker)
    is_stated &= (status != Status.OPEN) | (earlier.status != Status.PINNED)
    for array, values in (
        (facts.status, status),
        (facts.machine, machine),
        (facts.worker, worker),
        (facts.start, start),
        (facts.end, end),
    ):
        array[is_stated] = values[is_stated]
    return attrs.evolve(
        facts, is_reduced=progress.is_reduced, is_estimate=facts.is_estimate & ~is_stated
    )


def _is_followed(shop: Shop, plan: Facts, is_past: Mask) -> Mask:
    """Marks the operations after which another has begun, in their job or on their machine."""
    arcs, latest = shop.precedence, np.full(shop.machines + 1, -np.inf)
    np.maximum.at(latest, plan.machine[is_past], plan.start[is_past])
    is_followed = (plan.start < latest[plan.machine]) & (plan.machine != NONE)
    is_followed[arcs.earlier[is_past[arcs.later]]] = True
    return is_followed


def _open_operations(part: Shop) -> Indices:
    """Returns the numbers that the open operations have in the shop as it was given."""
    kept = Background.of(part).kept
    return kept[part.frozen.operations] if part.frozen else kept


def _retime(
    background: Background, shop: Shop, facts: Facts, now: float, position: Indices
) -> tuple[Shop, Schedule]:
    """Returns what the facts leave, with its operations in the order of their positions."""
    has_facts = (facts.status > Status.OPEN).any()
    part = _with_setups_from(background.remainder(facts if has_facts else None, now, shop), facts)
    numbers = _open_operations(part)
    worker = facts.worker[numbers]
    option = option_on(part, facts.machine[numbers], worker)
    worker = np.where((option != NONE) & part.can_staff(option, worker), worker, NONE)
    order = np.argsort(position[numbers])
    schedule = lay_out(part, order, option, worker)
    if (schedule.start != part.pin)[part.pin != NONE].any():
        schedule = around_pins(part, schedule)
    return part, schedule


def _hold_until(
    freeze: float, part: Shop, schedule: Schedule, facts: Facts, shop: Shop
) -> tuple[Shop, Schedule]:
    """Fixes also what begins before the freeze, once that has been retimed from the facts."""
    background = Background.of(part)
    whole, plan = part.whole(schedule)
    kept, start = background.kept, whole.labels.show(plan.start)
    is_held = start < freeze
    facts.status[kept[is_held]] = Status.DONE
    facts.machine[kept], facts.worker[kept] = whole.machine[plan.option], plan.worker
    facts.start[kept], facts.end[kept] = start, whole.labels.show(plan.end)
    position = np.zeros(shop.operations, np.int32)
    position[kept[plan.order]] = np.arange(len(kept))
    held, schedule = _retime(background, shop, facts, freeze, position)
    assert held.frozen
    labels = attrs.evolve(held.frozen.shop.labels, remarks=whole.labels.remarks)
    frozen = attrs.evolve(held.frozen, shop=attrs.evolve(held.frozen.shop, labels=labels))
    return background.attach(attrs.evolve(held, frozen=frozen)), schedule


def _report_only(part: Shop, progress: Facts | None, earlier: Facts) -> Shop:
    """Leaves the status open for what only the freeze has fixed, so another freeze can undo that."""
    background = Background.of(part)
    reported = np.maximum(earlier.status, progress.status if progress else NONE)[background.kept]
    status = np.where(reported > Status.OPEN, background.status, Status.OPEN)
    return attrs.evolve(background, status=indices(status)).attach(part)


def _with_setups_from(part: Shop, plan: Facts) -> Shop:
    """Lets no new setup begin in the past, and credits the part of a planned one that is done.

    Each machine gets a family that stands for its state now.
    """
    if not part.has_setups or not (part.frozen or part.labels.origin):
        return part
    now, opening, state = part.labels.frozen_until, part.opening, part.setup.shape[1]
    setup = np.pad(part.setup, ((0, 0), (0, 1), (0, 1)))
    setup[:, state] = setup[np.arange(part.machines), opening.machine_family]
    numbers = _open_operations(part)
    planned = np.ceil(np.round(plan.start[numbers] * 10**part.labels.decimals, 6))
    upcoming = np.argsort(planned, kind="stable")
    upcoming = upcoming[(planned >= now)[upcoming] & (plan.machine[numbers] != NONE)[upcoming]]
    machines, first = np.unique(plan.machine[numbers[upcoming]], return_index=True)
    free_since = _free_since(part)
    for machine, operation in zip(machines.tolist(), upcoming[first].tolist(), strict=True):
        calendar, at = (
            [part.calendars[part.machine_calendar[machine]]],
            (machine, state, part.family[operation]),
        )
        left = max(
            open_time(calendar, now, int(planned[operation])),
            setup[at] - open_time(calendar, free_since[machine], now),
        )
        setup[at] = min(setup[at], left)
    free = np.maximum(opening.machine_time, now)
    opening = attrs.evolve(opening, machine_time=free, machine_family=np.full(part.machines, state))
    return attrs.evolve(part, setup=setup, opening=opening)


def _free_since(part: Shop) -> list[int]:
    """Returns since when each machine has been free, which in a shop with dates may be below 0."""
    free = part.opening.machine_time.copy()
    if part.frozen and part.labels.origin:
        whole, done = part.frozen.shop, part.frozen.schedule
        last = np.full(part.machines + 1, -(2**60))
        np.maximum.at(last, whole.machine[done.option[done.order]], done.end[done.order])
        free = np.where((free == 0) & (last[:-1] > -(2**60)), last[:-1], free)
    return list(map(int, free))


def _with_few_changes(part: Shop) -> Shop:
    """Puts the changes right behind the objective's first level."""
    first, *rest = part.objective.levels
    if part.objective.uses("changes") or len(rest) + 2 > MAX_LEVELS:
        return part
    return with_objective(part, Objective((first, {"changes": 1}, *rest)))


def with_objective(part: Shop, objective: Objective) -> Shop:
    """Returns the shop with another objective, also for the whole of which it is a part."""
    frozen = part.frozen and attrs.evolve(
        part.frozen, shop=attrs.evolve(part.frozen.shop, objective=objective)
    )
    return attrs.evolve(part, objective=objective, frozen=frozen)


def _still_holds(part: Shop, schedule: Schedule) -> bool:
    """Tells whether every job ends no later than the earlier plan has it."""
    whole, plan = part.whole(schedule)
    background = Background.of(part)
    assert background.earlier
    first = whole.first_operation[:-1]
    was = np.maximum.reduceat(background.earlier.end[background.kept], first)
    is_open = np.logical_or.reduceat(background.status < Status.DONE, first)
    return bool((whole.labels.show(np.maximum.reduceat(plan.end, first)) <= was)[is_open].all())
