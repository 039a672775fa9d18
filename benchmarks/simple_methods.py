"""The methods that a planner would script. Each yields plans, and uses no kernel of ours."""

import heapq
from typing import NamedTuple

import numpy as np


class Plan(NamedTuple):
    job_end: np.ndarray
    setup_time: int

    def measure(self, shop, name):
        lateness = self.job_end - shop.due
        return {
            "makespan": self.job_end.max(),
            "weighted_tardiness": shop.weight @ lateness.clip(0),
            "max_lateness": lateness.max(),
            "flow_time": shop.weight @ (self.job_end - shop.opening.job_time),
            "setup_time": self.setup_time,
        }[name]


def list_schedule(shop, jobs, option=None):
    """Places whole jobs in this order: each operation on its `option`, or where it ends first."""
    free, mounted = np.zeros(shop.machines, np.int64), np.zeros(shop.machines, np.int64)
    job_end, setups = np.zeros(shop.jobs, np.int64), 0
    for job in jobs:
        ready = shop.opening.job_time[job]
        for op in range(*shop.first_operation[job : job + 2]):
            options = np.arange(*shop.first_option[op : op + 2]) if option is None else option[[op]]
            machines = shop.machine[options]
            set_up = free[machines] + shop.setup[machines, mounted[machines], shop.family[op]]
            ends = np.maximum(ready, set_up) + shop.duration[options]
            machine, ready = machines[ends.argmin()], ends.min()
            setups += shop.setup[machine, mounted[machine], shop.family[op]]
            free[machine], mounted[machine] = ready, shop.family[op]
        job_end[job] = ready
    return Plan(job_end, setups)


def dispatch(shop, key, allowed=None):
    """Whenever a machine is free, it takes the waiting operation with the least key."""
    waiting, started = [[] for _ in range(shop.machines)], np.zeros(shop.operations, bool)
    free, mounted = np.zeros(shop.machines, np.int64), np.zeros(shop.machines, np.int64)
    events = sorted(zip(shop.opening.job_time, shop.first_operation, strict=False))
    job_end, setups = np.zeros(shop.jobs, np.int64), 0
    while events:
        now = events[0][0]
        while events and events[0][0] == now:
            if (op := heapq.heappop(events)[1]) >= 0:
                for option in range(*shop.first_option[op : op + 2]):
                    if allowed is None or allowed[op] == option:
                        waiting[shop.machine[option]].append(option)
        for machine in np.flatnonzero(free <= now):
            options = np.array(waiting[machine], int)
            options = options[~started[shop.owner[options]]]
            waiting[machine] = options.tolist()
            if len(options):
                ops = shop.owner[options]
                setup = shop.setup[machine, mounted[machine], shop.family[ops]]
                best = np.argmin(key(ops, setup, now))
                op, start = ops[best], max(now, free[machine] + setup[best])
                free[machine], mounted[machine] = (
                    start + shop.duration[options[best]],
                    shop.family[op],
                )
                started[op], last = True, op + 1 == shop.first_operation[shop.job[op] + 1]
                job_end[shop.job[op]], setups = free[machine], setups + setup[best]
                heapq.heappush(events, (free[machine], -1 if last else op + 1))
    return Plan(job_end, setups)


def _work(shop):
    return np.bincount(shop.job, shop.shortest)


def _family(shop):
    return np.maximum.reduceat(shop.family, shop.first_operation[:-1])


def longest_first(shop):
    """The jobs with the fewest machines go first, and among them the longest."""
    yield list_schedule(shop, np.lexsort((-_work(shop), np.diff(shop.first_option))))


def most_work_remaining(shop):
    """Dispatching by MWKR, on any machine or on the quickest."""
    left = shop.after(shop.shortest) + shop.shortest
    for only in None, shop.quickest:
        yield dispatch(shop, lambda ops, *_: -left[ops], only)


def shortest_setup(shop):
    """A machine stays with its family while any is waiting. MWKR breaks ties."""
    left = shop.after(shop.shortest) + shop.shortest
    yield dispatch(shop, lambda ops, setup, _: setup - left[ops] / (left.max() + 1))


def by_family(shop):
    """The jobs sorted by family, placed in that order or dispatched by it."""
    family = _family(shop)
    yield list_schedule(shop, np.argsort(family, kind="stable"))
    yield dispatch(shop, lambda ops, *_: family[shop.job[ops]] * shop.operations + ops)


def whole_families(shop):
    """Each family, the largest first, goes to the line on which it ends first."""
    duration, load = shop.duration.reshape(shop.jobs, -1), np.zeros(shop.machines)
    line = np.zeros(shop.jobs, int)
    for family in np.argsort(-np.bincount(shop.family, shop.shortest)):
        ends = load + duration[shop.family == family].sum(axis=0) + shop.setup.max()
        line[shop.family == family], load[ends.argmin()] = ends.argmin(), ends.min()
    yield list_schedule(shop, np.argsort(shop.family), shop.first_option[:-1] + line)


