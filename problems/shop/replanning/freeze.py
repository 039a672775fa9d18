"""What is left to plan of a shop once a part of its plan has happened."""

from typing import Any

import attrs
import numpy as np

from heurion.problems.shop._timing import Timing
from heurion.problems.shop.arrays import NEVER, NONE, Floats, Indices, indices
from heurion.problems.shop.calendars import open_time
from heurion.problems.shop.model import Boundary, Frozen, Schedule, Shop


def after_freeze(shop: Shop, done: Schedule, now: int) -> Shop:
    """Returns what is left to plan from `now`, once the operations in `done.order` are fixed.

    Those are facts, and are never checked. Machines, workers and successors wait for their
    ends. The measures of what is left are those of the whole plan.
    """
    facts, end = done.order, done.end
    is_open = np.ones(shop.operations, bool)
    is_open[facts] = False
    release = np.maximum(shop.release, now)
    arcs = shop.precedence
    waits = ~is_open[arcs.earlier]
    np.maximum.at(release, arcs.later[waits], end[arcs.earlier[waits]] + arcs.lag[waits])

    machine_time = np.append(shop.opening.machine_time, 0)  # the last entry is for NONE
    mounted = np.append(shop.opening.machine_family, 0)
    by_end = facts[np.argsort(end[facts], kind="stable")]
    np.maximum.at(machine_time, shop.machine[done.option[facts]], end[facts])
    used, last = np.unique(shop.machine[done.option[by_end[::-1]]], return_index=True)
    mounted[used] = shop.family[by_end[::-1][last]]
    worker_time = np.append(shop.opening.worker_time, 0)
    attended = facts[done.worker[facts] != NONE]
    if len(attended):
        option, worker = done.option[attended], done.worker[attended]
        leaves = Timing(shop).spans(option, worker, np.maximum(done.start[attended], 0))[:, 2]
        leaves = np.where(shop.unattended[option] > 0, leaves, NEVER)
        np.maximum.at(worker_time, worker, np.minimum(leaves, end[attended]))

    # What holds for all of a job's open operations goes to the job, which keeps a shop plain.
    operations = indices(np.flatnonzero(is_open))
    job_time = np.full(shop.jobs, NEVER)
    np.minimum.at(job_time, shop.job[operations], release[operations])
    if shop.arcs is None and not shop.release.any():
        np.maximum.at(job_time, shop.job[operations], release[operations])
    job_time = np.maximum(job_time, shop.opening.job_time)
    release[release <= job_time[shop.job]] = 0
    opening = Boundary(job_time, machine_time[:-1], mounted[:-1], worker_time[:-1])
    whole = attrs.evolve(shop, labels=attrs.evolve(shop.labels, frozen_until=now))
    part, options = attrs.evolve(whole, release=release).restrict(operations, opening)
    return attrs.evolve(part, frozen=Frozen(whole, done, operations, options))


def evolve_whole(part: Shop, **changes: Any) -> Shop:
    """Returns the shop with these fields changed, in it and in the whole of which it is a part."""
    if part.frozen:
        whole = attrs.evolve(part.frozen.shop, **changes)
        changes["frozen"] = attrs.evolve(part.frozen, shop=whole)
    return attrs.evolve(part, **changes)


def hold_setups(part: Shop, machine: Indices, planned: Floats) -> Shop:
    """Lets no new setup begin in the past, and credits the part of a planned one that is done.

    The arrays have each operation's machine and start in the earlier plan, or `NONE` and NaN. Each
    machine gets a family that stands for its state at the freeze.
    """
    if not part.has_setups or not part.frozen:
        return part
    now, opening, state = part.labels.frozen_until, part.opening, part.setup.shape[1]
    setup = np.pad(part.setup, ((0, 0), (0, 1), (0, 1)))
    setup[:, state] = setup[np.arange(part.machines), opening.machine_family]
    whole, done = part.frozen.shop, part.frozen.schedule
    # In a shop with dates, a machine may have been free since before tick 0.
    last_end = np.full(part.machines + 1, -NEVER)
    np.maximum.at(last_end, whole.machine[done.option[done.order]], done.end[done.order])
    was_used = (opening.machine_time == 0) & (last_end[:-1] > -NEVER)
    free_since = np.where(was_used, last_end[:-1], opening.machine_time)

    upcoming = np.flatnonzero((planned >= now) & (machine != NONE))
    upcoming = upcoming[np.argsort(planned[upcoming], kind="stable")]
    for operation in upcoming[np.unique(machine[upcoming], return_index=True)[1]].tolist():
        on = machine[operation]
        calendar = [part.calendars[part.setup_calendar[on]]]
        at = on, state, part.family[operation]
        as_planned = open_time(calendar, now, int(planned[operation]))
        at_least = setup[at] - open_time(calendar, int(free_since[on]), now)
        setup[at] = min(setup[at], max(as_planned, at_least))
    free = np.maximum(opening.machine_time, now)
    opening = attrs.evolve(opening, machine_time=free, machine_family=np.full(part.machines, state))
    return attrs.evolve(part, setup=setup, opening=opening)
