"""Continuing from an earlier plan, in a shop that may have changed since."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import compress
from typing import Literal

import attrs
import numpy as np

from heurion.errors import InvalidSolution
from heurion.problems.shop import records
from heurion.problems.shop.arrays import NONE, Indices, Mask, indices
from heurion.problems.shop.dispatching.passes import around_pins
from heurion.problems.shop.model import Reference, Schedule, Shop
from heurion.problems.shop.objectives import MAX_LEVELS, Objective
from heurion.problems.shop.replanning.background import Background, counted
from heurion.problems.shop.replanning.facts import Facts, Status, option_on
from heurion.problems.shop.replanning.freeze import evolve_whole
from heurion.problems.shop.retiming import lay_out

Replan = Literal["repair", "retime", "improve"]
Retimed = tuple[Shop, Schedule]
"""What is left to plan, and a schedule of it that follows the earlier plan."""


@attrs.frozen
class PlanRows:
    """A plan as a file states it."""

    records: Sequence[records.Record]
    status: Sequence[int]
    """Each record's `Status`."""
    fingerprint: str | None = None
    """That of the tables from which the plan was made, if it says."""


def resume(instance: Shop, plan: PlanRows, freeze: float | None, how: Replan) -> Retimed:
    """Returns what is left to plan, and the earlier plan's machines and sequences retimed for it.

    What is gone is dropped and what is new is appended.
    """
    background = Background.of(instance)
    shop = background.shop
    operation, option, _ = records.identify(shop, plan.records)
    is_known = operation != NONE
    if not is_known.any():
        raise InvalidSolution("none of its operations is in this shop")
    earlier = _by_operation(shop, plan, operation)
    is_new = np.isnan(earlier.start)
    position = _positions(shop, earlier, operation[is_known])
    reference = Reference(earlier.machine, earlier.worker, np.where(is_new, NONE, position))
    shop = attrs.evolve(shop, reference=reference, objective=instance.objective)
    dropped = [plan.records[row][:2] for row in np.flatnonzero(~is_known).tolist()]
    background = attrs.evolve(background, earlier=earlier, dropped=dropped)

    now = freeze if background.now is None else background.now
    facts = _facts(background, earlier, now or 0, is_followed=now is not None)
    part, schedule = _retime(background, shop, facts, now or 0, position)
    if freeze is not None and background.now is None:
        part = _without_frozen_statuses(part)
    elif freeze is not None and freeze > (now or 0):
        part, schedule = _hold_until(freeze, shop, facts, part, schedule)

    remarks = _compare(background, facts, operation[is_known & (option == NONE)], freeze)
    if how == "repair" and background.tables and (now is not None or part.extras):
        part = _with_few_changes(part)
        if plan.fingerprint == background.tables.fingerprint and _still_holds(part, schedule):
            remarks.append("it still holds, so there was no search")
            how = "retime"
    background = attrs.evolve(Background.of(part), keeps_start=how == "retime")
    return background.attach(part, *remarks), schedule


def load(instance: Shop, plan: PlanRows, freeze: float | None) -> Schedule:
    """Returns the schedule that a plan states, for the checker to judge.

    Rows that are done or running, or that begin before `freeze`, are facts. The schedule is then
    one of the shop that they leave.
    """
    background = Background.of(instance)
    if background.now is not None:  # then a freeze holds what is still to come, and can be checked
        freeze = None
    has_facts = background.progress or max(plan.status, default=0) >= Status.RUNNING
    if not has_facts and freeze is None and not instance.frozen:
        return records.load(instance, plan.records)
    shop = attrs.evolve(background.shop, objective=instance.objective)
    operation = records.identify(shop, plan.records)[0]
    stated = _by_operation(shop, plan, operation)
    stated.status[stated.status == Status.PINNED] = Status.OPEN
    # The open rows may need finer ticks than the facts do, and the whole plan must share them.
    shop = records.fit_ticks(shop, np.nan_to_num([stated.start, stated.end]))[0]
    now = freeze or background.now or 0
    facts = _facts(background, stated, now, is_followed=freeze is not None)
    part = background.remainder(facts, now, shop)
    is_open = np.isin(operation, [NONE, *Background.of(part).open_operations(part)])
    return records.load(part, list(compress(plan.records, is_open)))


