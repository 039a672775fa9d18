"""The layouts in which JSP, FJSP and FJSP-SDST benchmarks are published."""

import re

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.contracts import Match
from heurion.errors import InputError
from heurion.io.files import Source
from heurion.io.rows import Rows
from heurion.problems.shop.arrays import Times, indices, offsets
from heurion.problems.shop.formats._flexible import mark_counts
from heurion.problems.shop.formats.benchmark_text import Section, TooLarge, names
from heurion.problems.shop.model import Shop
from heurion.problems.shop.validation import oversize, validate


def recognize(source: Source) -> dict[str, Match]:
    """Which problems the file could hold. A damaged file goes to the layout that it is nearest."""
    try:
        section = Section(source, next(iter(names(source)), None))
    except TooLarge as error:
        # A graph's first arc may look like a huge header, but the next line is no longer than it.
        after = source.utf8[: 2**16].split(b"\n")[error.line or 1 :][:3]
        is_shop = error.line and any(len(line.split()) > 3 for line in after)
        return {"jsp": Match.CERTAIN if is_shop else Match.POSSIBLE}
    except InputError:
        return {}
    widths = section.rows.widths[: max(section.jobs, 1)]
    if section.routes is not None or section.is_flow:
        return {"jsp": Match.CERTAIN}
    if section.rows.overflowed:
        return {"jsp": Match.POSSIBLE}
    if not len(widths):
        is_job = re.match(rb"\s*\d+( +\S+){3}", section.rest)
        return {"jsp": Match.CERTAIN if is_job else Match.POSSIBLE}
    fixed, flexible = _fits(section)
    if widths.max() < 4:  # jobs of one operation, or more likely the arcs of a graph
        whole = fixed == section.jobs == len(section.rows)
        return {"jsp": Match.LIKELY if whole else Match.POSSIBLE}
    kind = "fjsp-sdst" if len(section.rows) > section.jobs + 1 else "fjsp"
    if fixed == flexible == section.jobs and not section.third:
        return {"jsp": Match.CERTAIN, kind: Match.CERTAIN}
    return {kind if (flexible, section.third) > (fixed, False) else "jsp": Match.CERTAIN}


def read(source: Source, pick: int | str | None, prefer_flexible: bool) -> Shop:
    """`prefer_flexible` decides only where the rows fit both layouts equally well."""
    section = Section(source, pick)
    section.require_complete()
    if section.is_flow:
        return _flow(section)
    if section.routes is not None:
        return _two_matrices(section, section.routes)
    fixed, flexible = _fits(section)
    if flexible > fixed or (flexible == fixed and prefer_flexible):
        return _flexible(section)
    return _fixed(section)


def _fits(section: Section) -> tuple[int, int]:
    """How many of the jobs' rows can be read as a JSP's, and as an FJSP's."""
    first = section.rows.first[: max(section.jobs, 1) + 1]
    values = section.rows.values[: first[-1]]
    strays = values > section.machines
    on_even, on_odd = strays.copy(), strays
    on_even[1::2] = on_odd[::2] = False
    evens, odds = (np.logical_or.reduceat(each, first[:-1]) for each in (on_even, on_odd))
    has_stray = np.where(first[:-1] % 2, odds, evens)
    is_pairs = (np.diff(first) % 2 == 0) & ~has_stray
    return int(is_pairs.sum()), int(mark_counts(values, first)[1].sum())


