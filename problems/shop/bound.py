"""Lower bounds on the objective. Each operation counts with its shortest duration."""

import numpy as np

from heurion.problems.shop._jackson import preemptive_makespan
from heurion.problems.shop.arrays import NONE, Indices, Times
from heurion.problems.shop.model import Shop
from heurion.problems.shop.objectives import MEASURES, measure_jobs


def bounds(shop: Shop) -> tuple[float, ...]:
    """Returns a lower bound for each level of the objective."""
    end = shop.precedence.heads(shop.shortest, shop.earliest) + shop.shortest
    whole = shop
    if frozen := shop.frozen:
        whole, open_ends, end = frozen.shop, end, frozen.schedule.end.copy()
        end[frozen.operations] = open_ends
    job_end = np.maximum.reduceat(end, whole.first_operation[:-1])
    least = dict.fromkeys(MEASURES, 0.0) | measure_jobs(whole, job_end, list(MEASURES))
    least |= {"setup_time": 0, "changes": 0}
    if shop.operations and shop.objective.uses("makespan"):
        least["makespan"] = max(least["makespan"], lower_bound(shop))
    return shop.objective.values(least, shop.labels.decimals)


def lower_bound(shop: Shop) -> int:
    """Returns a lower bound on the makespan."""
    free = np.append(shop.opening.machine_time, 0)[shop.machine]
    head = shop.precedence.heads(shop.shortest, shop.earliest)
    head = np.maximum(head, np.minimum.reduceat(free, shop.first_option[:-1]))
    tail = shop.precedence.tails(shop.shortest, shop.closing.job_time[shop.job])
    longest_job = int(np.max(head + shop.shortest + tail))
    if (shop.machine == NONE).any():
        return longest_job
    return max(longest_job, _shared_load(shop, head, tail), _busiest_machine(shop, head, tail))


def _shared_load(shop: Shop, head: Times, tail: Times) -> int:
    """All work spread evenly over the machines in use, each with a first and a last operation."""
    most = min(shop.machines, shop.operations)
    heads, tails = (np.sort(np.partition(each, most - 1)[:most]) for each in (head, tail))
    busy = shop.shortest.sum() + np.cumsum(heads + tails, dtype=object)
    return int(np.min(-(-busy // np.arange(1, most + 1))))


def _busiest_machine(shop: Shop, head: Times, tail: Times) -> int:
    """Each machine alone, with the operations that have no other."""
    tied = np.flatnonzero(np.diff(shop.first_option) == 1)
    tied = tied[np.argsort(shop.machine[shop.first_option[tied]], kind="stable")]
    ends = np.cumsum(np.bincount(shop.machine[shop.first_option[tied]]))
    bound = 0
    for machine, ops in enumerate(np.split(tied, ends[:-1])):
        if len(ops):
            ops = ops[np.argsort(head[ops])]
            bound = max(bound, preemptive_makespan(head[ops], shop.shortest[ops], tail[ops]))
            if shop.has_setups:
                busy = shop.shortest[ops].sum() + _changeovers(shop, machine, shop.family[ops])
                bound = max(bound, int(head[ops[0]] + busy + tail[ops].min()))
    return bound


def _changeovers(shop: Shop, machine: int, families: Indices) -> int:
    """All of these families but the first must be set up for, from some other family."""
    needed = np.unique(families)
    if len(needed) == 1:
        return 0
    others = np.unique(shop.family[shop.owner[shop.machine == machine]])
    setups = shop.setup[machine][np.ix_(others, needed)]
    cheapest = setups.min(axis=0, where=others[:, None] != needed, initial=setups.max())
    return int(cheapest.sum() - cheapest.max())
