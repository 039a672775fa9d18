"""Random shops, for evolving rules and for tuning."""

from typing import Literal

import attrs
import numpy as np

from heurion.problems.shop.arrays import NEVER, NONE, indices
from heurion.problems.shop.model import Shop

Routing = Literal["random", "two-stage"]

VARIATION = 0.25
"""How much a similar shop's orders differ in size, and in due date as a share of the spread."""


def similar_shop(rng: np.random.Generator, shop: Shop) -> Shop:
    """Returns the shop's open work, with other sizes of orders and slightly moved due dates."""
    factor = rng.lognormal(-(VARIATION**2) / 2, VARIATION, shop.jobs)[shop.job]  # its mean is 1
    factor[(shop.pin != NONE) | shop.unbroken] = 1  # these might no longer fit
    factor = np.repeat(factor, np.diff(shop.first_option))
    due = shop.due.copy()
    if (dated := due != NEVER).any():
        due[dated] += rng.normal(0, VARIATION * due[dated].std(), dated.sum()).astype(np.int64)
    duration, unattended = np.ceil(shop.duration * factor), np.floor(shop.unattended * factor)
    return attrs.evolve(shop, duration=duration, unattended=unattended, due=due, frozen=None)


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
