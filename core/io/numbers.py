"""Numbers as people write them, with either decimal mark and with thousands separators."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import cached_property

import attrs

from heurion.io.cells import MISSING, cell_error

TIME_UNITS = r"s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|d|days?|weeks?"
"""A pattern for the units of time that a title, a cell or a cell's format may name."""

_PLAIN = re.compile(
    r"[-+]?(?:[0-9]{1,40}(?P<mark>[.,])?|(?P<lead>[.,])(?=[0-9]))[0-9]{0,40}(?:[eE][-+]?[0-9]{1,3})?"
)
_GROUPED = re.compile(
    r"[-+]?[1-9][0-9]{0,2}(?P<group>[., '\u2019])[0-9]{3}(?:(?P=group)[0-9]{3}){0,9}"
    r"(?:(?!(?P=group))(?P<mark>[.,])[0-9]{0,40})?"
)
_ASCII = {ord(sign) + 0xFEE0: sign for sign in "0123456789.,"}  # their full-width forms
_ASCII |= {0x2212: "-", 0xA0: " ", 0x202F: " "}
_OTHER_MARK = {".": ",", ",": "."}


def is_number(text: str) -> bool:
    """Tells whether a text is a number in some usual spelling."""
    digits = text if text.isascii() else text.translate(_ASCII)
    return bool(_PLAIN.fullmatch(digits) or _GROUPED.fullmatch(digits))


@attrs.frozen
class Numbers:
    """Reads the numbers of one sheet, whose other cells settle what `1,200` means."""

    texts: Iterable[str] = ()
    """The cells that may show the decimal mark. They are looked at only in a case of doubt."""
    delimiter: str | None = None
    """The sheet's."""
    given: Mapping[str, Decimal] = attrs.field(factory=dict)
    """By their text, the cells that came as numbers, and so need no reading."""

    def read(self, text: str) -> Decimal | None:
        """Returns the exact value, or None for an empty cell, `n/a` and the like.

        Raises a ValueError whose message continues a sentence that begins with the text.
        """
        if text in self.given:
            return self.given[text]
        if len(text) < 20 and text.isdecimal():
            return Decimal(text)
        digits = text if text.isascii() else text.translate(_ASCII)
        plain, grouped = _PLAIN.fullmatch(digits), _GROUPED.fullmatch(digits)
        if grouped and (not plain or self._separates_thousands(text, grouped["group"])):
            digits = digits.replace(grouped["group"], "")
        if plain or grouped:
            return Decimal(digits.replace(",", "."))
        if text.lower() in MISSING:
            return None
        raise ValueError(cell_error(text) or "is not a number")

    def _separates_thousands(self, text: str, mark: str) -> bool:
        marks = self._decimal_marks
        if mark == "." and self.delimiter in (",", None):
            marks = marks | {"."}  # where decimal commas are used, so are semicolons
        if len(marks) != 1:
            whole = text.replace(mark, "")
            raise ValueError(f"could have decimals or thousands; write {text}0 or {whole}")
        return mark not in marks

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks that are beyond doubt used for decimals."""
        marks = set()
        for text in self.texts:
            plain, grouped = _PLAIN.fullmatch(text), _GROUPED.fullmatch(text)
            if plain and not grouped:
                marks.add(plain["mark"] or plain["lead"])
            elif grouped and not plain:
                marks.add(grouped["mark"] or _OTHER_MARK.get(grouped["group"]))
        return marks & _OTHER_MARK.keys()
