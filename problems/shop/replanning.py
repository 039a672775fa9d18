"""Continuing from an earlier plan, in a shop that may have changed since."""

import math
from decimal import Decimal

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.errors import InvalidSolution
from heurion.problems.shop.checker import makespan
from heurion.problems.shop.model import MAX_HORIZON, Boundary, Indices, Schedule, Shop, Times
from heurion.problems.shop.named import NamedShop
from heurion.problems.shop.records import Record, fit_ticks, identify, sequence

Mask = NDArray[np.bool_]


@attrs.frozen(eq=False, kw_only=True)
class Remainder(Shop):
    """What is left to plan of a shop whose first operations are frozen.

    Its last job stands for those: one operation of no duration on a machine of its own, released
    when the last of them ends. So its makespan and its bounds are those of the whole plan.
    """

    whole: NamedShop
    frozen: Schedule
    """A schedule of the whole, with only the frozen operations in its `order`."""
    whole_operation: Indices
    whole_option: Indices

    def complete(self, schedule: Schedule) -> Schedule:
        option, start = self.frozen.option.copy(), self.frozen.start.copy()
        option[self.whole_operation] = self.whole_option[schedule.option[:-1]]
        start[self.whole_operation] = schedule.start[:-1]
        rest = self.whole_operation[schedule.order[schedule.order < self.operations - 1]]
        return Schedule(np.append(self.frozen.order, rest), option, start)


def resume(shop: NamedShop, records: list[Record], freeze: float | None) -> tuple[Shop, Schedule]:
    """Keeps the plan's machines and sequences, drops what is gone and appends what is new."""
    operation, option = identify(shop, records)
    known = operation >= 0
    if not known.any():
        raise InvalidSolution("none of its operations is in this shop")
    chosen, began = np.full(shop.operations, -1), np.full(shop.operations, np.inf)
    chosen[operation[known]] = option[known]
    began[operation[known]] = np.array([record[3] for record in records], float)[known]

    # New jobs go last, interleaved as if each had the shop to itself.
    within = np.where(np.isinf(began), shop.before(shop.shortest), 0)
    takes_time = (chosen < 0) | (shop.duration[chosen] > 0)
    as_listed = np.append(operation[known], np.flatnonzero(np.isinf(began))).astype(np.int32)
    order = sequence(shop, as_listed, began[as_listed], (within + takes_time)[as_listed])

    counts = {
        "kept": int((option >= 0).sum()),
        "given another machine": int((known & (option < 0)).sum()),
        "added": int(np.isinf(began).sum()),
        "dropped": int((~known).sum()),
        "frozen": 0 if freeze is None else int((began < freeze).sum()),
    }
    changes = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    shop = attrs.evolve(shop, remarks=(*shop.remarks, f"from the earlier plan: {changes}"))
    if freeze is None:
        return shop, _lay_out(shop, order, chosen)
    return _freeze(shop, order, chosen, began, freeze)


def _freeze(
    shop: NamedShop, order: Indices, chosen: Times, began: NDArray[np.float64], freeze: float
) -> tuple[Remainder, Schedule]:
    is_frozen = began < freeze
    follows_open = np.roll(~is_frozen, 1) & (shop.job == np.roll(shop.job, 1))
    follows_open[0] = False
    for broken, fault in (
        (chosen < 0, "its machine can no longer process it"),
        (follows_open, "the operation before it in its job has not"),
    ):
        if len(wrong := np.flatnonzero(is_frozen & broken)):
            raise InvalidSolution(f"{shop.mention(wrong[0])} has begun by {freeze:g}, but {fault}")
    shop, start = fit_ticks(shop, np.where(is_frozen, began, 0))
    now = math.ceil(Decimal(str(freeze)).scaleb(shop.decimals))
    if now > MAX_HORIZON:
        raise InvalidSolution(f"{freeze:g} is too late to freeze at")
    shop = attrs.evolve(shop, frozen_until=now)
    remainder = _cut(shop, Schedule(order[is_frozen[order]], chosen, start), ~is_frozen)
    if shop.has_setups:
        upcoming = order[(~is_frozen & np.isfinite(began) & (chosen >= 0))[order]]
        planned = np.ceil(np.round(began[upcoming] * 10**shop.decimals, 6))
        machine = shop.machine[chosen[upcoming]]
        remainder = _hold_setups(remainder, now, machine, shop.family[upcoming], planned)

    renumbered = np.cumsum(~is_frozen) - 1
    rest = np.append(renumbered[order[~is_frozen[order]]], remainder.operations - 1)
    kept = chosen[~is_frozen]
    option = np.where(kept < 0, -1, np.searchsorted(remainder.whole_option, kept))
    schedule = _lay_out(remainder, rest, np.append(option, -1))
    try:
        makespan(shop, remainder.complete(schedule))
    except InvalidSolution as error:
        raise InvalidSolution(
            f"what has begun by {freeze:g} does not fit the shop as it is now: {error}."
            " Correct the plan, or take finished operations out of the table"
        ) from None
    return remainder, schedule


