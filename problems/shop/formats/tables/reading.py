"""The tables of one shop, with their columns understood and their numbers and times read."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal

import numpy as np

from heurion.io.columns import Column, Table
from heurion.io.headers import key
from heurion.problems.shop.arrays import Floats
from heurion.problems.shop.display.wording import few
from heurion.problems.shop.formats.cells.names import NameIndex, Positions
from heurion.problems.shop.formats.cells.words import PRIORITIES
from heurion.problems.shop.formats.options import FileOptions
from heurion.problems.shop.formats.tables.contents import Contents
from heurion.problems.shop.formats.tables.notes import Notes
from heurion.problems.shop.formats.tables.roles import ShopTable, assign
from heurion.problems.shop.formats.tables.schema import AMOUNTS, LENGTHS, TITLES, Schema
from heurion.problems.shop.formats.tables.sheets import ParsedSheet
from heurion.problems.shop.formats.tables.timescale import TimeScale, decimals_of
from heurion.problems.shop.formats.tables.unused import guard

MAX_AMOUNT = 10**9
MAX_QUANTITY_DECIMALS = 6
"""Beyond these, a quantity times a time per piece is rounded up."""

Reader = Callable[[ShopTable], Floats]


class Reading(Notes):
    """Holds the tables, and what is wrong or unused in them, while a shop is assembled."""

    def __init__(self, sheets: Sequence[ParsedSheet], schema: Schema, options: FileOptions) -> None:
        super().__init__(schema, options.ignore)
        contents = Contents(sheets, self)
        found = [assign(kind, table, self) for kind, table in contents.tables]
        self.tables = [table for table in found if table is not None]
        self._note_idle_mappings(options.columns or {}, [table for _, table in contents.tables])
        if self.of("operations", "routings"):  # or else a spare column may be the missing one
            guard(self.tables, contents.headless, self)
        now = contents.now if options.now is None else options.now
        decimals = self._read_amounts()
        self.scale = TimeScale(self.tables, self, now, options.day_first, decimals)
        if len(self.tables) < len(found) or not self.of("operations", "routings"):
            self.faults.stop()

    def of(self, *kinds: str, having: str | None = None) -> list[ShopTable]:
        """Returns the tables of these kinds, or only those with a column of some role."""
        tables = [table for table in self.tables if table.kind in kinds]
        return [table for table in tables if having is None or having in table]

    def note_strays(self, names: NameIndex, *columns: Column, hint: str = "") -> None:
        """Notes the names that the shop lacks, as faults if they could be slips."""
        if strays := names.strays(columns, self.faults, hint):
            self.unused.append(f"{names.what} {few(list(map(repr, strays)))}")

    def gather(
        self, names: NameIndex, role: str, *kinds: str, read: Reader | None = None
    ) -> Floats:
        """Returns each job's, machine's or operator's value in a role, or NaN.

        Any one row in these kinds of table may give it, but no two may differ. `read` returns a
        table's values, where they are not plain numbers or times.
        """
        values = np.full(len(names), np.nan)
        for table in self.of(*kinds, having=role):
            given = read(table) if read else table.values[role]
            differs = settle(values, names.find(table[names.what]), given)
            cause = f"differs from another row's for the same {names.what}"
            table.reject_cells(role, differs, cause)
        return values

    def fingerprint(self) -> str:
        """Returns a digest of all that the plan depends on, but for progress and the time."""
        digests = []
        for table in (table for table in self.tables if table.kind != "progress"):
            progress = set() if table.kind == "exceptions" else {"status", "done", "start", "end"}
            roles = sorted(table.columns.keys() - progress)
            cells = [table.values[r].tolist() if r in LENGTHS else table[r].read() for r in roles]
            digests.append(hashlib.sha256(ascii((roles, cells)).encode()).digest())
        # The letter keeps a spreadsheet from seeing a number.
        return "h" + hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:15]

    def _note_idle_mappings(self, columns: Mapping[str, str], tables: Sequence[Table]) -> None:
        """Notes the entries of `problem.columns` that fit no title, since they may be misspelt."""
        used = {own[0] for t in tables for title in t.titles if (own := self.schema.own(title))}
        self.unused += [f"problem.columns.{n}" for n in columns if TITLES.role(n) not in used]

    def _read_amounts(self) -> int:
        """Reads the plain numbers. Returns the decimals that quantities add to times."""
        decimals = 0
        for table in self.tables:
            for role in filter(AMOUNTS.__contains__, table.columns):
                found = self.faults.parse(table[role], _amount_parser(role, table[role]))
                table.values[role] = np.array(found, float)[table[role].codes]
                if role in ("quantity", "done") and self.of("operations", "routings", having="run"):
                    decimals = max(decimals, decimals_of(found))
        return min(decimals, MAX_QUANTITY_DECIMALS)


def settle(values: Floats, owner: Positions, given: Floats) -> Positions:
    """Gives each owner that has no value the first one given. Returns the entries that differ.

    Entries with NaN, or with an owner below 0, say nothing.
    """
    entries = np.flatnonzero(~np.isnan(given) & (owner >= 0))
    fresh = entries[np.isnan(values[owner[entries]])][::-1]
    values[owner[fresh]] = given[fresh]
    differing: Positions = entries[values[owner[entries]] != given[entries]]
    return differing


def _amount_parser(role: str, column: Column) -> Callable[[str], Decimal | None]:
    numbers = column.table.numbers(text for other in column.table.columns for text in other.texts)

    def parse(text: str) -> Decimal | None:
        if role == "priority" and key(text) in PRIORITIES:
            return Decimal(PRIORITIES[key(text)])
        value = numbers.read(text.removesuffix(" pcs"))
        if value is not None and not 0 <= value <= MAX_AMOUNT:
            raise ValueError("is negative" if value < 0 else "is too large")
        return value

    return parse
