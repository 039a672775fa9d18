"""The jobs, machines or families that a table's cells name."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches

import numpy as np
from numpy.typing import NDArray

from heurion.errors import unknown
from heurion.problems.shop.formats.tables import Column
from heurion.problems.shop.labels import Name

ABSENT, ANY = -1, -2
"""What a cell refers to if it names something that the shop lacks, and if it is empty or `*`."""


def as_name(text: str) -> Name:
    """A number where that loses nothing, as it would in 007."""
    return int(text) if re.fullmatch(r"0|[1-9][0-9]{0,14}", text) else text


class Roster:
    """Names in natural order (M2 before M10), so that the order of rows changes nothing."""

    def __init__(self, what: str, columns: Iterable[Column]) -> None:
        self.what = what
        spelling: dict[str, str] = {}
        for column in columns:
            for text in filter(None, column.intact().texts):
                if (other := spelling.setdefault(_likeness(text), text)) != text:
                    raise column.error(
                        f"are {text!r} and {other!r} the same {what}? Spell them alike if so,"
                        " or else tell them apart by more than capitals, width or a full stop",
                        text,
                    )
        self.texts = sorted(spelling.values(), key=_natural)
        self._index = {text.casefold(): index for index, text in enumerate(self.texts)}

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def names(self) -> list[Name]:
        return list(map(as_name, self.texts))

    def find(self, column: Column) -> NDArray[np.intp]:
        """Each row's index."""
        found = [
            self._index.get(text.casefold(), ANY if text in "*" else ABSENT)
            for text in column.texts
        ]
        return np.array(found, np.intp)[column.codes]

    def strays(self, *columns: Column, hint: str = "") -> list[str]:
        """The names in these columns that the shop lacks.

        A standing table may list more than today's jobs need. But a stray is refused if it could
        be a slip: if it resembles a known name, or a known name has no row.
        """
        given = {text: column for column in columns for text in column.texts if text not in "*"}
        strays = [text for text in given if text.casefold() not in self._index]
        complete = self._index.keys() <= set(map(str.casefold, given))
        for text in strays[:100]:
            digits = re.findall(r"\d+", text)
            alike = [
                name.lower() for name in self.texts[:1000] if re.findall(r"\d+", name) == digits
            ]
            if not complete or get_close_matches(text.lower(), alike, n=1, cutoff=0.75):
                raise given[text].error(unknown(self.what, text, self.texts[:100]) + hint, text)
        return strays


def refuse_lists(machines: Column) -> None:
    """`Saw/Lathe` or `M1, M2` must not become one more machine."""
    known = set(machines.texts)
    for text in machines.texts:
        parts = re.split(r" ?[,;/|+] ?| or ", text)
        [kind, *others] = {re.sub("[0-9]+", "", part) for part in parts}
        if len(parts) > 1 and (known.issuperset(parts) or (kind and not others)):
            cause = f"{text!r} lists several machines; give each a row of its own"
            raise machines.error(cause, text)


def _likeness(text: str) -> str:
    """Equal for spellings so close that a slip could split one job in two."""
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".")


def _natural(text: str) -> tuple[str, str]:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), text.casefold()), text
