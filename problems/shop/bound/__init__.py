"""Lower bounds on every measure of a shop.

They come from two relaxations: each job in an otherwise empty shop, and each group of machines or
workers with only the work that no one else can do.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from heurion.problems.shop._earliest import earliest_spans
from heurion.problems.shop.arrays import NEVER, Mask, Times
from heurion.problems.shop.bound._jackson import preemptive_makespan
from heurion.problems.shop.bound.groups import MAX_GROUPS, Group, Resources
from heurion.problems.shop.bound.past import Past
from heurion.problems.shop.bound.setups import ForcedSetups
from heurion.problems.shop.model import Shop
from heurion.problems.shop.objectives import MEASURES, measure_jobs
from heurion.problems.shop.precedence import Precedence

MAX_PRODUCT = 2**62
"""A group is passed over if its times, multiplied by its size, could exceed this."""
WEIGHT_LAYERS = 5
"""The most distinct weights that a bound on a weighted sum tells apart."""


def bounds(shop: Shop) -> tuple[float, ...]:
    """Returns a lower bound for each level of the objective."""
    return shop.objective.values(least_measures(shop), shop.labels.decimals)


def least_measures(shop: Shop) -> dict[str, float]:
    """Returns a lower bound for each measure that the objective uses."""
    used = [name for name in MEASURES if shop.objective.uses(name)]
    past = Past.of(shop)
    if not shop.operations:
        return past.measures | measure_jobs(past.whole, past.job_end, used)
    relaxation = _Relaxation(shop, past)
    least = past.measures | measure_jobs(past.whole, relaxation.job_end, used)
    if "makespan" in used:
        least["makespan"] = max(least["makespan"], relaxation.makespan())
    if "max_lateness" in used and shop.has_due_dates:
        least["max_lateness"] = max(least["max_lateness"], relaxation.max_lateness())
    if "weighted_tardiness" in used:
        least["weighted_tardiness"] += relaxation.further_delay(past.whole.due)
    if "flow_time" in used:
        least["flow_time"] += relaxation.further_delay(past.whole.opening.job_time)
    if "late_jobs" in used:
        least["late_jobs"] += relaxation.further_late_jobs()
    if "setup_time" in used and shop.has_setups:
        least["setup_time"] += relaxation.setup_time()
    return least


class _Relaxation:
    """The open operations' heads, and the groups in which they compete."""

    def __init__(self, shop: Shop, past: Past) -> None:
        self.shop, self.past, self.job = shop, past, past.job
        self.head, self.end = earliest_spans(shop)
        self.job_end = past.job_end.copy()
        np.maximum.at(self.job_end, self.job, self.end)
        self.machines = Resources.machines(shop)

    @cached_property
    def groups(self) -> list[Group]:
        """The groups of machines and of workers that are worth a bound."""
        groups: list[Group] = []
        for resources in filter(None, (self.machines, Resources.workers(self.shop))):
            groups += [*resources.singles(), *resources.shared()]
        return [group for group in groups if len(group.members) * self._latest_time < MAX_PRODUCT]

    @cached_property
    def _latest_time(self) -> int:
        shop = self.shop
        opening = np.concatenate([shop.opening.machine_time, shop.opening.worker_time])
        lags = int(shop.precedence.lag.sum())
        dues = int(np.ptp(shop.due[shop.due < NEVER])) if shop.has_due_dates else 0
        latest = int(opening.max(initial=self.end.max()))
        return latest + lags + dues + 200 * int(shop.shortest.sum())

    @cached_property
    def _setups(self) -> ForcedSetups:
        return ForcedSetups(self.shop, self.past.mounted)

    def makespan(self) -> int:
        """Returns a bound on the last end."""
        return self._last_delivery(self.shop.work_after)

    def max_lateness(self) -> int:
        """Bounds lateness as a makespan, in which a job that is due sooner has a longer tail."""
        shop = self.shop
        latest = int(shop.due[shop.due < NEVER].max())
        tail = shop.precedence.tails(shop.shortest, latest - shop.due[shop.job])
        return self._last_delivery(tail) - latest

    def _last_delivery(self, tail: Times) -> int:
        """Bounds the greatest sum of an operation's end and tail. A tail below 0 does not count."""
        bound = int((self.end + tail).max())
        for group in self.groups:
            operations = group.operations[tail[group.operations] >= 0]
            if len(operations):
                operations = operations[np.argsort(self.head[operations], kind="stable")]
                counted = Group(group.resources, group.members, operations)
                bound = max(
                    bound, self._busy_until(counted, self.head[operations], tail[operations])
                )
        return bound

    def _busy_until(self, group: Group, head: Times, tail: Times) -> int:
        """Returns the best of several bounds for one group, whose operations are sorted by head."""
        size, work = len(group.members), group.work
        # The members as one machine that is as fast as all together, and may interrupt its work.
        bound = -(-preemptive_makespan(head * size, work, tail * size) // size)
        if len(self.shop.calendars) > 1:
            bound = max(bound, int(group.finish(head[0], work.sum(keepdims=True))[0] + tail.min()))
        has_setups = self.shop.has_setups and group.resources is self.machines
        if size == 1 and not has_setups:
            return bound
        # Each member in use has a first operation and a last one.
        most = min(size, len(work))
        starts = np.maximum(head[:most], np.sort(group.resources.free[group.members])[:most])
        busy = work.sum() + np.cumsum(starts + np.sort(tail)[:most])
        if has_setups:
            busy += self._setups.between(group)[:most]
        shared_evenly = np.min(-(-busy // np.arange(1, most + 1)))
        # Some member does at least an even share of the longest operations, however many they are.
        longest = np.append(0, np.cumsum(np.sort(work)[::-1]))
        count = np.arange(1, len(work) + 1)
        indivisible = (longest[count] - longest[count + count // -size]).max()
        return int(max(bound, shared_evenly, head[0] + indivisible + tail.min()))

    def further_delay(self, due: Times) -> float:
        """Bounds the weighted time past `due` that jobs gain by waiting for each other."""

        def delay(finish: Times, deadline: Times) -> int:
            return int(np.maximum(finish - deadline, 0).sum(dtype=object))

        return self._worst_group(delay, np.maximum(due, self.job_end), due < NEVER)

    def further_late_jobs(self) -> float:
        """Bounds the weight of the jobs that are late only by waiting for each other."""

        def late(finish: Times, deadline: Times) -> int:
            in_time = finish.searchsorted(deadline, "right")
            return int((np.arange(len(finish)) + 1 - in_time).max(initial=0))

        due = self.past.whole.due
        return self._worst_group(late, due, (self.job_end <= due) & (due < NEVER))

    def _worst_group(self, cost: Callable[[Times, Times], int], due: Times, counts: Mask) -> float:
        """Returns the greatest weighted `cost` of the `_queues` of any of the busiest groups."""
        by_load = sorted(self.groups, key=lambda group: -group.work.sum() / len(group.members))
        queues = (self._queues(group, due, counts) for group in by_load[:MAX_GROUPS])
        totals = (sum(step * cost(*times) for step, *times in layers) for layers in queues)
        return max(totals, default=0)

    def _queues(self, group: Group, due: Times, counts: Mask) -> list[tuple[float, Times, Times]]:
        """Splits a weighted sum over the jobs that count into layers of equal weight.

        A layer has its weight, the earliest times by which the group can be done with 1, 2, ... of
        its jobs, and the sorted times by which it must be done with them to meet `due`.
        """
        operations = group.operations[counts[self.job[group.operations]]]
        if not len(operations):
            return []
        jobs, first = np.unique(self.job[operations], return_index=True)
        work = np.add.reduceat(group.resources.work[operations], first)
        head = np.minimum.reduceat(self.head[operations], first)
        deadline = due[jobs] - np.minimum.reduceat(self._tail_in_job[operations], first)
        weight = self.past.whole.weight[jobs]
        floors = np.unique(weight)
        if len(floors) > WEIGHT_LAYERS:
            floors = np.unique(
                np.sort(weight)[np.arange(WEIGHT_LAYERS) * len(jobs) // WEIGHT_LAYERS]
            )
        layers = []
        for floor, step in zip(floors, np.diff(floors, prepend=0).tolist(), strict=True):
            heavy = weight >= floor
            finish = group.finish(head[heavy].min(), np.cumsum(np.sort(work[heavy])))
            layers.append((step if step % 1 else int(step), finish, np.sort(deadline[heavy])))
        return layers

    @cached_property
    def _tail_in_job(self) -> Times:
        shop, arcs = self.shop, self.shop.precedence
        own = shop.job[arcs.earlier] == shop.job[arcs.later]
        within = Precedence(shop.operations, arcs.earlier[own], arcs.later[own], arcs.lag[own])
        return within.tails(shop.shortest)

    def setup_time(self) -> int:
        """Returns the forced setups of groups that share no machine, added up."""
        machines = self.machines
        clusters = machines.clusters[:MAX_GROUPS]
        alone = {int(group.members[0]): self._setups.total(group) for group in machines.singles()}
        together = [
            max(self._setups.total(machines.group(each)), sum(alone.pop(m, 0) for m in each))
            for each in clusters
        ]
        return sum(together) + sum(alone.values())
