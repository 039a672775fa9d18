"""The tables of one shop, with their columns understood and their numbers and times read."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any

import numpy as np

from heurion.io.columns import Column, Table
from heurion.io.headers import key
from heurion.io.numbers import is_number
from heurion.io.tables import Sheet
from heurion.problems.shop.arrays import Floats
from heurion.problems.shop.formats import layouts
from heurion.problems.shop.formats.clock import Clock, decimals_of
from heurion.problems.shop.formats.faults import Faults
from heurion.problems.shop.formats.names import NameIndex, Places
from heurion.problems.shop.formats.options import FileOptions
from heurion.problems.shop.formats.roles import Ignored, ShopTable, assign, concern
from heurion.problems.shop.formats.schema import KINDS, LENGTHS, MOMENTS, SHEET_NAMES, Schema
from heurion.problems.shop.formats.sheets import Page, loose_table
from heurion.problems.shop.formats.statuses import PRIORITIES

MAX_NAMED = 3
"""The lines or names that a remark lists before it only counts."""
MAX_NUMBER = 10**9
"""Of a quantity, a weight or a crew's size."""
SAMPLE_ROWS = 1000


class Reading:
    """Holds the tables by kind, and what is wrong or unused in them, while a shop is assembled."""

    def __init__(self, pages: Sequence[Page], schema: Schema, options: FileOptions) -> None:
        self.schema, self.faults, self.ignored = schema, Faults(), Ignored(options.ignore)
        self.remarks: list[str] = []
        self.unused: list[str] = []
        self.tables: dict[str, list[ShopTable]] = defaultdict(list)
        self._headless: list[Sheet] = []
        self._now = options.now
        is_whole = True
        for kind, table in self._find_operations(list(self._admit(pages)), pages[0].sheet):
            if kind == "setups" and (listed := layouts.list_setups(table, schema)):
                table = listed
            if (found := assign(kind, table, schema, self.ignored, self.faults)) is not None:
                self.tables[kind].append(found)
            is_whole &= found is not None
        self._guard_spare_columns()
        self.clock = self._read_values(options)
        if not is_whole or not self.of("operations", "routings"):
            self.faults.stop_if_any()

    def of(self, *kinds: str, having: str | None = None) -> list[ShopTable]:
        """Returns the tables of these kinds, or only those with a column of some role."""
        tables = [table for kind in kinds for table in self.tables[kind]]
        return [table for table in tables if having is None or having in table]

    def note_strays(self, names: NameIndex, *columns: Column, hint: str = "") -> None:
        """Notes the names that the shop lacks, as faults if they could be slips."""
        if strays := names.strays(columns, self.faults, hint):
            self.unused.append(f"{names.what} {few(list(map(repr, strays)))}")

    def settle(
        self, values: Floats, column: Column, given: Any, owner: Places, what: str, row: Any = None
    ) -> None:
        """Fills in each owner's value. Its rows may leave that out, but not contradict each other.

        `given` and `owner` are by row, or else `row` says from which row each of them comes.
        """
        rows = np.flatnonzero(~np.isnan(given) & (owner >= 0))
        fresh = rows[np.isnan(values[owner[rows]])][::-1]
        values[owner[fresh]] = given[fresh]
        differs = rows[values[owner[rows]] != given[rows]]
        self.faults.in_cells(
            column,
            differs if row is None else row[differs],
            f"differs from another row's for the same {what}",
        )

    def gather(
        self,
        tables: Sequence[ShopTable],
        names: NameIndex,
        role: str,
        read: Callable[[ShopTable], Any] | None = None,
    ) -> Floats:
        """Returns each job's or machine's value in a role, from whichever tables give it, or NaN."""
        values = np.full(len(names), np.nan)
        for table in tables:
            if role in table and names.what in table:
                given = np.asarray(read(table), float) if read else table.values[role]
                self.settle(values, table[role], given, names.find(table[names.what]), names.what)
        return values

    def choices(self, column: Column, parse: Callable[[str], Any]) -> Floats:
        """Returns for each row the number that its word stands for, or NaN."""
        return np.array(self.faults.parse(column, parse), float)[column.codes]

    def fingerprint(self) -> str:
        """Returns a digest of all that the plan depends on, but for progress."""
        digest = hashlib.sha256()
        for table in self.of(*(kind for kind in KINDS if kind != "progress")):
            for role, column in sorted(table.columns.items()):
                cells = (
                    table.values[role].tolist()
                    if role in LENGTHS and role in table.values
                    else column.read()
                )
                digest.update(repr((role, cells)).encode(errors="replace"))
        return "h" + digest.hexdigest()[:15]  # the letter keeps a spreadsheet from seeing a number

    def _admit(self, pages: Sequence[Page]) -> Iterator[tuple[str, Table]]:
        """Yields the tables that count, and notes all that is passed over."""
        for page in pages:
            sheet = page.sheet
            where = f" of sheet {sheet.name!r}" if sheet.name else ""
            if sheet.name and sheet.name in self.ignored:
                self.unused.append(f"sheet {sheet.name!r}")
                continue
            for error in page.errors:
                self.faults.add(error)
            if page.skipped:
                self.unused.append(f"line {few(page.skipped)}{where}")
            hidden = {
                line for _, t in page.tables if sheet.hidden for line in t.lines
            } & sheet.hidden
            if hidden:
                self.remarks.append(f"read though hidden: line {few(sorted(hidden))}{where}")
            if not page.tables and not page.errors and next(sheet.rows(), None):
                named = SHEET_NAMES.role(page.name)
                if named and named != "plan" and (table := loose_table(sheet)):
                    yield named, table
                else:
                    self._headless.append(sheet)
            for kind, table in page.tables:
                if kind == "settings":
                    self._read_settings(table)
                elif kind == "plan":
                    self.unused.append("a plan")
                elif len(table) or kind in ("operations", "progress"):
                    yield kind, table
                else:
                    self.unused.append(f"an empty table of {kind}")

    def _read_settings(self, table: Table) -> None:
        name, value = (table.columns[at] for at, title in enumerate(table.titles) if title)
        self.faults.in_cells(
            name, name.where(lambda text: key(text) != "now"), "is unknown; the only one is 'now'"
        )
        if self._now is None and len(table) and value[0]:
            self._now = float(value[0].replace(",", ".")) if is_number(value[0]) else value[0]

    def _find_operations(
        self, tables: list[tuple[str, Table]], first: Sheet
    ) -> list[tuple[str, Table]]:
        """Returns the tables, among which is now one of operations or of routings."""

        def roles(table: Table) -> set[str | None]:
            return set(map(self.schema.role, table.titles))

        work = [table for kind, table in tables if kind == "operations"]
        if not any(
            all(roles(t) & set(group) for group in KINDS["routings"].required[1:]) for t in work
        ):
            loose = list(filter(None, map(loose_table, self._headless)))
            wide = [*work, *(table for kind, table in tables if kind == "orders"), *loose]
            if found := layouts.lengthen(wide, self.schema):
                long, replaced, layout = found
                self.remarks.append(f"read as {layout}")
            else:  # then the titles are the user's own, and the faults will say how to map them
                has_part = any("part" in roles(table) for table in wide)
                replaced = (
                    [] if work or has_part else sorted(wide, key=lambda t: -len(t.titles))[:1]
                )
                long = replaced[0] if replaced and len(replaced[0].titles) > 2 else None
            if long is not None:
                tables = [
                    ("operations", long),
                    *(pair for pair in tables if pair[1] not in replaced),
                ]
                self._headless = [
                    s for s in self._headless if all(s is not t.sheet for t in replaced)
                ]
                work = [table for kind, table in tables if kind == "operations"]
        if not work and "a plan" in self.unused:
            self.faults.add(first.error("this is a plan, which goes with --start"))
        elif not work:
            self.faults.add(
                first.error(
                    "found no header with job, operation, machine and duration, and no routings"
                    " (part, operation, work centre, run); see what `heurion template` writes"
                )
            )
        for table in work[1:]:
            name = table.sheet.name
            way_out = f", or pass over this sheet: {self.ignored.option(name)}" if name else ""
            self.faults.add(
                table.error(f"this is a second table of operations; join the two{way_out}")
            )
        has_orders = any(kind == "orders" and "job" in roles(table) for kind, table in tables)
        return [
            ("routings" if t in work and has_orders and "job" not in roles(t) else kind, t)
            for kind, t in tables
            if t not in work[1:]
        ]

    def _guard_spare_columns(self) -> None:
        """Notes a fault for each column or sheet that is not understood and could matter."""
        tables = self.of(*KINDS)
        jobs = {text for table in tables for text in table["job"].texts} - {""}
        concerns = []
        for table in tables:
            for column in table.spare:
                name = column.title or f"column {table.table.columns.index(column) + 1}"
                what, own = (
                    f"the column {name!r}" if column.title else name,
                    table.columns.get("job"),
                )
                if name not in self.ignored and (
                    why := concern(column, table.kind, self.schema, own, jobs)
                ):
                    concerns.append((table.table.error, name, f"{what} holds {why}"))
                elif column.title:
                    self.unused.append(repr(name))
        names = {
            t
            for table in tables
            for role in ("machine", "centre", "part")
            for t in table[role].texts
        }
        names = {name for name in names | jobs if name and not is_number(name)}
        for sheet in self._headless:
            cells = {cell for _, row in islice(sheet.rows(), SAMPLE_ROWS) for cell in row}
            if not sheet.name or SHEET_NAMES.role(sheet.name) or cells & names:
                cause = "this has no header that says what it holds"
                concerns.append((sheet.error, sheet.name, cause))
            else:
                self.unused.append(f"sheet {sheet.name!r}")
        option = self.ignored.option(*(name for _, name, _ in concerns if name))
        for count, (error, name, cause) in enumerate(concerns, 1):
            if not name:
                cause += "; title its columns as in the manual, or with --set problem.columns"
            elif count == len(concerns):
                cause += (
                    ", which could change the plan. Give it a title that Heurion knows (or map it"
                    f" with problem.columns), or plan without{' all these' if count > 1 else ''}: {option}"
                )
            if self.of("operations", "routings"):  # or else it may be the column that is missing
                self.faults.add(error(cause))

    def _read_values(self, options: FileOptions) -> Clock:
        """Fills in each table's `values`."""
        timed: dict[str, list[tuple[ShopTable, str]]] = {"lengths": [], "moments": []}
        decimals = 0
        for table in self.of(*KINDS):
            for role, column in table.columns.items():
                if role in LENGTHS:
                    timed["lengths"].append((table, role))
                elif role in MOMENTS and table.kind not in ("shifts", "setups"):
                    timed["moments"].append((table, role))
                elif role in ("quantity", "done", "weight", "size", "priority"):
                    found = self.faults.parse(column, _amount_parser(role, column))
                    table.values[role] = np.array(found, float)[column.codes]
                    if role in ("quantity", "done"):
                        decimals = max(decimals, decimals_of(found))
        shifts = [table.table.error("shifts go by the clock") for table in self.of("shifts")]
        lengths, moments = ([(role, t[role]) for t, role in pairs] for pairs in timed.values())
        clock = Clock(
            lengths,
            moments,
            self._now,
            options.day_first,
            self.schema,
            self.faults,
            extra_decimals=min(decimals, 6) if self.of(*KINDS, having="run") else 0,
            needs_dates=shifts[0] if shifts else None,
        )
        for table, role in timed["lengths"] + timed["moments"]:
            table.values[role] = clock.ticks(role, table[role])
        return clock


def few(items: Sequence[object]) -> str:
    """Returns the first of these in a list, and a count of the rest."""
    more = f" and {len(items) - MAX_NAMED:,} more" if len(items) > MAX_NAMED else ""
    return ", ".join(map(str, items[:MAX_NAMED])) + more


def _amount_parser(role: str, column: Column) -> Callable[[str], Decimal | None]:
    numbers = column.table.numbers(t for other in column.table.columns for t in other.texts)

    def parse(text: str) -> Decimal | None:
        if role == "priority" and key(text) in PRIORITIES:
            return Decimal(PRIORITIES[key(text)])
        value = numbers.read(text.removesuffix(" pcs"))
        if value is not None and not 0 <= value <= MAX_NUMBER:
            raise ValueError("is negative" if value < 0 else "is too large")
        return value

    return parse
