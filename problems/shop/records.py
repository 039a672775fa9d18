"""A schedule as records of job, operation, machine, start and end, in the user's terms."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import compress
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from heurion.errors import InvalidSolution
from heurion.problems.shop import checker
from heurion.problems.shop._timing import Timing
from heurion.problems.shop.arrays import MAX_HORIZON, NONE, Indices, Times, indices, runs
from heurion.problems.shop.labels import Labels, Name
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.validation import horizon

FIELDS = ("job", "operation", "machine", "start", "end", "worker")
Record = tuple[Name, Name, Name | None, float, float | None, Name | None]
"""The `FIELDS`, with times in the user's unit. An end that is None follows from the start."""

UNKNOWN = -2
"""The number of a name that the shop lacks."""


def listed(shop: Shop, schedule: Schedule) -> Iterator[tuple[Any, ...]]:
    """Yields the `FIELDS` of each operation by start, with times as results show them."""
    order, labels = schedule.sorted_by(schedule.start), shop.labels

    def names(of: Sequence[Name], chosen: Indices) -> Any:
        return np.array([*of, None], dtype=object)[chosen]

    return zip(
        names(labels.jobs, shop.job[order]),
        names(labels.operations, order),
        names(labels.machines, shop.machine[schedule.option[order]]),
        labels.moment(schedule.start[order]).tolist(),
        labels.moment(schedule.end[order]).tolist(),
        names(labels.workers, schedule.worker[order]),
        strict=True,
    )


def dump(shop: Shop, schedule: Schedule, with_workers: bool = False) -> dict[str, Any]:
    """Returns the solution of a result file. A row that has a worker has all its names as text."""
    operations = []
    for job, operation, machine, start, end, worker in listed(shop, schedule):
        row = {"job": job, "operation": operation, "machine": machine}
        if with_workers:
            row["worker"] = worker
            row = {field: None if name is None else str(name) for field, name in row.items()}
        row["start"], row["end"] = start, end
        operations.append(row)
    return {"operations": operations}


def parse(data: Any, labels: Labels) -> list[Record]:
    """Returns the records in a result's solution, which may hold anything."""

    def time(entry: Any, field: str) -> float:
        value = entry[field]
        try:
            if labels.origin is not None:
                return (datetime.fromisoformat(value) - labels.origin) / timedelta(minutes=1)
            if type(value) in (int, float) and abs(value) <= 2 * MAX_HORIZON:
                return value  # type: ignore[no-any-return]
        except (ValueError, TypeError):
            pass
        whose = f"operation {entry['operation']!r} of job {entry['job']!r}"
        raise InvalidSolution(f"{whose} has {value!r} for a time")

    names: Callable[[Any], tuple[Name, Name, Name]] = itemgetter("job", "operation", "machine")
    try:
        return [
            (*names(entry), time(entry, "start"), time(entry, "end"), entry.get("worker"))
            for entry in data["operations"]
        ]
    except (KeyError, TypeError, IndexError):
        cause = f"a schedule is a list 'operations' whose entries have {', '.join(FIELDS[:5])}"
        raise InvalidSolution(cause) from None


def look_up(names: Sequence[Name], records: Sequence[Record], field: str) -> tuple[Times, Times]:
    """Numbers the distinct names. Returns their numbers, and those in a field of the records.

    A record has `NONE` for no name, and `UNKNOWN` for another. Names are compared as text, since a
    spreadsheet does not keep 7 apart from "7". Capitals and width count only where they tell two
    names apart.
    """
    codes: dict[str, int] = {}
    ours = [codes.setdefault(str(name), len(codes)) for name in names]
    codes = {_folded(text): code for text, code in codes.items()} | codes
    written = map(itemgetter(FIELDS.index(field)), records)
    texts = [None if name is None else str(name) for name in written]
    found = {
        text: NONE if text is None else codes.get(text, codes.get(_folded(text), UNKNOWN))
        for text in set(texts)
    }
    return np.array(ours, np.int64), np.array([found[text] for text in texts], np.int64)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def identify(shop: Shop, records: Sequence[Record]) -> tuple[Indices, Indices, Indices]:
    """Returns each record's operation, option and worker, or `NONE` where the shop lacks it."""
    labels = shop.labels
    _, job = look_up(labels.jobs, records, "job")
    steps, step = look_up(labels.operations, records, "operation")
    _, machine = look_up(labels.machines, records, "machine")
    _, worker = look_up(labels.workers, records, "worker")
    keys, wanted = shop.job.astype(np.int64) << 32 | steps, job << 32 | step
    by_key = np.argsort(keys, kind="stable")
    found = by_key[np.searchsorted(keys[by_key], wanted).clip(max=len(keys) - 1)]
    operation = indices(np.where(keys[found] == wanted, found, NONE))
    counts = np.bincount(operation[operation != NONE], minlength=1)
    if counts.max() > 1:
        raise InvalidSolution(f"{shop.mention(int(counts.argmax()))} is listed more than once")

    # Of the options with that machine and worker, a record gets the one that ends nearest its end.
    known = indices(np.flatnonzero(operation != NONE))
    options = runs(shop.first_option, operation[known])
    row = known.repeat(np.diff(shop.first_option)[operation[known]])
    fits = (shop.machine[options] == machine[row]) & shop.can_staff(options, worker[row])
    options, row = options[fits], row[fits]
    if (np.diff(row) == 0).any():
        start, end = np.array([record[3:5] for record in records], float)[row].T
        ticks = np.rint(start * 10**labels.decimals).astype(np.int64).clip(0)
        due_end = Timing(shop).spans(options, indices(worker[row]), ticks)[:, 1]
        worst_first = np.argsort(-np.abs(labels.show(due_end) - np.nan_to_num(end)), kind="stable")
        options, row = options[worst_first], row[worst_first]
    option = np.full(len(records), NONE, np.int32)
    option[row] = options
    return operation, option, indices(np.where(option == NONE, NONE, worker))


