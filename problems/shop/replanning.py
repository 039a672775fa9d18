"""Continuing from an earlier plan, in a shop that may have changed since."""

import math
from decimal import Decimal

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.errors import InvalidSolution
from heurion.problems.shop._timing import Timing
from heurion.problems.shop.arrays import MAX_HORIZON, NONE, Indices
from heurion.problems.shop.checker import faults
from heurion.problems.shop.freeze import after_freeze
from heurion.problems.shop.model import Reference, Schedule, Shop
from heurion.problems.shop.records import Record, fit_ticks, identify, sequence
from heurion.problems.shop.retiming import lay_out


def resume(shop: Shop, records: list[Record], freeze: float | None) -> tuple[Shop, Schedule]:
    """Keeps the plan's machines and sequences, drops what is gone and appends what is new."""
    operation, option, staffed = identify(shop, records)
    known = operation >= 0
    if not known.any():
        raise InvalidSolution("none of its operations is in this shop")
    chosen, worker = np.full((2, shop.operations), NONE, np.int32)
    began = np.full(shop.operations, np.inf)
    chosen[operation[known]], worker[operation[known]] = option[known], staffed[known]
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
    remarks = (*shop.labels.remarks, f"from the earlier plan: {changes}")
    position = np.where(chosen == NONE, NONE, np.argsort(order))
    shop = attrs.evolve(
        shop,
        labels=attrs.evolve(shop.labels, remarks=remarks),
        reference=Reference(shop.machine[chosen], worker, position),
    )
    if freeze is None:
        return shop, lay_out(shop, order, chosen, worker)
    return _freeze(shop, order, chosen, worker, began, freeze)


def _freeze(
    shop: Shop,
    order: Indices,
    chosen: Indices,
    worker: Indices,
    began: NDArray[np.float64],
    freeze: float,
) -> tuple[Shop, Schedule]:
    is_frozen = began < freeze
    follows_open = np.zeros(shop.operations, bool)
    follows_open[shop.precedence.later[~is_frozen[shop.precedence.earlier]]] = True
    for broken, fault in (
        (chosen < 0, "its machine can no longer process it"),
        (follows_open, "the operation before it in its job has not"),
    ):
        if len(wrong := np.flatnonzero(is_frozen & broken)):
            raise InvalidSolution(f"{shop.mention(wrong[0])} has begun by {freeze:g}, but {fault}")
    shop, start = fit_ticks(shop, np.where(is_frozen, began, 0))
    now = math.ceil(Decimal(str(freeze)).scaleb(shop.labels.decimals))
    if now > MAX_HORIZON:
        raise InvalidSolution(f"{freeze:g} is too late to freeze at")
    end = Timing(shop).spans(chosen.clip(0), worker, start)[:, 1]
    part = after_freeze(shop, Schedule(order[is_frozen[order]], chosen, start, end, worker), now)
    if shop.has_setups:
        upcoming = order[(~is_frozen & np.isfinite(began) & (chosen >= 0))[order]]
        upcoming = upcoming[shop.machine[chosen[upcoming]] != NONE]
        planned = np.ceil(np.round(began[upcoming] * 10**shop.labels.decimals, 6))
        machine = shop.machine[chosen[upcoming]]
        part = _hold_setups(part, now, machine, shop.family[upcoming], planned)

    assert part.frozen
    rest = (np.cumsum(~is_frozen) - 1)[order[~is_frozen[order]]]
    kept = chosen[~is_frozen]
    option = np.where(kept < 0, NONE, np.searchsorted(part.frozen.options, kept))
    schedule = lay_out(part, rest, option, worker[~is_frozen])
    if found := faults(*part.whole(schedule)):
        raise InvalidSolution(
            f"what has begun by {freeze:g} does not fit the shop as it is now: {found[0]}."
            " Correct the plan, or take finished operations out of the table"
        )
    return part, schedule


def _hold_setups(
    shop: Shop, now: int, machine: Indices, family: Indices, planned: NDArray[np.float64]
) -> Shop:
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
    free = np.maximum(opening.machine_time, now)
    opening = attrs.evolve(opening, machine_time=free, machine_family=np.full(shop.machines, state))
    return attrs.evolve(shop, setup=setup, opening=opening)
