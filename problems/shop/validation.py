"""What the kernels take for granted. Every shop passes through here, however it came in."""

from collections.abc import Callable

import attrs
import numpy as np

from heurion.errors import InputError
from heurion.problems.shop.arrays import MAX_HORIZON, NONE
from heurion.problems.shop.feasibility import impossibility
from heurion.problems.shop.model import Shop

MAX_OPERATIONS = 2_000_000
MAX_OPTIONS = 5_000_000
MAX_MACHINES = 100_000
"""Likewise for workers."""
LIMITS = {
    "jobs": (MAX_OPERATIONS, "jobs"),
    "operations": (MAX_OPERATIONS, "operations"),
    "options": (MAX_OPTIONS, "pairs of an operation and a machine"),
    "machines": (MAX_MACHINES, "machines"),
    "workers": (MAX_MACHINES, "workers"),
    "setups": (20_000_000, "setup times (machines times families squared)"),
}
"""Each with the words for what it counts."""

Blame = Callable[[str, int | None], InputError]
"""Makes the error for a cause, placed where an option (if one is at fault) was read."""


def oversize(*, families: int = 0, **sizes: int) -> str | None:
    """Returns which limit these sizes exceed, if any. Readers ask before they allocate.

    The keywords are `families` and the keys of `LIMITS`.
    """
    sizes["setups"] = sizes.get("machines", 0) * families**2
    for name, count in sizes.items():
        limit, what = LIMITS[name]
        if count > limit:
            return f"{count:,} {what} exceed the limit of {limit:,}"
    return None


def validate(shop: Shop, blame: Blame = lambda cause, _: InputError(cause)) -> Shop:
    """Returns the shop if it is well formed, within the limits and not plainly impossible."""
    sizes = {name: getattr(shop, name) for name in ("operations", "options", "machines", "workers")}
    if cause := _malformed(shop) or oversize(**sizes, families=shop.setup.shape[-1] - 1):
        raise blame(cause, None)
    owner, labels = shop.owner, shop.labels
    if shop.duration.min() < 0:
        option = int(np.argmax(shop.duration < 0))
        duration = labels.show(shop.duration[option])
        raise blame(f"{shop.mention(owner[option])} has the negative duration {duration}", option)
    if shop.flexible:
        is_simple = (shop.crew == 0) & (shop.option_calendar == 0) & (shop.machine >= 0)
        simple = np.flatnonzero(is_simple)
        pairs = (owner.astype(np.int64) * shop.machines + shop.machine)[simple]
        by_pair = np.argsort(pairs, kind="stable")
        if len(repeats := by_pair[1:][np.diff(pairs[by_pair]) == 0]):
            option = int(simple[repeats[0]])
            machine = labels.machines[shop.machine[option]]
            raise blame(f"{shop.mention(owner[option])} lists machine {machine!r} twice", option)
    if horizon(shop) > MAX_HORIZON:
        cause = f"the times could add up to more than the limit of {labels.show(MAX_HORIZON):.0e}"
        advice = f"; round them to fewer than {labels.decimals} decimals" if labels.decimals else ""
        raise blame(cause + advice, int(shop.duration.argmax()))
    if shop.extras and (found := impossibility(shop)):
        raise blame(found[0], int(shop.first_option[found[1]]))
    return shop


def horizon(shop: Shop) -> float:
    """Returns when any schedule without needless waiting has ended, calendars aside."""
    longest = np.maximum.reduceat(shop.duration, shop.first_option[:-1])
    opening = np.concatenate([shop.opening.machine_time, shop.opening.worker_time])
    lags = shop.arcs.lag.sum(dtype=float) if shop.arcs else 0
    setups = float(shop.setup.max(initial=0)) * shop.operations
    latest = opening.max(initial=shop.earliest.max(initial=0))
    return float(latest + longest.sum(dtype=float) + lags + setups)


def _malformed(shop: Shop) -> str | None:
    """Finds the faults that only a shop put together from arrays can have."""
    jobs, machines, opening = shop.jobs, shop.machines, shop.opening
    if jobs < 1:
        return "the shop has no jobs"
    for what, first, total in (
        ("job needs an operation", shop.first_operation, shop.operations),
        ("operation needs a machine", shop.first_option, shop.options),
    ):
        if first[0] != 0 or first[-1] != total or (np.diff(first) < 1).any():
            return f"every {what}"
    for field in attrs.fields(Shop):
        axis = field.metadata.get("axis")
        if axis and getattr(shop, field.name).shape != (getattr(shop, axis),):
            return f"{field.name} must have one entry for each of the {axis}"
    families, calendars, arcs = shop.setup.shape[-1], len(shop.calendars), shop.arcs
    for name, array, shape in (
        ("setup", shop.setup, (machines, families, families)),
        ("opening.job_time", opening.job_time, (jobs,)),
        ("opening.machine_time", opening.machine_time, (machines,)),
        ("opening.machine_family", opening.machine_family, (machines,)),
        ("opening.worker_time", opening.worker_time, (shop.workers,)),
    ):
        if array.shape != shape or array.min(initial=0) < 0:
            return f"{name} must have the shape {shape}, with no value below 0"
    for name, array, low, stop in (
        ("machine", shop.machine, NONE, machines),
        ("family", np.append(shop.family, opening.machine_family), 0, families),
        ("crew", shop.crew, 0, len(shop.crews)),
        ("crews", shop.crew_members[1], 0, shop.workers),
        ("option_calendar", shop.option_calendar, 0, calendars),
        ("machine_calendar", shop.machine_calendar, 0, calendars),
        ("worker_calendar", shop.worker_calendar, 0, calendars),
        ("arcs", np.append(arcs.earlier, arcs.later) if arcs else shop.job[:0], 0, shop.operations),
    ):
        if len(array) and not low <= array.min() <= array.max() < stop:
            return f"{name} must have values from {low} and below {stop}"
    if shop.setup[:, 0].any() or shop.setup[:, :, 0].any():
        return "family 0 must have no setups"
    if shop.crews[0] or not all(shop.crews[1:]):
        return "crew 0 must be empty, and no other"
    closing = shop.closing
    if (len(closing.job_time), len(closing.machine_time)) != (jobs, machines) or any(
        array.any() for array in (closing.job_time, closing.machine_time, closing.machine_family)
    ):
        return "a whole shop has an empty closing"
    return None