def _fixed(section: Section) -> Shop:
    """A line a job, of pairs of machine and duration, perhaps closed by `-1 -1`."""
    rows, error = section.rows, section.source.error
    _require_no_more(section, rows)
    if len(odd := np.flatnonzero(rows.widths % 2)):
        cause = "a job is pairs of machine and duration, but here one number is left over"
        raise section.error(cause, odd[0])
    lengths, last = rows.widths // 2, rows.first[1:] - 2
    closed = (rows.values[last] == -1) & (rows.values[last + 1] == -1)
    is_last_short = (lengths[:-1] == section.machines).all() and lengths[-1] < section.machines
    if closed.any():
        if not closed.all():
            raise section.error("this job does not end in -1 -1", closed.argmin())
        lengths -= 1
        if not lengths.all():
            raise section.error("this job has no operation", lengths.argmin())
    elif len(rows) > 1 and is_last_short and rows.stop_line == rows.line[-1]:
        raise error("the file ends in the middle of the last job", rows.stop_line)
    if excess := oversize(operations=lengths.sum()):
        raise error(excess)
    at = np.delete(np.arange(0, len(rows.values), 2), last[closed] // 2)
    return _assemble(section, rows, at, rows.values[at + 1], lengths, np.ones(len(at), int), 0)


def _two_matrices(section: Section, routes: Rows) -> Shop:
    """Taillard's own: a matrix of durations, then one of machines."""
    for rows in (section.rows, routes):
        _require_no_more(section, rows)
        _require_width(section, rows, 0, section.machines)
    if cause := oversize(operations=len(routes.values)):
        raise section.source.error(cause)
    at = np.arange(len(routes.values))
    return _assemble(section, routes, at, section.rows.values, routes.widths, np.ones_like(at), 1)


def _flow(section: Section) -> Shop:
    """Taillard's flow shops: a line of times for each machine, which all jobs visit in turn."""
    rows, jobs, machines = section.rows, section.jobs, section.machines
    _require_no_more(section, rows, "machines")
    _require_width(section, rows, 0, jobs)
    shop = Shop(
        first_operation=np.arange(jobs + 1) * machines,
        first_option=np.arange(jobs * machines + 1),
        machines=machines,
        machine=np.tile(np.arange(machines), jobs),
        duration=rows.values.reshape(machines, jobs).T.ravel(),
    )
    return validate(shop, lambda cause, _: section.source.error(cause))


def _flexible(section: Section) -> Shop:
    """A line a job: its count of operations, and for each a count of pairs and the pairs."""
    rows = section.rows
    first = rows.first[: section.jobs + 1]
    values = rows.values[: first[-1]]
    is_count, adds_up = mark_counts(values, first)
    if not adds_up[row := adds_up.argmin()]:
        cause = f"this job's numbers do not add up to the {values[first[row]]} operations that it"
        cause += " announces, each a count of machines (1 at least) and that many pairs"
        raise section.error(cause, row)
    options = values[is_count]
    if excess := oversize(operations=len(options), options=options.sum()):
        raise section.source.error(excess)
    is_count[first[:-1]] = True
    at = np.flatnonzero(~is_count)[::2]
    return _assemble(section, rows, at, values[at + 1], values[first[:-1]], options, 1)


def _assemble(
    section: Section,
    rows: Rows,
    at: NDArray[np.intp],
    duration: Times,
    lengths: Times,
    options: Times,
    usual_base: int,
) -> Shop:
    """`at` has the place in `rows` of each option's machine."""
    error, machines = section.source.error, section.machines
    number = rows.values[at]
    from_zero, from_one = np.count_nonzero(number == 0), np.count_nonzero(number == machines)
    base = usual_base if from_zero == from_one else int(from_one > from_zero)
    if len(strays := np.flatnonzero((number < base) | (number >= base + machines))):
        known = f"the header's {machines} machines are {base} to {base + machines - 1}"
        raise error(f"unknown machine {number[strays[0]]}: {known}", rows.line_of(at[strays[0]]))
    machine = indices(number - base)
    shop = Shop(offsets(lengths), offsets(options), machine, duration, machines=machines)
    if len(rows) > section.jobs:
        shop = _with_setups(section, shop)
    labels = attrs.evolve(shop.labels, machines=range(base, base + machines))

    def blame(cause: str, option: int | None) -> InputError:
        return error(cause, None if option is None else section.rows.line_of(at[option]))

    return validate(attrs.evolve(shop, labels=labels), blame)


def _with_setups(section: Section, shop: Shop) -> Shop:
    """After the jobs, a square matrix for each machine, by job or by operation."""
    rows, jobs, machines, error = section.rows, section.jobs, section.machines, section.error
    size = int(rows.widths[jobs])
    if size not in (jobs, shop.operations):
        sizes = f"{jobs} (by job) or {shop.operations} (by operation) a line"
        raise error(f"after the header's {jobs} jobs only setup times may follow, {sizes}", jobs)
    if cause := oversize(machines=machines, families=size):
        raise error(cause, jobs)
    _require_width(section, rows, jobs, size)
    if len(rows) - jobs != machines * size:
        needed = f"{machines} machines need {machines * size} lines of setup times"
        raise error(f"{needed}, but there are {len(rows) - jobs}", -1)
    matrices = rows.values[rows.first[jobs] :]
    if matrices.min() < 0:
        line = rows.line_of(rows.first[jobs] + matrices.argmin())
        raise section.source.error(f"the setup time {matrices.min()} is negative", line)
    family = 1 + (shop.job if size == jobs else np.arange(size))
    setup = np.pad(matrices.reshape(machines, size, size), ((0, 0), (1, 0), (1, 0)))
    # Files fill the pairs that cannot meet on a machine with a huge number, which would only
    # mislead whatever looks at the longest or the mean setup.
    visits = np.zeros((machines, size + 1), bool)
    visits[shop.machine, family[shop.owner]] = True
    setup *= visits[:, :, None] & visits[:, None, :]
    labels = attrs.evolve(shop.labels, families=["", *range(size)])
    return attrs.evolve(shop, family=indices(family), setup=setup, labels=labels)


def _require_no_more(section: Section, rows: Rows, what: str = "jobs") -> None:
    if len(rows) > (count := getattr(section, what)):
        cause = f"the header announces {count} {what}, but there are more lines"
        raise section.error(cause, count, rows)


def _require_width(section: Section, rows: Rows, since: int, width: int) -> None:
    if len(wrong := since + np.flatnonzero(rows.widths[since:] != width)):
        cause = f"expected {width} numbers, not {rows.widths[wrong[0]]}"
        raise section.error(cause, wrong[0], rows)
