"""Times as people write them, turned into whole ticks with no rounding."""

import re
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from heurion.io.tables import mishap
from heurion.problems.shop.arrays import MAX_HORIZON, Times
from heurion.problems.shop.formats.columns import unit
from heurion.problems.shop.formats.tables import Column

BLANK = -1
MAX_DECIMALS = 12

PLAIN = re.compile(
    r"[-+]?(?:[0-9]{1,40}(?P<mark>[.,])?|(?P<lead>[.,])(?=[0-9]))[0-9]{0,40}(?:[eE][-+]?[0-9]{1,2})?"
)
GROUPED = re.compile(
    r"[-+]?[1-9][0-9]{0,2}(?P<group>[., '\u2019])[0-9]{3}(?:(?P=group)[0-9]{3}){0,9}"
    r"(?:(?!(?P=group))(?P<mark>[.,])[0-9]{0,40})?"
)
FULL_WIDTH = {ord(sign) + 0xFEE0: sign for sign in "0123456789.,"}
OTHER_MARK = {".": ",", ",": "."}


def in_ticks(columns: Sequence[Column]) -> tuple[dict[Column, Times], int]:
    """Each column's times, `BLANK` where there is none, and the decimals that a tick stands for."""
    with_unit = {unit(column.title): column for column in columns if unit(column.title)}
    if len(with_unit) > 1:
        one, other, *_ = with_unit.values()
        raise other.table.error(
            f"{one.title!r} and {other.title!r} are in different units; give all times in one"
        )
    values = {column: decimals_of(column, columns) for column in columns}
    exponents = (
        int(value.normalize().as_tuple().exponent)
        for column in columns
        for value in values[column]
        if value is not None
    )
    decimals = max(0, -min(exponents, default=0))
    ticks = {}
    for column in columns:
        scaled = [BLANK if v is None else int(v.scaleb(decimals)) for v in values[column]]
        if max(scaled, default=0) > MAX_HORIZON:
            text = column.texts[scaled.index(max(scaled))]
            cause = f" next to times with {decimals} decimals; round those" if decimals else ""
            raise column.error(f"{column.title} {text} is too large{cause}", text)
        ticks[column] = np.array(scaled, np.int64)[column.codes]
    return ticks, decimals


def settle(values: Times, places: NDArray[np.intp], given: Times) -> NDArray[np.bool_]:
    """Fills each blank place with the first value given for it, and marks those that differ."""
    fresh = np.flatnonzero(values[places] == BLANK)
    filled, firsts = np.unique(places[fresh], return_index=True)
    values[filled] = given[fresh[firsts]]
    return np.not_equal(values[places], given)


def decimals_of(column: Column, beside: Sequence[Column]) -> list[Decimal | None]:
    """The value of each distinct text. The columns beside it may settle what 1,234 means."""
    marks: set[str] | None = None
    values: list[Decimal | None] = []
    for text in column.texts:
        if len(text) < 20 and text.isdecimal():
            values.append(Decimal(text))
            continue
        digits = text.translate(FULL_WIDTH)
        plain, grouped = PLAIN.fullmatch(digits), GROUPED.fullmatch(digits)
        if plain and grouped:
            if marks is None:
                marks = _decimal_marks(column, beside)
            if _separates_thousands(column, text, grouped["group"], marks):
                plain = None
        if plain or grouped:
            if grouped and not plain:
                digits = digits.replace(grouped["group"], "")
            value = Decimal(digits.replace(",", "."))
            if value < 0:
                raise column.error(f"{column.title} {text} is negative", text)
            if value.scaleb(MAX_DECIMALS).as_integer_ratio()[1] > 1:
                raise column.error(f"{column.title} {text} has too many decimals; round it", text)
            values.append(value)
        elif text:
            raise column.error(f"{column.title} {text[:40]!r} {_fault(text)}", text)
        else:
            values.append(None)
    return values


def _decimal_marks(column: Column, beside: Sequence[Column]) -> set[str]:
    """The marks that are beyond doubt used for decimals on this column's sheet."""
    marks = set()
    for other in beside:
        for text in other.texts if other.table.sheet is column.table.sheet else ():
            plain, grouped = PLAIN.fullmatch(text), GROUPED.fullmatch(text)
            if plain and not grouped:
                marks.add(plain["mark"] or plain["lead"])
            elif grouped and not plain:
                marks.add(grouped["mark"] or OTHER_MARK.get(grouped["group"]))
    return marks & OTHER_MARK.keys()


def _separates_thousands(column: Column, text: str, mark: str, decimal_marks: set[str]) -> bool:
    if mark == "." and column.table.sheet.delimiter in (",", None):
        decimal_marks = decimal_marks | {"."}  # where decimal commas are used, so are semicolons
    if len(decimal_marks) != 1:
        raise column.error(
            f"{column.title} {text} could have decimals or thousands;"
            f" write {text}0 or {text.replace(mark, '')}",
            text,
        )
    return mark not in decimal_marks


def _fault(text: str) -> str:
    if re.search(r"\d\s*[-:/a-zA-Z]|\.\d+\.", text):
        return (
            "is not a number; give all times in one unit, counted from the start of the plan,"
            " such as 90 or 1.5"
        )
    return mishap(text) or "is not a number"
