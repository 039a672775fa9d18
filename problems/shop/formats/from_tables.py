"""Shops in tables: CSV files, a workbook, Python's data, or ScheduleOpt's records in JSON."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime
from typing import Any, Literal

from heurion.contracts import Match
from heurion.io.files import Source
from heurion.io.tables import SAMPLE_BYTES, first_lines, is_workbook
from heurion.problems.shop.formats.options import FileOptions
from heurion.problems.shop.formats.tables import frames
from heurion.problems.shop.formats.tables.schema import USUAL, Schema
from heurion.problems.shop.formats.tables.sheets import ParsedSheet, parse_sheets
from heurion.problems.shop.model import Shop
from heurion.problems.shop.validation import MAX_OPERATIONS

SUFFIXES = (".csv", ".tsv")
TOP_ROWS = 200
"""The rows among which a header must stand for a file to be recognised."""


def recognize(given: Source | Any) -> Match:
    """Says how surely this is a shop in tables, from its first rows alone."""
    if not isinstance(given, Source):
        return Match.CERTAIN if frames.could_be_shop(given) else Match.NO
    if is_workbook(given):  # looking into it would take as long as reading it
        return Match.LIKELY
    if _is_json(given):
        return Match.CERTAIN if b'"duration"' in given.utf8[:SAMPLE_BYTES].lower() else Match.NO
    top = [line[:1000] for line in first_lines(given)[:TOP_ROWS] if line.strip()]
    wordy = [line for line in top if re.search(r"[^\W\d]{2}", line)]
    kinds = set(map(USUAL.kind_of_line, wordy)) - {None}
    # A benchmark's title may have a comma too, but the numbers below it have none.
    if sum(bool(re.search("[\t;,|]", line)) for line in top) < 2:
        kinds.discard("orders")
    if kinds & {"operations", "orders", "plan", "progress"}:
        return Match.CERTAIN
    if kinds:
        return Match.POSSIBLE
    # Four columns with words in them are more like a table with other titles than like arcs.
    is_wide = any(len(re.split("[\t;,]", line)) > 3 for line in wordy[:3])
    return Match.LIKELY if is_wide and given.suffix in SUFFIXES else Match.NO


def holds_tables(source: Source) -> bool:
    """Tells whether a file is to be read as tables, even if it has faults, or as a benchmark."""
    return source.suffix in SUFFIXES or _is_json(source) or bool(recognize(source))


def read(given: Source | Any, options: FileOptions, more: Sequence[ParsedSheet] = ()) -> Shop:
    """Returns the shop in a file or in Python's data, with the tables that the options name."""
    # Imported here, since a benchmark file needs neither.
    from heurion.problems.shop.formats.joining import join_tables
    from heurion.problems.shop.formats.tables.reading import Reading

    schema = Schema(options.columns or {})
    sheets = [*_parse(given, schema), *more]
    for path, name in options.side_tables().items():
        sheets += _parse(Source.open(path), schema, name)
    return join_tables(Reading(sheets, schema, options))


def build_shop(
    operations: Any,
    *,
    orders: Any = None,
    machines: Any = None,
    setups: Any = None,
    shifts: Any = None,
    exceptions: Any = None,
    operators: Any = None,
    progress: Any = None,
    releases: Any = None,
    available: Any = None,
    families: Any = None,
    now: datetime | str | float | None = None,
    columns: Mapping[str, str] | None = None,
    ignore: Collection[str] = (),
    dates: Literal["day-first", "month-first"] | None = None,
) -> Shop:
    """Returns a shop for `heurion.solve`. Each table is a data frame, or a list of rows.

    operations: rows of (job, operation, machine, duration), or each job's route, in a list or by
        name. A step is `(machine, duration)`, or `{machine: duration, ...}` for a choice. With
        `orders`, these may be the parts' routings.
    orders, machines, shifts, exceptions, operators, progress: as the sheets of a workbook.
    setups: rows of (machine, from, to, setup) or (from, to, setup), or a dictionary from all but
        the last of these to the time.
    releases, families: by job. available: by machine, the time from which it is free.
    now, columns, ignore, dates: as the problem's options.
    """
    options = FileOptions(
        now=str(now) if isinstance(now, date) else now,
        columns=columns,
        ignore=(ignore,) if isinstance(ignore, str) else tuple(ignore),
        dates=dates,
    )
    tables = {"orders": orders, "machines": machines, "setups": setups, "shifts": shifts}
    tables |= {"exceptions": exceptions, "operators": operators, "progress": progress}
    tables |= {"releases": releases, "families": families, "available": available}
    more = [frames.parse_table(name, table) for name, table in tables.items() if table is not None]
    return read(operations, options, more)


def _parse(given: Source | Any, schema: Schema, name: str = "") -> list[ParsedSheet]:
    if not isinstance(given, Source):
        return frames.parse_sheets(given, schema)
    return [_records(given)] if _is_json(given) else parse_sheets(given, schema, name)


def _is_json(source: Source) -> bool:
    return not is_workbook(source) and bool(re.match(rb'\s*(\{\s*"|\[\s*\{)', source.utf8))


def _records(source: Source) -> ParsedSheet:
    if source.utf8.count(b"{") > MAX_OPERATIONS + 1:
        raise source.error(f"the file exceeds the limit of {MAX_OPERATIONS:,} records")
    try:
        document = json.loads(source.text)
    except (ValueError, RecursionError) as error:
        cause, line = getattr(error, "msg", error), getattr(error, "lineno", None)
        raise source.error(f"not valid JSON: {cause}", line) from None
    records = document.get("data") if isinstance(document, dict) else document
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise source.error("expected a list 'data' of job, operation, machine and duration")
    if isinstance(document, dict):
        jobs = len({str(record.get("job")) for record in records})
        if isinstance(claimed := document.get("jobs"), int) and claimed != jobs:
            raise source.error(f"the file announces {claimed} jobs, but has records of {jobs}")
        for key, value in document.items():
            if key != "data" and value and isinstance(value, list | dict):
                raise source.error(f"{key!r} could change the plan, but only 'data' is read")
    return frames.parse_table("operations", records, f"{source.name}, records")
