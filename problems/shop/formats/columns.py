"""What the titles of a table's columns mean."""

import re
import unicodedata
from functools import lru_cache

ROLES = {
    "job": "job, order, work order, production order",
    "operation": "operation, op, task",
    "step": "step, sequence, seq, position",
    "machine": "machine, work center, work centre, workstation",
    "duration": "duration, processing time, process time, run time, time",
    "family": "family, product family, setup family",
    "release": "release, release time, release date, released, earliest start, ready, ready time",
    "available": "available, available from, availability, free from, machine available,"
    " machine available from, machine free from",
    "from": "from, from family, family from, from to",
    "to": "to, to family, family to",
    "setup": "setup, setup time, setup duration, changeover, changeover time",
    "start": "start, start time",
    "end": "end, end time, finish",
}
"""The titles under which each is known, its own first."""

KINDS = {
    "operations": (
        ("job", "operation", "machine", "duration"),
        ("step", "family", "release", "available"),
    ),
    "setups": (("from", "to", "setup"), ("machine",)),
    "jobs": (("job",), ("release", "family")),
    "machines": (("machine",), ("available", "family")),
    "plan": (("job", "operation", "machine", "start"), ("end",)),
}
"""The columns that each kind of table must have, and those that it may."""

TIMES = ("duration", "release", "available")

CONSTRAINT = re.compile(
    r"\b(due|dead ?line|deliver|promise|ship|late|tard|earli|priorit|urgen|rush|weight|penalt"
    r"|quantit|qty|amount|pieces|batch|lot ?size|lag|wait|delay|transport|travel|transfer|cool"
    r"|overlap|buffer|block|pre[cd]|succ|depend|after|before|until|window|shift|calendar|holiday"
    r"|break|down ?time|mainten|(un)?avail|ready|arriv|releas|operator|worker|staff|crew|skill"
    r"|labou?r|tool|fixture|resource|capacit|speed|efficien|set ?up|changeover|clean|start|end\b"
    r"|finish|fixed|frozen|freeze|lock|pinned|preempt|alternat|max|min(imum)?\b)"
)
"""Words for what would change a schedule if it were honoured."""

UNITS = r"s|secs?|seconds|mins?|minutes|h|hrs?|hours|days"
UNIT = re.compile(rf"\s*[(\[](?:in )?(.*)[)\]]$|[\s_/](?:in[\s_])?({UNITS})$", re.IGNORECASE)
_ROLE_OF = {
    title.replace(" ", ""): role for role, titles in ROLES.items() for title in titles.split(",")
}


def words(title: str) -> str:
    """In lower case, without accents, punctuation or a unit."""
    plain = re.sub("[\u0300-\u036f]", "", UNIT.sub("", _decomposed(title)))
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", plain).lower()))


def _decomposed(title: str) -> str:
    return unicodedata.normalize("NFKD", title[:100])


@lru_cache(maxsize=2**14)
def role(title: str) -> str | None:
    if title[:1].isdigit():
        return None
    key = re.sub("[^a-z0-9]", "", words(title))
    return _ROLE_OF.get(key) or _ROLE_OF.get(re.sub(r"(s|id|no|nr|number|name)$", "", key))


def unit(title: str) -> str | None:
    """The first letter of the unit of time in a title such as "Duration (min)"."""
    match = UNIT.search(_decomposed(title))
    named = (match[1] or match[2] or "").lower() if match else ""
    return named[0] if re.match(r"s$|sec|min|h$|hr|hour|d$|day|week", named) else None


def is_constraint(title: str) -> bool:
    return bool(CONSTRAINT.search(words(title)))


def kind_of_header(cells: list[str]) -> str | None:
    """The kind of table that a row begins, if it is a header."""
    if any(map(str.isdigit, cells)) and "from" not in "".join(cells).lower():
        return None  # nearly every row, so this must be quick
    roles = set(map(role, cells)) - {None}
    if "from" in roles and not roles & {"job", "operation"}:
        return "setups" if sum(map(bool, cells)) > 1 else None
    if not roles or any(re.fullmatch(r"[\d.,]+", cell) for cell in cells):
        return None
    if sum(bool(role(cell)) or is_constraint(cell) for cell in cells) < 2:
        return None
    if len(roles & {"job", "operation", "step", "machine", "duration"}) > 1:
        return "plan" if "start" in roles and "duration" not in roles else "operations"
    return "jobs" if "job" in roles else "machines" if "machine" in roles else None


def looks_like_header(line: str) -> bool:
    """For a line of text whose delimiter is not known yet."""
    cells = [cell.strip(" \"'") for cell in re.split(r"[\t;,|]", line)]
    if len(cells) == 1:  # then only a full header will do, since a title has words too
        return {"job", "machine"} < set(map(role, line.split())) and all(map(role, line.split()))
    return kind_of_header(cells) is not None
