"""The text of one cell: how values become text, and which texts stand for no value."""

import re
import unicodedata
from datetime import timedelta
from typing import Any

UNCOMPUTED = "#UNCOMPUTED!"
"""Stands for a formula that has no saved value, so that it passes for no name and no empty cell."""
MISSING = frozenset({"", "-", "?", "n/a", "n.a.", "na", "nan", "null", "none", "\\n"})
"""What people and programs write, in lower case, where a number or a date is missing."""

_FORMULA_ERROR = re.compile(
    r"#([¡¿]?[^\Wa-z][^\sa-z]{2,20}[!?]|[^\W\da-z]/[^\W\da-z]|NV|YOK|HIÁNYZIK|NENÍ_K_DISPOZICI|#{3,})"
    r"|(Err|Fehler):[57][0-9]{2}"
)
_CUT_SHORT = re.compile(r"[0-9]([.,][0-9]+)?[eE]\+[0-9]{2}")
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u200b\ud800-\udfff\ufeff\ufffe\uffff]+")


def cell_text(value: Any) -> str:
    """Returns a value as a spreadsheet shows it, with dates as in ISO 8601.

    A float gets 15 digits, so that 0.1 + 0.2 is 0.3.
    """
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return "" if value is None else str(value).strip()


def tidy(text: str) -> str:
    """Returns one spelling for names that look the same: single spaces and composed accents."""
    if text.isascii() and text.isprintable() and "  " not in text:
        return text.strip()
    return unicodedata.normalize("NFC", _BLANKS.sub(" ", text)).strip()


def cell_error(text: str) -> str | None:
    """Says what is wrong with a cell whose content a spreadsheet has lost, or returns None."""
    if text == UNCOMPUTED:
        return "is a formula with no value yet; recalculate the file in a spreadsheet and save it"
    if _FORMULA_ERROR.fullmatch(text):
        return "is the error of a formula"
    if _CUT_SHORT.fullmatch(text):
        return "is a long number that a spreadsheet has cut short; format its column as text"
    return None
