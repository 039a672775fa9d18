"""What is left to plan of a shop once a part of its plan has happened."""

import attrs
import numpy as np

from heurion.problems.shop._timing import Timing
from heurion.problems.shop.arrays import NEVER, NONE, indices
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
