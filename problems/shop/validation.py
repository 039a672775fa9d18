"""What the kernels take for granted. Every shop passes through here, however it came in."""

from collections.abc import Callable

import numpy as np

from heurion.errors import InputError
from heurion.problems.shop.model import MAX_HORIZON, Shop
from heurion.problems.shop.named import NamedShop

MAX_OPERATIONS = 2_000_000
MAX_OPTIONS = 5_000_000
MAX_MACHINES = 100_000
MAX_SETUPS = 20_000_000
"""Machines times families squared."""

Blame = Callable[[str, int | None], InputError]
"""Makes the error for a cause, placed where an option (if one is at fault) was read."""


def oversize(
    *, jobs: int = 0, operations: int = 0, options: int = 0, machines: int = 0, families: int = 0
) -> str | None:
    """Which limit these sizes exceed, if any. Readers ask before they allocate."""
    for what, count, limit in (
        ("jobs", jobs, MAX_OPERATIONS),
        ("operations", operations, MAX_OPERATIONS),
        ("pairs of an operation and a machine", options, MAX_OPTIONS),
        ("machines", machines, MAX_MACHINES),
        ("setup times (machines times families squared)", machines * families**2, MAX_SETUPS),
    ):
        if count > limit:
            return f"{count:,} {what} exceed the limit of {limit:,}"
    return None


def validate(shop: Shop, blame: Blame = lambda cause, _: InputError(cause)) -> NamedShop:
    if cause := _malformed(shop) or oversize(
        operations=shop.operations,
        options=len(shop.machine),
        machines=shop.machines,
        families=shop.setup.shape[1] - 1,
    ):
        raise blame(cause, None)
    shop = NamedShop.of(shop)
    owner = shop.owner
    if shop.duration.min() < 0:
        option = int(np.argmax(shop.duration < 0))
        duration = shop.show(shop.duration[option])
        raise blame(f"{shop.mention(owner[option])} has the negative duration {duration}", option)
    if shop.flexible:
        pairs = owner.astype(np.int64) * shop.machines + shop.machine
        by_pair = np.argsort(pairs, kind="stable")
        if len(repeats := by_pair[1:][np.diff(pairs[by_pair]) == 0]):
            option = int(repeats[0])
            machine = shop.machine_names[shop.machine[option]]
            raise blame(f"{shop.mention(owner[option])} lists machine {machine!r} twice", option)
    if horizon(shop) > MAX_HORIZON:
        cause = f"the times could add up to more than the limit of {shop.show(MAX_HORIZON):.0e}"
        advice = f"; round them to fewer than {shop.decimals} decimals" if shop.decimals else ""
        raise blame(cause + advice, int(shop.duration.argmax()))
    return shop


def horizon(shop: Shop) -> float:
    """A time by which any schedule without needless waiting has ended."""
    longest = np.maximum.reduceat(shop.duration, shop.first_option[:-1])
    opening = max(shop.opening.job_time.max(), shop.opening.machine_time.max())
    return float(opening + longest.sum(dtype=float) + float(shop.setup.max()) * shop.operations)


def _malformed(shop: Shop) -> str | None:
    """Faults that only a shop put together from arrays can have."""
    jobs, machines, opening = shop.jobs, shop.machines, shop.opening
    if jobs < 1:
        return "the shop has no jobs"
    for what, first, total in (
        ("job needs an operation", shop.first_operation, shop.operations),
        ("operation needs a machine", shop.first_option, len(shop.machine)),
    ):
        if first[0] != 0 or first[-1] != total or (np.diff(first) < 1).any():
            return f"every {what}"
    families = shop.setup.shape[-1]
    for name, array, shape, end in (
        ("machine", shop.machine, shop.duration.shape, machines),
        ("family", shop.family, (shop.operations,), families),
        ("setup", shop.setup, (machines, families, families), np.inf),
        ("opening.job_time", opening.job_time, (jobs,), np.inf),
        ("opening.machine_time", opening.machine_time, (machines,), np.inf),
        ("opening.machine_family", opening.machine_family, (machines,), families),
    ):
        if array.shape != shape or array.min() < 0 or array.max() >= end:
            return f"{name} must have the shape {shape}, with values from 0 and below {end}"
    if shop.setup[:, 0].any() or shop.setup[:, :, 0].any():
        return "family 0 must have no setups"
    closing = shop.closing
    if (len(closing.job_time), len(closing.machine_time)) != (jobs, machines) or any(
        array.any() for array in (closing.job_time, closing.machine_time, closing.machine_family)
    ):
        return "a whole shop has an empty closing"
    return None
