"""The jobs, machines, families and other things that a table's cells name."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from heurion.io.cells import cell_error
from heurion.io.columns import Column
from heurion.problems.shop.arrays import Mask
from heurion.problems.shop.formats.cells.faults import Faults
from heurion.problems.shop.labels import Name

ABSENT, ANY = -1, -2
"""What a cell refers to if it names something that the shop lacks, and if it is empty or `*`."""
MAX_SUGGESTED = 1000
"""The names among which a misspelt one is sought."""

_AND = re.compile(r" ?[/+&] ?| and ")

Positions = NDArray[np.intp]
"""Numbers of rows, or of names in a `NameIndex`."""


def as_name(text: str) -> Name:
    """Returns a number where that loses nothing, as it would in 007."""
    is_plain = text.isdigit() and text.isascii() and len(text) < 16
    return int(text) if is_plain and (text[0] != "0" or text == "0") else text


def require_intact(text: str) -> None:
    """Raises a `ValueError` for a name that a spreadsheet has lost."""
    if cause := cell_error(text):
        raise ValueError(cause)


def listed(text: str) -> list[str]:
    """Returns the names in a cell such as `TURN, GRIND`."""
    return [name for name in re.split(r" ?[,;|] ?", text) if name]


class NameIndex:
    """Numbers names in natural order (M2 before M10), so that the order of rows changes nothing."""

    def __init__(self, what: str, texts: Iterable[str]) -> None:
        self.what = what
        distinct = {text.casefold(): text for text in texts if text}
        self.texts = sorted(distinct.values(), key=_natural)
        self._index = {text.casefold(): index for index, text in enumerate(self.texts)}

    @classmethod
    def of(cls, what: str, columns: Iterable[Column], faults: Faults) -> "NameIndex":
        """Returns the names in these columns, and notes those that are lost or nearly alike."""
        spelling: dict[str, str] = {}

        def admit(text: str) -> None:
            other = spelling.setdefault(_likeness(text), text)
            require_intact(text)
            if other != text:
                raise ValueError(
                    f"looks like the same {what} as {other!r}. Spell them alike if it is, or else"
                    " tell them apart by more than capitals, width or a full stop"
                )

        for column in columns:
            faults.parse(column, admit)
        return cls(what, spelling.values())

    def __len__(self) -> int:
        return len(self.texts)

    def __contains__(self, text: str) -> bool:
        return text.casefold() in self._index

    @property
    def names(self) -> list[Name]:
        """The names as results give them."""
        return list(map(as_name, self.texts))

    def place(self, text: str) -> int:
        """Returns a name's number, `ANY` or `ABSENT`."""
        return self._index.get(text.casefold(), ANY if text in "*" else ABSENT)

    def find(self, column: Column) -> Positions:
        """Does the same for each row."""
        return np.array(list(map(self.place, column.texts)), np.intp)[column.codes]

    def unknown(self, text: str) -> str:
        """Returns the message for a name that is not among these."""
        if cause := cell_error(text):
            return f"{self.what} {text!r} {cause}"
        known = list(islice(self._index, MAX_SUGGESTED))
        for near in get_close_matches(text.casefold(), known, n=1):
            return f"unknown {self.what} {text!r}; did you mean {self.texts[self._index[near]]!r}?"
        return f"unknown {self.what} {text!r}; known: {', '.join(self.texts[:20]) or 'none'}"

    def require(self, column: Column, faults: Faults, rows: Mask | bool = True) -> Positions:
        """Returns each row's number, and notes the names in these rows that the shop lacks."""
        found = self.find(column)
        faults.at(column.table, (found == ABSENT) & rows, lambda row: self.unknown(column[row]))
        return found

    def resolve(
        self, text: str, called: Callable[[str], list[int]], everything: Iterable[int] | None = None
    ) -> list[int]:
        """Returns all that `called` gives for a cell with one of these names, or a list of them.

        `*` and `all` stand for `everything`, where that is given. Raises a `ValueError`.
        """
        if everything is not None and text.lower() in ("*", "all", "any") and not called(text):
            return list(everything)
        names = [text] if called(text) else listed(text)
        names = [part for name in names for part in ([name] if called(name) else _AND.split(name))]
        if stray := next((name for name in names if not called(name)), None):
            which = "" if stray == text else f"has {stray!r}, which "
            hint = self.unknown(stray).rpartition("; ")[2]
            raise ValueError(f"{which}is no known {self.what}; {hint}")
        return sorted({each for name in names for each in called(name)})

    def strays(self, columns: Iterable[Column], faults: Faults, hint: str = "") -> list[str]:
        """Returns the names in these columns that the shop lacks.

        A standing table may list more than today's jobs need. But a stray is a fault if it could
        be a slip: if it resembles a known name, or a known name has no row.
        """
        given = {text: column for column in columns for text in column.texts if text not in "*"}
        strays = [text for text in given if text not in self]
        complete = self._index.keys() <= set(map(str.casefold, given))
        known = self.texts[:MAX_SUGGESTED]
        for text in strays[:100]:
            digits = re.findall(r"\d+", text)
            alike = [name.lower() for name in known if re.findall(r"\d+", name) == digits]
            if not complete or get_close_matches(text.lower(), alike, n=1, cutoff=0.75):
                faults.add(given[text].error(self.unknown(text) + hint, text))
        return strays


def _likeness(text: str) -> str:
    """Equal for spellings so close that a slip could split one job in two."""
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".")


def _natural(text: str) -> tuple[str, str]:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), text.casefold()), text