def _compare(past: Background, facts: Facts, misplaced: Indices, freeze: float | None) -> list[str]:
    """Returns the summary's remarks on how the earlier plan fits the shop."""
    shop, earlier, now = past.shop, past.earlier, past.now
    assert earlier
    is_planned, is_assumed = ~np.isnan(earlier.start), past.progress is None
    moved = misplaced[facts.status[misplaced] < Status.RUNNING]
    is_short = np.round(earlier.end - earlier.start, 9) < shop.labels.show(shop.shortest)
    is_short &= (facts.status == Status.DONE) & (earlier.status < Status.RUNNING) & is_assumed
    counts = {
        "kept": is_planned.sum() - len(moved),
        "given another machine or worker": len(moved),
        "added": (~is_planned & (facts.status < Status.DONE)).sum(),
        "dropped": len(past.dropped),
        "frozen": (earlier.start < (freeze or -np.inf)).sum(),
        "done in less than the table's time, which stands": is_short.sum(),
    }
    remarks = counted("from the earlier plan", counts)
    if len(moved):
        others = f" and {len(moved) - 1:,} more" if len(moved) > 1 else ""
        remarks.append(f"{shop.mention(moved[0])}{others} cannot run where that plan says")
    if is_assumed and now is not None and (earlier.start < now).any():
        remarks.append("with no table of progress, that plan is taken as followed so far")
    return remarks


def _positions(shop: Shop, earlier: Facts, listed: Indices) -> Indices:
    """Returns each operation's place in the earlier plan's order, given those that it lists."""
    is_new = np.isnan(earlier.start)
    # New jobs go last, interleaved as if each had the shop to itself.
    tie = np.where(is_new, shop.before(shop.shortest), shop.shortest > 0)
    listed = indices(np.append(listed, np.flatnonzero(is_new)))
    start = np.nan_to_num(earlier.start, nan=np.inf)
    return indices(np.argsort(records.sequence(shop, listed, start[listed], tie[listed])))


def _by_operation(shop: Shop, plan: PlanRows, operation: Indices) -> Facts:
    """Returns what the plan says of each of the shop's operations."""
    facts, rows = Facts.none(shop.operations), operation != NONE
    start, end = np.array([record[3:5] for record in plan.records], float).reshape(-1, 2).T
    machine = records.look_up(shop.labels.machines, plan.records, "machine")[1].clip(NONE)
    worker = records.look_up(shop.labels.workers, plan.records, "worker")[1].clip(NONE)
    facts.put(operation, rows, indices(plan.status), machine, worker, start, end)
    facts.is_estimate[:] = (facts.status == Status.RUNNING) & ~np.isnan(facts.end)
    return facts


def _facts(background: Background, plan: Facts, now: float, *, is_followed: bool) -> Facts:
    """Returns what has happened by `now`: as the progress says, or else as the plan does."""
    if background.progress:
        return _with_progress(plan, background.progress, now)
    return _as_followed(background.shop, plan, now if is_followed else -np.inf)


def _as_followed(shop: Shop, plan: Facts, until: float) -> Facts:
    """Returns the facts if the plan has been followed up to some time."""
    facts = deepcopy(plan)
    is_past = (plan.start < until) & (plan.status < Status.RUNNING)
    # Unless something has begun behind it, an operation that the table has lengthened goes on.
    may_go_on = ~(plan.end <= until) | ~_has_successor(shop, plan, is_past)
    facts.status[is_past] = np.where(may_go_on, Status.RUNNING, Status.DONE)[is_past]
    facts.is_estimate[is_past] = True
    return facts


def _with_progress(plan: Facts, progress: Facts, now: float) -> Facts:
    """Returns the facts that the progress states, and where it is silent those of the plan."""
    status = progress.status
    is_stated = (status > Status.OPEN) | ((status == Status.OPEN) & (plan.status > Status.PINNED))
    # Where the progress gives no time at all, the plan's will do if it has come to pass.
    is_untimed = np.isnan(progress.start) & np.isnan(progress.end)
    has_end = is_untimed & (status == Status.DONE) & (plan.end <= now)
    has_start = has_end | (status == Status.PINNED) | (plan.status >= Status.RUNNING)
    has_start |= (status == Status.RUNNING) & (plan.start < now)
    has_machine = has_start | (plan.start < now) | (status == Status.OPEN)
    is_elsewhere = (progress.machine != NONE) & (progress.machine != plan.machine)
    machine = np.where((progress.machine == NONE) & has_machine, plan.machine, progress.machine)
    worker = np.where((progress.worker == NONE) & ~is_elsewhere, plan.worker, progress.worker)
    start = np.where(np.isnan(progress.start) & has_start, plan.start, progress.start)
    end = np.where(np.isnan(progress.end) & has_end, plan.end, progress.end)
    facts = deepcopy(plan)
    facts.put(np.arange(len(status)), is_stated, status, machine, worker, start, end)
    facts.is_estimate[is_stated] = False
    return attrs.evolve(facts, is_reduced=progress.is_reduced)


