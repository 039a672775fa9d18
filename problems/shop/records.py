"""A schedule as records of job, operation, machine, start and end, in the user's terms."""

from collections.abc import Iterator, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.errors import InvalidSolution
from heurion.problems.shop.model import MAX_HORIZON, Boundary, Indices, Schedule, Times
from heurion.problems.shop.named import Name, NamedShop
from heurion.problems.shop.validation import horizon

FIELDS = ("job", "operation", "machine", "start", "end")
Record = tuple[Name, Name, Name, float, float | None]


def by_start(schedule: Schedule) -> Indices:
    """The operations by start, and in processing order within an instant."""
    return schedule.order[np.argsort(schedule.start[schedule.order], kind="stable")]


def listed(shop: NamedShop, schedule: Schedule) -> Iterator[Record]:
    order = by_start(schedule)
    option, start = schedule.option[order], schedule.start[order]

    def names(of: Sequence[Name], chosen: Indices) -> Any:
        return np.array(of, dtype=object)[chosen]

    return zip(
        names(shop.job_names, shop.job[order]),
        names(shop.operation_names, order),
        names(shop.machine_names, shop.machine[option]),
        shop.show(start).tolist(),
        shop.show(start + shop.duration[option]).tolist(),
        strict=True,
    )


def dump(shop: NamedShop, schedule: Schedule) -> dict[str, Any]:
    return {
        "operations": [
            {"job": job, "operation": operation, "machine": machine, "start": start, "end": end}
            for job, operation, machine, start, end in listed(shop, schedule)
        ]
    }


def parse(data: Any) -> list[Record]:
    """The records in a result's solution, which may hold anything."""
    try:
        records = [
            (entry["job"], entry["operation"], entry["machine"], entry["start"], entry["end"])
            for entry in data["operations"]
        ]
    except (KeyError, TypeError, IndexError):
        raise InvalidSolution(
            f"a schedule is a list 'operations' whose entries have {', '.join(FIELDS)}"
        ) from None
    for job, operation, _, *span in records:
        for time in span:
            if type(time) not in (int, float) or not abs(time) <= 2 * MAX_HORIZON:
                raise InvalidSolution(
                    f"operation {operation!r} of job {job!r} has {time!r} for a time"
                )
    return records


def identify(shop: NamedShop, records: list[Record]) -> tuple[Indices, Indices]:
    """Each record's operation and option, or -1 where the shop has none such.

    Names are compared as text, since a spreadsheet does not keep 7 apart from "7". Capitals
    count only where they tell two names apart.
    """

    def number(names: Sequence[Name], column: int) -> tuple[Times, Times]:
        codes: dict[str, int] = {}
        ours = [codes.setdefault(str(name), len(codes)) for name in names]
        codes = {text.casefold(): code for text, code in codes.items()} | codes
        written = [str(record[column]) for record in records]
        found = {text: codes.get(text, codes.get(text.casefold(), -1)) for text in set(written)}
        return np.array(ours, np.int64), np.array([found[text] for text in written], np.int64)

    def find(major: Any, minor: Any, wanted_major: Any, wanted_minor: Any) -> Indices:
        keys = major.astype(np.int64) << 32 | minor
        wanted = wanted_major.astype(np.int64) << 32 | wanted_minor  # negative if either is -1
        by_key = np.argsort(keys, kind="stable")
        found = by_key[np.searchsorted(keys[by_key], wanted).clip(max=len(keys) - 1)]
        return np.where(keys[found] == wanted, found, -1).astype(np.int32)

    _, job = number(shop.job_names, 0)
    steps, step = number(shop.operation_names, 1)
    _, machine = number(shop.machine_names, 2)
    operation = find(shop.job, steps, job, step)
    counts = np.bincount(operation[operation >= 0], minlength=1)
    if counts.max() > 1:
        raise InvalidSolution(f"{shop.mention(int(counts.argmax()))} is listed more than once")
    return operation, find(shop.owner, shop.machine, operation, machine)


def sequence(shop: NamedShop, operation: Indices, start: Any, end: Any) -> Indices:
    """These operations by time, then as listed, but always in the order of their jobs."""
    by_time = operation[np.lexsort((end, start))]
    by_time[np.argsort(shop.job[by_time], kind="stable")] = np.sort(by_time)
    return by_time


def fit_ticks(shop: NamedShop, times: NDArray[np.float64]) -> tuple[NamedShop, Times]:
    """The times in ticks, and the shop with ticks as fine as that takes."""
    for decimals in range(shop.decimals, 16):
        ticks = np.rint(times * 10**decimals)
        if np.abs(ticks).max() > 2 * MAX_HORIZON:
            break
        if (ticks / 10**decimals == times).all():
            return _refined(shop, decimals), ticks.astype(np.int64)
    raise InvalidSolution("its times have more than 15 digits; round them")


def _refined(shop: NamedShop, decimals: int) -> NamedShop:
    factor, opening = 10 ** (decimals - shop.decimals), shop.opening
    if factor == 1:
        return shop
    if horizon(shop) * factor > MAX_HORIZON:
        raise InvalidSolution(f"its times have {decimals} decimals, too many for this shop")
    return attrs.evolve(
        shop,
        duration=shop.duration * factor,
        setup=shop.setup * factor,
        opening=Boundary(
            opening.job_time * factor, opening.machine_time * factor, opening.machine_family
        ),
        decimals=decimals,
    )


@attrs.frozen(eq=False)
class FinerSchedule(Schedule):
    """A schedule that starts an operation between two ticks, so it comes with finer ones."""

    shop: NamedShop


def load(shop: NamedShop, records: list[Record]) -> Schedule:
    operation, option = identify(shop, records)
    if (option < 0).any():
        wrong = int(np.argmax(option < 0))
        job, step, machine, _, _ = records[wrong]
        fault = f"cannot run on machine {machine!r}" if operation[wrong] >= 0 else "does not exist"
        raise InvalidSolution(f"operation {step!r} of job {job!r} {fault}")
    if len(missing := np.setdiff1d(np.arange(shop.operations), operation, assume_unique=True)):
        raise InvalidSolution(f"{shop.mention(missing[0])} is missing")

    fine, start = fit_ticks(shop, np.array([record[3] for record in records], float))
    end = start + fine.duration[option]
    stated = np.array([record[4] for record in records], float)  # None becomes NaN
    if len(broken := np.flatnonzero((fine.show(end) != stated) & ~np.isnan(stated))):
        wrong = broken[0]
        raise InvalidSolution(
            f"{shop.mention(operation[wrong])} runs from {fine.show(start[wrong])} to"
            f" {stated[wrong]:.15g}, but takes {shop.show(shop.duration[option[wrong]])}"
        )
    by_operation = np.argsort(operation)
    parts = sequence(shop, operation, start, end), option[by_operation], start[by_operation]
    return Schedule(*parts) if fine is shop else FinerSchedule(*parts, fine)