def _cut(shop: NamedShop, frozen: Schedule, is_open: Mask) -> Remainder:
    done = frozen.order
    machine = shop.machine[frozen.option[done]]
    end = frozen.start[done] + shop.duration[frozen.option[done]]
    job_time = np.maximum(shop.opening.job_time, shop.frozen_until)
    np.maximum.at(job_time, shop.job[done], end)
    machine_time, mounted = shop.opening.machine_time.copy(), shop.opening.machine_family.copy()
    np.maximum.at(machine_time, machine, end)
    used, from_last = np.unique(machine[::-1], return_index=True)
    mounted[used] = shop.family[done[::-1][from_last]]

    jobs, lengths = np.unique(shop.job[is_open], return_counts=True)
    choices, options = np.diff(shop.first_option), np.flatnonzero(is_open[shop.owner])
    return Remainder(
        first_operation=np.cumsum([0, *lengths, 1]),
        first_option=np.cumsum(np.concatenate([[0], choices[is_open], [1]])),
        machine=np.append(shop.machine[options], shop.machines),
        duration=np.append(shop.duration[options], 0),
        machines=shop.machines + 1,
        family=np.append(shop.family[is_open], 0),
        setup=np.pad(shop.setup, ((0, 1), (0, 0), (0, 0))),
        opening=Boundary(
            np.append(job_time[jobs], end.max(initial=0)),
            np.append(machine_time, 0),
            np.append(mounted, 0),
        ),
        whole=shop,
        frozen=frozen,
        whole_operation=np.flatnonzero(is_open).astype(np.int32),
        whole_option=options.astype(np.int32),
    )


def _hold_setups(
    shop: Remainder, now: int, machine: Indices, family: Indices, planned: NDArray[np.float64]
) -> Remainder:
    """Lets no new setup begin in the past, and credits the part of a planned one that is done.

    The arrays describe the earlier plan's open operations, in order. Each machine gets a family
    that stands for its state at the freeze.
    """
    opening, state = shop.opening, shop.setup.shape[1]
    setup = np.pad(shop.setup, ((0, 0), (0, 1), (0, 1)))
    setup[:, state] = setup[np.arange(shop.machines), opening.machine_family]
    machine, first = np.unique(machine, return_index=True)
    needed = setup[machine, state, family[first]]
    began = np.maximum(planned[first] - needed, opening.machine_time[machine])
    setup[machine, state, family[first]] -= np.clip(now - began, 0, needed).astype(np.int64)
    free = np.append(np.maximum(opening.machine_time[:-1], now), 0)
    opening = Boundary(opening.job_time, free, np.full(shop.machines, state))
    return attrs.evolve(shop, setup=setup, opening=opening)


def _lay_out(shop: Shop, order: Indices, chosen: Times) -> Schedule:
    """Starts each operation in turn as early as it can, on the machine that ends it soonest if it
    has none yet."""
    job, family, first = shop.job.tolist(), shop.family.tolist(), shop.first_option.tolist()
    machine, duration = shop.machine.tolist(), shop.duration.tolist()
    ready, free = shop.opening.job_time.tolist(), shop.opening.machine_time.tolist()
    mounted, setup = shop.opening.machine_family.tolist(), shop.setup.item
    option, start = chosen.tolist(), [0] * shop.operations

    def end(operation: int, choice: int) -> int:
        on = machine[choice]
        set_up = free[on] + setup(on, mounted[on], family[operation])
        return int(max(ready[job[operation]], set_up) + duration[choice])

    for operation in order.tolist():
        if option[operation] < 0:
            choices = range(first[operation], first[operation + 1])
            option[operation] = min((end(operation, choice), choice) for choice in choices)[1]
        choice = option[operation]
        on = machine[choice]
        ready[job[operation]] = free[on] = end(operation, choice)
        mounted[on], start[operation] = family[operation], free[on] - duration[choice]
    return Schedule(order, option, start)