def _has_successor(shop: Shop, plan: Facts, is_past: Mask) -> Mask:
    """Marks the operations after which another has begun, in their job or on their machine."""
    arcs, latest = shop.precedence, np.full(shop.machines + 1, -np.inf)
    np.maximum.at(latest, plan.machine[is_past], plan.start[is_past])
    is_followed: Mask = (plan.start < latest[plan.machine]) & (plan.machine != NONE)
    is_followed[arcs.earlier[is_past[arcs.later]]] = True
    return is_followed


def _retime(past: Background, shop: Shop, facts: Facts, now: float, position: Indices) -> Retimed:
    """Returns what the facts leave, with its operations in the order of their positions."""
    part = past.remainder(facts, now, shop)
    numbers = Background.of(part).open_operations(part)
    worker = facts.worker[numbers]
    option = option_on(part, facts.machine[numbers], worker)
    worker = np.where((option != NONE) & part.can_staff(option, worker), worker, NONE)
    order = np.argsort(position[numbers])
    schedule = lay_out(part, order, option, worker)
    if (schedule.start != part.pin)[part.pin != NONE].any():
        schedule = around_pins(part, schedule)
        as_before = lay_out(part, schedule.order, option, worker)
        if (as_before.start == part.pin)[part.pin != NONE].all():
            schedule = as_before
    return part, schedule


def _hold_until(freeze: float, shop: Shop, facts: Facts, part: Shop, schedule: Schedule) -> Retimed:
    """Fixes also what begins before the freeze, once that has been retimed from the facts."""
    background, (whole, plan) = Background.of(part), part.whole(schedule)
    kept, start, end = background.kept, whole.labels.show(plan.start), whole.labels.show(plan.end)
    held = deepcopy(facts)
    status = np.where(start < freeze, Status.DONE, background.status)
    held.put(kept, slice(None), status, whole.machine[plan.option], plan.worker, start, end)
    position = np.zeros(shop.operations, np.int32)
    position[kept[plan.order]] = np.arange(len(kept))
    rest, schedule = _retime(background, shop, held, freeze, position)
    assert rest.frozen
    # The summary counts what has happened, and not what is only held.
    labels = attrs.evolve(rest.frozen.shop.labels, remarks=whole.labels.remarks)
    frozen = attrs.evolve(rest.frozen, shop=attrs.evolve(rest.frozen.shop, labels=labels))
    return background.attach(attrs.evolve(rest, frozen=frozen)), schedule


def _without_frozen_statuses(part: Shop) -> Shop:
    """Leaves open the status of what only the freeze has fixed, so that it can be undone."""
    background = Background.of(part)
    assert background.earlier
    was_stated = background.earlier.status[background.kept] > Status.OPEN
    status = np.where(was_stated, background.status, Status.OPEN)
    return attrs.evolve(background, status=indices(status)).attach(part)


def _with_few_changes(part: Shop) -> Shop:
    """Puts the changes right behind the objective's first level."""
    first, *rest = part.objective.levels
    if part.objective.uses("changes") or len(rest) + 2 > MAX_LEVELS:
        return part
    return evolve_whole(part, objective=Objective((first, {"changes": 1}, *rest)))


def _still_holds(part: Shop, schedule: Schedule) -> bool:
    """Tells whether every job ends no later than the earlier plan has it."""
    whole, plan = part.whole(schedule)
    background = Background.of(part)
    assert background.earlier
    first = whole.first_operation[:-1]
    was = np.maximum.reduceat(background.earlier.end[background.kept], first)
    is_open = np.logical_or.reduceat(background.status < Status.DONE, first)
    return bool((whole.labels.show(np.maximum.reduceat(plan.end, first)) <= was)[is_open].all())
