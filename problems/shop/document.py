"""The shop document: the whole model as one JSON file. `assets/shop.schema.json` describes it."""

import gc
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from heurion.errors import InputError, unknown
from heurion.io.files import Source
from heurion.io.tables import is_workbook
from heurion.problems.shop.builder import After, Mode, ShopBuilder
from heurion.problems.shop.calendars import Calendar
from heurion.problems.shop.model import Shop

FORMAT = 1
MAX_OBJECTS = 5_000_000
"""The most objects and lists in a document."""

KEYS = {
    "document": ("jobs", "format objective calendars machines workers $schema"),
    "calendar": ("", "period open closed extra"),
    "machine": ("name", "calendar setups available family"),
    "setup": ("from to time", ""),
    "worker": ("name", "calendar available"),
    "job": ("name operations", "release due weight"),
    "operation": ("name modes", "after family release start pause"),
    "mode": ("duration", "machine worker attended calendar"),
    "predecessor": ("operation", "job lag"),
}
"""The required and the optional keys of each kind of object."""
_KEYS = {
    kind: (frozenset(required.split()), frozenset(f"{required} {optional}".split()))
    for kind, (required, optional) in KEYS.items()
}


def is_document(given: Source | object) -> bool:
    """Whether a file or a dictionary is meant as a shop document, even if it has faults."""
    if not isinstance(given, Source):
        match given:
            case {"jobs": [{"operations": _}, *_]}:
                return True
        return False
    if is_workbook(given) or not re.match(rb"\s*\{", given.utf8):
        return False
    lists = re.search(rb'"jobs"\s*:\s*\[\s*[{\]]', given.utf8)
    return bool(lists) and b'"resources"' not in given.utf8 and b'"solution"' not in given.utf8


def read(given: Source | Mapping[str, Any]) -> Shop:
    """Returns the shop that a document, or its parsed JSON, describes."""
    if not isinstance(given, Source):
        return _Reader(given).shop()
    if given.utf8.count(b"{") + given.utf8.count(b"[") > MAX_OBJECTS:
        raise given.error(f"the file exceeds the limit of {MAX_OBJECTS:,} objects and lists")
    try:
        with _without_collecting():
            return _Reader(json.loads(given.text, object_pairs_hook=_without_repeats)).shop()
    except InputError as error:
        raise given.error(error.cause) from None
    except (ValueError, RecursionError) as error:
        cause, line = getattr(error, "msg", error), getattr(error, "lineno", None)
        raise given.error(f"not valid JSON: {cause}", line) from None


class _Reader:
    """Hands a document's objects to the builder, and says in which of them a fault lies."""

    def __init__(self, document: Any) -> None:
        self.document = _fields(document, "document")
        if (version := self.document.get("format", FORMAT)) != FORMAT:
            raise InputError(f"this Heurion reads format {FORMAT} of shops, not {version!r:.40}")
        self.builder = ShopBuilder(self.document.get("objective"))
        self.calendars: dict[str, Calendar] = {}

    def shop(self) -> Shop:
        calendars = self.document.get("calendars", {})
        if not isinstance(calendars, Mapping):
            raise InputError("calendars must be an object, with a calendar for each name")
        for name, calendar in calendars.items():
            with _inside("calendar", {"name": name}):
                self.calendars[name] = Calendar(**_fields(calendar, "calendar"))
        for machine in _list(self.document, "machines"):
            with _inside("machine", machine):
                self.add_machine(self.with_calendar(machine, "machine"))
        for worker in _list(self.document, "workers"):
            with _inside("worker", worker):
                self.builder.add_worker(**self.with_calendar(worker, "worker"))
        for job in _list(self.document, "jobs"):
            with _inside("job", job):
                self.add_job(_fields(job, "job"))
        return self.builder.build()

    def add_machine(self, machine: dict[str, Any]) -> None:
        for setup in _list(machine, "setups"):
            setup = _fields(setup, "setup")
            self.builder.add_setup(machine["name"], setup["from"], setup["to"], setup["time"])
        machine.pop("setups", None)
        self.builder.add_machine(**machine)

    def add_job(self, job: dict[str, Any]) -> None:
        for operation in _list(job, "operations"):
            with _inside("operation", operation):
                fields = _fields(operation, "operation")
                modes = _list(fields, "modes")
                fields["modes"] = [Mode(**self.with_calendar(mode, "mode")) for mode in modes]
                if "after" in fields:
                    arcs = _list(fields, "after")
                    fields["after"] = [After(**_fields(arc, "predecessor")) for arc in arcs]
                self.builder.add_operation(job["name"], **fields)
        del job["operations"]
        self.builder.add_job(**job)

    def with_calendar(self, given: Any, kind: str) -> dict[str, Any]:
        """Returns an object's fields, with its calendar in place of that calendar's name."""
        fields = _fields(given, kind)
        if "calendar" in fields:
            if (name := str(fields["calendar"])) not in self.calendars:
                raise InputError(unknown("calendar", name[:80], self.calendars))
            fields["calendar"] = self.calendars[name]
        return fields


def _fields(given: Any, kind: str) -> dict[str, Any]:
    """Returns a copy of an object without its nulls. Names become text, so that 10 is "10"."""
    if not isinstance(given, dict):
        raise InputError(f"each {kind} must be an object, not {given!r:.40}")
    required, allowed = _KEYS[kind]
    fields = given.copy()
    if None in given.values():
        fields = {key: value for key, value in given.items() if value is not None}
    if not required <= fields.keys() <= allowed:
        for key in fields.keys() - allowed:
            raise InputError(unknown(f"key of a {kind},", str(key)[:80], allowed))
        raise InputError(f"a {kind} needs {min(required - fields.keys())!r}")
    for key in fields.keys() & _NAMES:
        value = fields[key]
        if type(value) is int:
            fields[key] = str(value)
        elif type(value) is list and int in map(type, value):
            fields[key] = [str(name) if type(name) is int else name for name in value]
    return fields


_NAMES = frozenset(("name", "machine", "worker", "family", "from", "to", "job", "operation"))


def _list(fields: Mapping[str, Any], key: str) -> list[Any]:
    value = fields.get(key, [])
    if not isinstance(value, list):
        raise InputError(f"{key} must be a list, not {value!r:.40}")
    return value


@contextmanager
def _inside(kind: str, given: Any) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        name = given.get("name") if isinstance(given, dict) else None
        if name is None:
            raise
        raise InputError(f"{kind} {name!r:.80}: {error.cause}") from None


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A large document makes millions of objects, whose collection would double the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON's usual reading would keep the last of two equal keys, and lose the other in silence."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(repeated, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"an object has the key {repeated!r:.80} twice")
    return fields
