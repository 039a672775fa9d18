"""The formats in which we store things: versioned JSON, as one document or as one per line."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.io.files import Source

if TYPE_CHECKING:
    import cattrs

Record = TypeVar("Record")
Fields = dict[str, Any]

MAX_CONTAINERS = 2_500_000
MAX_VALUES = 15_000_000
"""Limits on a document, whose values each take tens of bytes once parsed. They leave room for the
result of the largest shop, with two million operations."""


@attrs.frozen
class Format(Generic[Record]):
    """Loads an attrs class from JSON that has its version under the key `format`.

    Types are checked and never coerced. Unknown keys are passed over, so a field can be added
    without a new version.
    """

    cls: type[Record]
    what: str
    """What messages call it, as in "this is not a result file"."""
    upgrades: tuple[Callable[[Fields], Fields], ...] = ()
    """The first turns the fields of version 1 into those of version 2, and so on."""

    @property
    def version(self) -> int:
        """The version that this release writes."""
        return 1 + len(self.upgrades)

    def fields(self, record: Any) -> Fields:
        """Returns the record's version and fields, for `to_json` or `append_line`."""
        return {"format": self.version, **attrs.asdict(record, recurse=False)}

    def read(self, source: Source) -> Record:
        """Loads a file that holds one record. Raises `InputError` if it is anything else."""
        return self.structure(parse_json(source, self.what), source)

    def read_lines(self, source: Source) -> Iterator[Record]:
        """Loads a file with one record per line, and skips lines that a crash has torn."""
        for number, line in enumerate(source.data.splitlines(), 1):
            try:
                fields = json.loads(line)
            except (ValueError, RecursionError):
                continue
            yield self.structure(fields, source, number)

    def structure(self, fields: Any, source: Source, line: int | None = None) -> Record:
        """Builds the record from parsed JSON. `source` and `line` are for messages."""
        import cattrs

        if not isinstance(fields, dict) or "format" not in fields:
            raise source.error(f"this is not {self.what}: it has no 'format'", line)
        if fields["format"] not in range(1, self.version + 1):
            raise source.error(f"format {fields['format']!r} needs a newer Heurion", line)
        for upgrade in self.upgrades[int(fields["format"]) - 1 :]:
            fields = upgrade(fields)
        try:
            return _converter().structure(fields, self.cls)
        except cattrs.BaseValidationError as error:
            fault = cattrs.transform_error(error)[0].replace("@ $.", "at ").removesuffix(" @ $")
            raise source.error(f"this is not {self.what}: {fault}", line) from None


def parse_json(source: Source, what: str) -> Any:
    """Parses a document within the limits. `what` is what messages call it."""
    count = source.data.count
    if count(b"{") + count(b"[") > MAX_CONTAINERS or count(b",") > MAX_VALUES:
        raise source.error(
            f"this is too large for {what}: the limits are {MAX_VALUES:,} values"
            f" and {MAX_CONTAINERS:,} lists and objects"
        )
    try:
        return json.loads(source.data)
    except (ValueError, RecursionError) as error:
        raise source.error(f"this is not {what}: {error}") from None


def to_json(value: Any) -> str:
    """Returns one line of JSON. It also takes attrs classes, numpy's types and paths."""
    return json.dumps(value, ensure_ascii=False, default=plain)


def plain(value: Any) -> Any:
    """Converts a value that `json.dumps` does not know. Pass it as the argument `default`."""
    if isinstance(value, Mapping):
        return dict(value)
    if attrs.has(type(value)):
        return attrs.asdict(value, recurse=False)
    return value.tolist() if hasattr(value, "tolist") else str(value)


def append_line(path: Path, fields: Fields) -> None:
    """Adds a record to a file of lines, and waits until it is on the disk."""
    line = json.dumps(fields, default=plain).encode() + b"\n"
    with path.open("a+b") as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":  # a torn line must not take this one with it
                line = b"\n" + line
        file.write(line)
        file.flush()
        os.fsync(file.fileno())


@cache
def _converter() -> "cattrs.Converter":
    import cattrs  # it is slow to import, and most runs load nothing
    from cattrs.strategies import configure_union_passthrough

    def require_type(value: Any, kind: type) -> Any:
        if type(value) is not kind and (type(value), kind) != (int, float):
            raise TypeError
        return value

    converter = cattrs.Converter()
    for kind in (bool, int, float, str):
        converter.register_structure_hook(kind, require_type)
    configure_union_passthrough(bool | int | float | str | None, converter)
    converter.register_structure_hook_func(
        lambda kind: kind == NDArray[np.float64],
        lambda values, _: np.array(converter.structure(values, list[float]), float),
    )
    return converter
