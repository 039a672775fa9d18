"""Shops in tables: a CSV file, a workbook, or records in JSON as ScheduleOpt publishes them."""

import json
import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from heurion.contracts import Match
from heurion.errors import InputError
from heurion.io.files import Source
from heurion.io.tables import SAMPLE_BYTES, first_lines, is_workbook
from heurion.problems.shop.formats import columns
from heurion.problems.shop.formats.frames import tabulate
from heurion.problems.shop.formats.memo import remembered
from heurion.problems.shop.formats.sheets import sheets_of, split
from heurion.problems.shop.formats.workshop import Contents, assemble
from heurion.problems.shop.model import Shop
from heurion.problems.shop.validation import MAX_OPERATIONS

SUFFIXES = (".csv", ".tsv")


def holds_tables(source: Source) -> bool:
    if is_workbook(source) or _is_json(source):
        return True
    lines = _wordy(first_lines(source))
    if any(map(columns.looks_like_header, lines)):
        return True
    # Four columns with words in them are more like a table with other titles than like arcs.
    return source.suffix in SUFFIXES and any(len(re.split("[\t;,]", x)) > 3 for x in lines[:3])


def recognize(given: Source | Any) -> dict[str, Match]:
    try:
        contents = _contents(given)
    except InputError:  # `read` will say what is wrong
        is_other_json = isinstance(given, Source) and _is_json(given) and not _has_records(given)
        return {} if is_other_json else {"jsp": Match.CERTAIN}
    kinds = {table.kind for _, tables in contents for table in tables}
    if not kinds & {"operations", "plan"}:
        return {"jsp": Match.POSSIBLE if kinds else Match.LIKELY}
    return {_classify(contents): Match.CERTAIN}


def _classify(contents: Contents) -> str:
    """The narrowest problem that takes these tables."""
    tables = [table for _, tables in contents for table in tables]
    if any(table.kind == "setups" for table in tables):
        return "fjsp-sdst"
    for table in (table for table in tables if table.kind == "operations"):
        try:
            roles, _ = table.assign(table.kind, table.columns)
        except InputError:
            return "fjsp"  # `ignore` may yet resolve it, and this takes either
        steps = roles["job"].codes * len(table) + roles["operation"].codes
        if (np.diff(np.sort(steps)) == 0).any():
            return "fjsp"
    return "jsp"


def read(given: Source | Any, more: Sequence[Source], ignore: Collection[str]) -> Shop:
    """`given` is a file, or the operations as `build_shop` takes them."""
    return assemble([part for source in (given, *more) for part in _contents(source)], ignore)


def _contents(given: Source | Any) -> Contents:
    return _parse(given) if isinstance(given, Source) else tabulate(given)


@remembered
def _parse(source: Source) -> Contents:
    if _is_json(source):
        return _records(source)
    return [(sheet, split(sheet)) for sheet in sheets_of(source)]


def _wordy(lines: list[str]) -> list[str]:
    return [line for line in lines[:200] if re.search("[a-zA-Z]{2}", line[:1000])]


def _is_json(source: Source) -> bool:
    return not is_workbook(source) and bool(re.match(rb'\s*(\{\s*"|\[\s*\{)', source.utf8))


def _has_records(source: Source) -> bool:
    return b'"duration"' in source.utf8[:SAMPLE_BYTES].lower()


def _records(source: Source) -> Contents:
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
        for key in filter(columns.is_constraint, document):
            raise source.error(f"{key!r} looks like a constraint that Heurion cannot honour")
    return tabulate(records, f"{source.name}, records")
