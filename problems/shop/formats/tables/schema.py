"""The kinds of table that describe a shop, the roles of their columns, and their usual titles."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from heurion.errors import InputError, unknown
from heurion.io.headers import Titles, key, split_unit, words
from heurion.io.numbers import TIME_UNITS, is_number
from heurion.io.tables import split_line
from heurion.problems.shop.formats.cells.dates import is_date

TITLES = Titles(
    {
        "job": "order, work order, works order, production order, shop order, manufacturing order,"
        " wo, mo",
        "part": "item, product, article, sku",
        "quantity": "qty, pcs, pieces, order quantity, order qty, open quantity, open qty,"
        " lot size, batch size",
        "due": "due date, due time, due by, deadline, required date, date required, need by,"
        " need date, delivery date, promised date, promise date",
        "weight": "",
        "priority": "prio",
        "release": "release time, release date, released, earliest start, ready, ready time,"
        " ready date, material date, arrival, arrival time",
        "parent": "parent order, parent job, parent work order",
        "operation": "op, task, process, activity",
        "step": "sequence, seq, position, operation sequence, op seq, stage",
        "machine": "workstation, station, resource, equipment",
        "centre": "work centre, work center, wc, department, subdivision, machine group, skill",
        "duration": "processing time, process time, proc time, run time, time, minutes, hours",
        "run": "cycle time, unit time, piece time",
        "setup": "setup time, setup duration, changeover, changeover time",
        "lead": "lead time, outside time",
        "wait": "wait after, move time, transfer time, cooling time",
        "family": "product family, setup family",
        "available": "available from, free from, machine available, machine available from,"
        " machine free from",
        "calendar": "shift, shift pattern, shift calendar",
        "attendance": "operator needed, operator required, needs operator",
        "operator": "worker, employee, crew",
        "size": "crew size, headcount",
        "days": "day, weekday, working days",
        "from": "from family, family from, from to, date, from date, from time",
        "to": "to family, family to, until, to date, to time",
        "status": "state, order status, operation status",
        "reason": "",
        "start": "start time, start date, started, actual start",
        "end": "end time, end date, finish, finish time, finished, actual end",
        "done": "quantity done, qty done, quantity completed, qty completed, completed qty",
        "pinned": "pin, locked, fixed",
        "fingerprint": "",
    }
)
SHEET_NAMES = Titles(
    {
        "orders": "order, jobs, work orders, production orders",
        "operations": "routings, routing",
        "machines": "resources, work centres, work centers",
        "shifts": "calendars, working hours",
        "exceptions": "downtime, holidays, maintenance, breakdowns",
        "operators": "workers, employees, crews, staff",
        "setups": "changeovers, setup times",
        "progress": "actuals, pins, pinned",
        "plan": "schedule",
    }
)

AMOUNTS = {"quantity", "done", "weight", "priority", "size"}
"""The roles whose cells are plain numbers."""
LENGTHS = ("duration", "run", "setup", "lead", "wait")
"""The roles whose cells are lengths of time."""
MOMENTS = ("release", "due", "available", "start", "end", "from", "to")
"""The roles whose cells are points in time, in the tables other than shifts and setups."""
PER_PIECE = re.compile(
    r"[\s_]*(?:/|per)[\s_]*([0-9]{0,6})[\s_]*(?:pcs?|pieces?|units?|parts?|ea|each)\b"
)


class Kind:
    """The columns of one kind of table."""

    def __init__(self, required: str, optional: str, **stand_ins: str) -> None:
        """Roles have spaces between them, and bars where any one of several will do."""
        self.required = [group.split("|") for group in required.split()]
        self.roles = [*required.replace("|", " ").split(), *optional.split()]
        """All roles that the table may have."""
        self.stand_ins = stand_ins
        """For some roles, another whose titles mean the same in this kind of table."""


_WORK = "machine|centre duration|run|lead"
_OF_STEPS = "operation step setup wait operator"
_OF_ORDERS = "part quantity done due weight priority release parent family status"
_OF_OPERATIONS = f"{_OF_STEPS} {_OF_ORDERS} available pinned start end"
_SPAN = {"from": "start", "to": "end"}
_STEP = {"operation": "step", "machine": "centre"}
KINDS = {
    "operations": Kind(f"job {_WORK}", _OF_OPERATIONS, job="part"),
    "routings": Kind(f"part {_WORK}", f"{_OF_STEPS} family"),
    "orders": Kind("job", _OF_ORDERS, job="part"),
    "machines": Kind("machine", "centre calendar attendance available family", machine="centre"),
    "setups": Kind("from to setup", "machine centre", setup="duration"),
    "shifts": Kind("calendar days from to", "", **_SPAN, calendar="machine"),
    "exceptions": Kind("from", "to machine centre operator calendar status reason", **_SPAN),
    "operators": Kind("operator", "calendar centre size", centre="machine"),
    "progress": Kind(
        "job operation status", "machine operator start end done", **_STEP, done="quantity"
    ),
    "plan": Kind("job operation machine start", "end operator status pinned fingerprint", **_STEP),
}


class Schema:
    """What titles mean, given the user's own: `{"job": "Auftrag", "setup": "Rüsten (h)"}`."""

    def __init__(self, columns: Mapping[str, str]) -> None:
        self._own: dict[str, tuple[str, str]] = {}
        for name, titles in columns.items():
            if not (role := TITLES.role(name)):
                known = {role for kind in KINDS.values() for role in kind.roles}
                raise InputError(f"problem.columns: {unknown('column', name, known)}")
            for title in titles.split("|"):
                bare, unit = split_unit(title)
                self._own |= {key(bare): (role, unit), key(title): (role, unit)}
        self.role = lru_cache(2**14)(self._role)

    def own(self, title: str) -> tuple[str, str] | None:
        """Returns the role and the unit that the user has given a title, if any."""
        return self._own.get(key(title)) or self._own.get(key(split_unit(title)[0]))

    def unit(self, title: str) -> str:
        """Returns the unit that goes with a title, such as `min/pc`, or else an empty text."""
        plain = title.lower().strip()
        piece = PER_PIECE.search(plain)
        unit = (self.own(title) or ("", ""))[1] or split_unit(plain)[1]
        if piece and not unit:  # as in "minutes per piece"
            return " ".join(words(plain[: piece.start()])[-1:]) + piece[0]
        return unit or (plain if re.fullmatch(TIME_UNITS, plain) else "")

    def _role(self, title: str) -> str | None:
        if own := self.own(title) if self._own else None:
            return own[0]
        if title[:1].isdigit():
            return None
        role, plain = TITLES.role(title), title[:100].lower()
        if PER_PIECE.search(plain):
            role = TITLES.role(PER_PIECE.sub("", plain))
            return "run" if role in ("duration", "run") else None
        is_capacity = role == "available" and re.fullmatch(r"available[ _][a-z]+s", plain)
        return None if is_capacity or (role == "weight" and split_unit(title)[1]) else role

    def kind_of(self, header: Sequence[str], sheet: str = "", is_top: bool = False) -> str | None:
        """Returns the kind of table that a row begins, if it is a header.

        `sheet` is the name of its sheet. Where a table could begin (`is_top`), one known title
        is enough.
        """
        if any(map(str.isdigit, header)) and "from" not in "".join(header).lower():
            return None  # nearly every row, so this must be quick
        known = [role for role in map(self.role, header) if role]
        roles, filled = set(known), sum(map(bool, header))
        if filled == 2 and key("".join(header)) == "settingvalue":
            return "settings"
        if filled < 2 or not known:
            return None
        named = SHEET_NAMES.role(sheet)
        if "from" in roles and not roles & {"job", "part", "operation"}:
            if any(map(is_date, header)):  # as on a report's cover: From, 2027-03-22
                return None
            is_dated = any("date" in words(title) for title in header)
            return _kind_with_span(roles | {"to"} if is_dated else roles, named)
        if any(map(is_number, header)):
            return None
        leads = "job" in roles or self.role(next(filter(None, header)))
        if len(roles) < 2 and not (is_top and leads):
            return None
        if roles & {"job", "part"}:
            return _kind_with_jobs(roles, named)
        if roles >= {"start", "end"}:
            return _kind_with_span(roles | {"to"}, named)
        if roles & {"operation", "step"} and roles & {"machine", "centre", "duration"}:
            return "operations"
        first = next((role for role in known if role in ("operator", "machine")), None)
        if first == "operator" or named == "operators":
            return "operators"
        return "machines" if roles & {"machine", "centre"} else None

    def kind_of_line(self, line: str) -> str | None:
        """Does the same for a line of text whose delimiter is not known yet."""
        cells = split_line(line)
        if not re.search(r"[\t;,|]", line) and not (len(cells) > 2 and all(map(self.role, cells))):
            return None  # a title has words too
        return self.kind_of(cells, is_top=True)


def _kind_with_span(roles: set[str], named: str | None) -> str:
    if "days" in roles or (named == "shifts" and "calendar" in roles):
        return "shifts"
    if named in ("exceptions", "setups"):
        return named
    is_list_of_times = "setup" in roles or ("duration" in roles and "to" in roles)
    return "setups" if is_list_of_times or not roles & {"to", "reason"} else "exceptions"


def _kind_with_jobs(roles: set[str], named: str | None) -> str:
    has_steps = bool(roles & {"operation", "step"})
    if has_steps and named in ("plan", "progress") and not roles & {"duration", "run"}:
        return named
    if has_steps and not roles & {"duration", "run", "lead"} and roles & {"start", "status"}:
        return "progress" if "status" in roles or "end" not in roles else "plan"
    return "operations" if has_steps or roles & {"machine", "centre"} else "orders"


USUAL = Schema({})
"""The schema for a user who has mapped no title."""
