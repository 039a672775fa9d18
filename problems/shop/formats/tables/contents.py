"""Decides which of the tables on some sheets describe the shop, and of what kind each is."""

from collections.abc import Sequence

from heurion.errors import InputError
from heurion.io.columns import Table
from heurion.io.headers import key
from heurion.io.tables import Sheet
from heurion.problems.shop.display.wording import few
from heurion.problems.shop.formats.tables import layouts
from heurion.problems.shop.formats.tables.notes import Notes
from heurion.problems.shop.formats.tables.schema import KINDS, SHEET_NAMES
from heurion.problems.shop.formats.tables.sheets import ParsedSheet, loose_table

TELLING_WHEN_EMPTY = ("operations", "orders", "progress")
"""An empty table of progress says that nothing has begun, and the others are faults."""


class Contents:
    """The tables that count, among which is one of operations or of routings."""

    def __init__(self, sheets: Sequence[ParsedSheet], notes: Notes) -> None:
        self._notes = notes
        self.tables: list[tuple[str, Table]] = []
        """Each with its kind."""
        self.headless: list[Sheet] = []
        """The sheets that hold something, but no known header."""
        self.now: str | None = None
        """As a table of settings gives it."""
        for parsed in sheets:
            if parsed.sheet.name and notes.ignores(parsed.sheet.name):
                notes.unused.append(f"sheet {parsed.sheet.name!r}")
            else:
                self._admit(parsed)
        if not any(map(self._is_long, self._of("operations"))):
            if any(kind == "plan" for kind, _ in sheets[0].tables):
                raise sheets[0].sheet.error("this is a plan, which goes with --start")
            self._lengthen()
        self._drop_lookalikes()
        self._settle_operations(sheets[0].sheet)

    def _of(self, *kinds: str) -> list[Table]:
        return [table for kind in kinds for its_kind, table in self.tables if its_kind == kind]

    def _roles(self, table: Table) -> set[str | None]:
        return set(map(self._notes.schema.role, table.titles))

    def _is_long(self, table: Table) -> bool:
        """Tells whether a table has a column of machines and one of times."""
        return all(self._roles(table) & set(group) for group in KINDS["operations"].required[1:])

    def _admit(self, parsed: ParsedSheet) -> None:
        notes, sheet = self._notes, parsed.sheet
        where = f" of sheet {sheet.name!r}" if sheet.name else ""
        for error in parsed.errors:
            notes.faults.add(error)
        if parsed.skipped:
            notes.unused.append(f"line {few(parsed.skipped)}{where}")
        if hidden := set().union(*(sheet.hidden.intersection(t.lines) for _, t in parsed.tables)):
            notes.remarks.append(f"read though hidden: line {few(sorted(hidden))}{where}")
        if not parsed.tables and not parsed.errors and next(sheet.rows(), None):
            kind = SHEET_NAMES.role(parsed.name)
            if kind and kind != "plan" and (table := loose_table(sheet, least=1)):
                self.tables.append((kind, table))
            else:
                self.headless.append(sheet)
        for kind, table in parsed.tables:
            if kind == "settings":
                self._read_settings(table)
            elif kind == "plan":
                notes.unused.append("a plan")
            elif kind == "setups" and len(table):
                self.tables.append((kind, layouts.list_setups(table, notes.schema)))
            elif len(table) or kind in TELLING_WHEN_EMPTY:
                self.tables.append((kind, table))
            else:
                notes.unused.append(f"an empty table of {kind}")

    def _read_settings(self, table: Table) -> None:
        name, value = (column for column in table.columns if column.title)
        is_unknown = name.where(lambda text: key(text) != "now")
        self._notes.faults.in_cells(name, is_unknown, "is unknown; the only setting is 'now'")
        self.now = next(filter(None, value.texts), None)

    def _lengthen(self) -> None:
        """Replaces the tables of a wide layout by the long one that they stand for."""
        wide = self._of("operations", "orders", "machines")
        wide += filter(None, map(loose_table, self.headless))
        if found := layouts.lengthen(wide, self._notes.schema):
            long, replaced, layout = found
            self._notes.remarks.append(f"read as {layout}")
        elif not wide or self._of("operations") or any("part" in self._roles(t) for t in wide):
            return
        else:  # The titles are the user's own, and the faults will say how to map them.
            replaced = [long := max(wide, key=lambda table: len(table.titles))]
        self.tables = [("operations", long), *(p for p in self.tables if p[1] not in replaced)]
        self.headless = [s for s in self.headless if all(s is not t.sheet for t in replaced)]

    def _settle_operations(self, first: Sheet) -> None:
        """Leaves one table of operations, which is one of routings if it goes by part."""
        notes, found = self._notes, self._of("operations")
        if not found:
            cause = (
                "found no header with job, operation, machine and duration, and no routings (part,"
                " operation, work centre, run). If they are in another file, add --set"
                " problem.routings=FILE; `heurion template shop.xlsx` writes an example"
            )
            notes.faults.add(InputError(cause, first.place.removesuffix(f", sheet {first.name!r}")))
            return
        for table in found[1:]:
            name = table.sheet.name
            way_out = f", or pass over this sheet: {notes.waiver(name)}" if name else ""
            cause = f"this is a second table of operations; join the two{way_out}"
            notes.faults.add(table.error(cause))
        has_orders = any("job" in self._roles(table) for table in self._of("orders"))
        kind = "routings" if has_orders and "job" not in self._roles(found[0]) else "operations"
        self.tables = [(kind, found[0]), *(pair for pair in self.tables if pair[1] not in found)]

    def _drop_lookalikes(self) -> None:
        """Passes over notes that begin with a word such as Orders, but name nothing in the shop."""
        doubtful = [t for t in self._of("orders", "machines") if len(self._roles(t) - {None}) == 1]
        others = [table for _, table in self.tables if doubtful and table not in doubtful]
        names = {text for table in others for column in table.columns for text in column.texts}
        for table in doubtful:
            [named, *_] = (c for c in table.columns if self._notes.schema.role(c.title))
            if names.isdisjoint(filter(None, named.texts)):
                self.tables = [pair for pair in self.tables if pair[1] is not table]
                name, below = table.sheet.name, f"line {table.line} and those below"
                self._notes.unused.append(f"sheet {name!r}" if name else below)