def unload(shop):
    """Each job gets its quickest machine, and then the fullest is unloaded at the least cost."""
    duration = shop.duration.reshape(shop.jobs, -1)
    line = duration.argmin(axis=1)
    load = np.bincount(line, duration.min(axis=1), shop.machines)
    while True:
        jobs = np.flatnonzero(line == (fullest := load.argmax()))
        cost = duration[jobs] / duration[jobs, fullest, None]
        cost[load + duration[jobs] >= load[fullest]] = np.inf
        if cost.min() == np.inf:
            break
        row, target = np.unravel_index(cost.argmin(), cost.shape)
        load[[fullest, target]] += -duration[jobs[row], fullest], duration[jobs[row], target]
        line[jobs[row]] = target
    yield list_schedule(shop, range(shop.jobs), shop.first_option[:-1] + line)


def split_tour(shop):
    """Ten nearest-neighbour tours, each cut into equal stretches for the machines."""
    setup = shop.setup[0][np.ix_(shop.family, shop.family)]
    for first in np.argsort(shop.family)[:: shop.jobs // 10]:
        tour, left = [first], np.arange(shop.jobs) != first
        while left.any():
            tour.append(np.where(left, setup[tour[-1]], np.inf).argmin())
            left[tour[-1]] = False
        ends = np.cumsum(shop.shortest[tour] + np.append(0, setup[tour[:-1], tour[1:]]))
        line = np.empty(shop.jobs, int)
        line[tour] = (ends - 1) * shop.machines // ends[-1]
        yield list_schedule(shop, tour, shop.first_option[:-1] + line)


def johnson(shop):
    """Johnson's rule, which is optimal on two machines."""
    first, second = shop.duration.reshape(-1, 2).T
    yield list_schedule(shop, np.argsort(np.where(first < second, -1 / first, 1 / second)))


def neh(shop):
    """Nawaz, Enscore and Ham's insertion, for machines that are numbered in the order of flow."""
    duration, family = np.zeros((shop.machines, shop.jobs), np.int64), _family(shop)
    duration[shop.machine, shop.job] = shop.duration

    def ends(jobs, durations, setups):
        rows = [np.zeros(len(jobs))]
        for own, setup in zip(durations[:, jobs], setups, strict=True):
            busy = np.cumsum(own + setup[np.append(0, family[jobs])[:-1], family[jobs]])
            rows.append(busy + np.maximum.accumulate(np.maximum(rows[-1] + own - busy, 0)))
        return np.pad(rows[1:], ((0, 0), (1, 0)))

    order = np.zeros(0, int)
    for job in np.argsort(-_work(shop)):
        heads = ends(order, duration, shop.setup)
        tails = ends(order[::-1], duration[::-1], shop.setup[::-1].transpose(0, 2, 1))[::-1, ::-1]
        end = makespan = 0
        for machine, setup in enumerate(shop.setup):
            set_up = heads[machine] + setup[np.append(0, family[order]), family[job]]
            end = np.maximum(end, set_up) + duration[machine, job]
            after = setup[family[job], np.append(family[order], 0)] + tails[machine]
            makespan = np.maximum(makespan, end + after)
        order = np.insert(order, makespan.argmin(), job)
    yield list_schedule(shop, order)


def earliest_due_date(shop):
    """The jobs sorted by due date, placed in that order or dispatched by it."""
    yield list_schedule(shop, np.argsort(shop.due))
    yield dispatch(shop, lambda ops, *_: shop.due[shop.job[ops]])


def shortest_first(shop):
    """The jobs sorted by work per weight, placed in that order or dispatched with their setups."""
    yield list_schedule(shop, np.argsort(_work(shop) / shop.weight))
    left, weight = shop.after(shop.shortest) + shop.shortest, shop.weight[shop.job]
    yield dispatch(shop, lambda ops, setup, _: (left[ops] + 5 * setup) / weight[ops])


def apparent_tardiness_cost(shop):
    """Lee, Bhaskaran and Pinedo's rule, which weighs slack, duration and setup."""
    latest = shop.due[shop.job] - shop.after(shop.shortest) - shop.shortest
    ratio = np.log(shop.shortest / shop.weight[shop.job])
    slack_scale, setup_scale = 3 * shop.shortest.mean(), shop.setup.mean() / 4 + 1

    def key(ops, setup, now):
        return ratio[ops] + (latest[ops] - now).clip(0) / slack_scale + setup / setup_scale

    yield dispatch(shop, key)
