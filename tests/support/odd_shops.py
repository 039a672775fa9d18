"""Shops with every awkward trait, and plain, slow answers to compare kernels with."""

import itertools

import numpy as np

from heurion.problems.shop import checker
from heurion.problems.shop.model import Boundary, Shop


def odd_shop(seed, most_jobs=6, most_steps=5):
    """Ragged jobs and revisits; by chance also zero or huge durations, choices of machine, setups
    that break the triangle inequality, release times and machines that are busy at first."""
    rng = np.random.default_rng(seed)
    jobs, machines = int(rng.integers(1, most_jobs + 1)), int(rng.integers(1, 5))
    steps = rng.integers(1, most_steps + 1, jobs)
    counts = rng.integers(1, rng.choice([1, min(machines, 3)]) + 1, steps.sum())
    machine = np.concatenate([rng.permutation(machines)[:count] for count in counts])
    low, high = [(0, 3), (1, 20), (0, 20), (1, 10**12)][rng.integers(4)]
    families = rng.choice([1, 4])
    setup = rng.integers(0, high, (machines, families, families))
    setup[:, 0] = setup[:, :, 0] = 0
    late = rng.integers(2)
    return Shop(
        np.append(0, steps.cumsum()),
        np.append(0, counts.cumsum()),
        machine,
        rng.integers(low, high, len(machine)),
        machines,
        family=rng.integers(0, families, steps.sum()),
        setup=setup,
        opening=Boundary(
            late * rng.integers(0, high, jobs),
            late * rng.integers(0, 3 * high, machines),
            rng.integers(0, families, machines),
        ),
    )


def tiny_shop(seed):
    return odd_shop(seed, most_jobs=3, most_steps=2)


def earliest_starts(shop, order, option):
    job_free, free = shop.opening.job_time.tolist(), shop.opening.machine_time.tolist()
    mounted, start = shop.opening.machine_family.tolist(), [0] * shop.operations
    for op in order:
        job, machine = shop.job[op], shop.machine[option[op]]
        setup = int(shop.setup[machine, mounted[machine], shop.family[op]])
        start[op] = max(job_free[job], free[machine] + setup)
        job_free[job] = free[machine] = start[op] + int(shop.duration[option[op]])
        mounted[machine] = shop.family[op]
    return start


def optimum(shop):
    choices = list(itertools.product(*map(range, shop.first_option, shop.first_option[1:])))
    best = np.inf
    for turns in set(itertools.permutations(shop.job.tolist())):
        order = np.argsort(np.argsort(turns, kind="stable"))
        for option in choices:
            ends = earliest_starts(shop, order, option) + shop.duration[list(option)]
            best = min(best, int(ends.max()))
    return best


def makespan(shop, schedule):
    """The makespan of a schedule that the checker accepts."""
    checker.check(shop, schedule)
    return schedule.end.max()
