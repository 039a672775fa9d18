"""Random shops, for evolving rules and for tuning."""

from typing import Literal

import attrs
import numpy as np

from heurion.problems.shop.arrays import indices
from heurion.problems.shop.model import Shop

Routing = Literal["random", "two-stage"]


def random_shop(
    rng: np.random.Generator | int,
    jobs: int,
    machines: int,
    *,
    routing: Routing = "random",
    longest: int = 99,
    flexibility: int = 1,
    longest_setup: int = 0,
) -> Shop:
    """A shop in which each job has as many operations as there are machines.

    A route is `random`, as Taillard's are, or `two-stage`, as in dmu41 to dmu80: the first half of
    the machines, then the second. An operation has from 1 to `flexibility` machines, each with a
    duration from 1 to `longest`. Setups, from 0 to `longest_setup`, depend on the two jobs.
    """
    rng = np.random.default_rng(rng)
    operations = jobs * machines
    stage = (np.arange(machines) >= machines // 2) * (routing == "two-stage")
    route = np.argsort(rng.random((jobs, machines)) + stage, axis=1).ravel()

    counts = rng.integers(1, min(flexibility, machines), operations, endpoint=True)
    offsets = np.zeros((operations, counts.max()), np.int64)
    for column in range(1, counts.max()):  # draws without replacement from 1 to machines - 1
        drawn = rng.integers(0, machines - column, operations)
        for taken in np.sort(offsets[:, :column], axis=1).T:
            drawn += drawn >= taken
        offsets[:, column] = drawn
    machine = ((route[:, None] + offsets) % machines)[np.arange(counts.max()) < counts[:, None]]

    shop = Shop(
        first_operation=np.arange(jobs + 1) * machines,
        first_option=np.append(0, counts.cumsum()),
        machine=indices(machine),
        duration=rng.integers(1, longest, len(machine), endpoint=True),
        machines=machines,
    )
    if not longest_setup:
        return shop
    setup = rng.integers(0, longest_setup, (machines, jobs, jobs), endpoint=True)
    setup[:, np.arange(jobs), np.arange(jobs)] = 0
    return attrs.evolve(
        shop,
        family=shop.job + 1,
        setup=np.pad(setup, ((0, 0), (1, 0), (1, 0))),
        labels=attrs.evolve(shop.labels, families=["", *range(jobs)]),
    )