def sequence(shop: Shop, operation: Indices, start: Any, end: Any) -> Indices:
    """Returns all operations by time, then as listed, but always after their predecessors."""
    return shop.precedence.repair(operation[np.lexsort((end, start))])


def fit_ticks(shop: Shop, times: NDArray[np.float64]) -> tuple[Shop, Times]:
    """Returns the shop with ticks that are fine enough for these times, and the times in ticks."""
    coarsest = shop.labels.decimals
    for decimals in range(coarsest, 16 if shop.labels.origin is None else 1):
        ticks = np.rint(times * 10**decimals)
        if np.abs(ticks).max(initial=0) > 2 * MAX_HORIZON:
            break
        if (ticks / 10**decimals == times).all():
            if horizon(shop) * 10 ** (decimals - coarsest) > MAX_HORIZON:
                raise InvalidSolution(f"its times have {decimals} decimals, too many for this shop")
            return shop.refined(decimals) if decimals > coarsest else shop, ticks.astype(np.int64)
    if shop.labels.origin is not None:
        raise InvalidSolution("its times must be whole minutes")
    raise InvalidSolution("its times have more than 15 digits; round them")


def load(shop: Shop, records: Sequence[Record]) -> Schedule:
    """Returns the schedule that the records state, for the checker to judge.

    If a record is missing or does not fit the shop, there is no such schedule. `InvalidSolution`
    then lists those, and all constraints that the other records break.
    """
    operation, option, worker = identify(shop, records)
    misfits = np.flatnonzero(option == NONE)[: checker.MAX_LISTED]
    faults = [_misfit(shop, records[row], operation[row]) for row in misfits]
    missing = np.setdiff1d(np.arange(shop.operations), operation)
    faults += [f"{shop.mention(each)} is missing" for each in missing[: checker.MAX_LISTED]]
    if faults and (fits := option != NONE).any():
        part, _ = shop.restrict(np.sort(operation[fits]), shop.opening)
        rest = load(part, list(compress(records, fits)))
        faults += checker.faults(rest.shop or part, rest)
    if faults:
        raise InvalidSolution(*faults)

    stated = np.array([record[3:5] for record in records], float).reshape(-1, 2)  # None is NaN
    fine, ticks = fit_ticks(shop, np.nan_to_num(stated))
    start, end = ticks.T.copy()
    if (open_ended := np.isnan(stated[:, 1])).any():
        end = np.where(open_ended, Timing(fine).spans(option, worker, start)[:, 1], end)
    row = np.argsort(operation)
    order = sequence(shop, operation, start, end)
    return Schedule(order, option[row], start[row], end[row], worker[row], fine)


def _misfit(shop: Shop, record: Record, operation: int) -> str:
    job, name, machine, _, _, worker = record
    if operation == NONE:
        return f"operation {name!r} of job {job!r} does not exist"
    where = "without a machine" if machine is None else f"on machine {machine!r}"
    if worker is not None:
        where += f" with worker {worker!r}"
    elif shop.crew[slice(*shop.first_option[operation : operation + 2])].all():
        where += " without a worker"
    return f"{shop.mention(operation)} cannot run {where}"
