"""Dates, times of day and days of the week, as people and spreadsheets write them.

Each function raises a `ValueError` whose message continues a sentence that begins with the text.
"""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

from heurion.io.cells import cell_error

DAY = 24 * 60
WEEK = 7 * DAY
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)

SERIAL = re.compile(r"[45]\d{4}([.,]\d+)?")
"""A date that has lost its format in a spreadsheet: a count of days, such as 46468."""

_SERIAL_ORIGIN = datetime(1899, 12, 30)
_TIME = r"(\d{1,2})(?::(\d\d)(?::(\d\d)(?:[.,]\d+)?)?|(?= ?[ap]\.?m))(?: ?([ap])\.?m\.?)?"
_TIME_AT_END = re.compile(rf"(?:t|,? (?:at )?){_TIME} ?(z|utc|gmt|[+-]\d\d:?\d\d)?$")
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}(:00)?")
_COMPACT = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)(?:\.0)?")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)\b")
_GROUPS_OF_DAYS = {
    "daily|every ?day|all": "mon-sun",
    "weekdays?": "mon-fri",
    "weekends?": "sat-sun",
}


def is_date(text: str) -> bool:
    """Tells whether a text is a date in some spelling, however ambiguous."""
    for day_first in (True, False):
        try:
            return len(text) > 5 and bool(read_date(text, day_first))
        except ValueError:
            continue
    return False


def is_day_first(texts: Iterable[str]) -> bool | None:
    """Tells whether dates such as 03/04/2027 begin with the day, if others among them show it."""
    dates = filter(None, map(_YEAR_LAST.match, texts))
    shown = {int(date[1]) > 12 for date in dates if (int(date[1]) > 12) != (int(date[3]) > 12)}
    return shown.pop() if len(shown) == 1 else None


def read_date(
    text: str, day_first: bool | None, near: datetime | None = None
) -> tuple[datetime, bool]:
    """Returns a date with its time to the minute, and whether the text gives a time of day.

    A year of two digits, or a count of days, is taken only if it is close to `near`.
    """
    if _ISO.fullmatch(text):  # as in our own plans, which can be long
        with suppress(ValueError):
            return datetime.fromisoformat(text), True
    plain = unicodedata.normalize("NFKC", text[:80]).lower()
    if near and SERIAL.fullmatch(plain):
        minutes = round(float(plain.replace(",", ".")) * DAY)
        moment = _SERIAL_ORIGIN + timedelta(minutes=minutes)
        if abs(moment.year - near.year) <= 1:
            return moment, bool(minutes % DAY)
    minutes = 0
    if time := _TIME_AT_END.search(plain):
        if time[5] in ("z", "utc", "gmt"):
            raise ValueError("is in UTC; give the shop's local time, with no zone")
        plain, minutes = plain[: time.start()], _minutes(time)
    year, month, day = _split(plain.strip(), day_first, text)
    if year < 100:
        year += 2000
        if near and abs(year - near.year) > 1:
            raise ValueError("could be read in several ways; write the year with four digits")
    try:
        return datetime(year, month, day) + timedelta(minutes=minutes), bool(time)
    except (ValueError, OverflowError):
        raise ValueError("is not a day of the calendar") from None


def _split(plain: str, day_first: bool | None, text: str) -> tuple[int, int, int]:
    """Returns the year, the month and the day."""
    if compact := _COMPACT.fullmatch(plain):
        return int(compact[1]), int(compact[2]), int(compact[3])
    numbers = re.findall(r"\d{1,8}", plain)
    names = re.findall(r"[a-z]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b|\bof\b", "", plain))
    names = [name for name in names if _place(name, WEEKDAYS) is None]
    month = _place(names[0], MONTHS) if len(names) == 1 and len(names[0]) > 2 else None
    if month is not None and len(numbers) == 2:
        year, day = map(int, numbers if len(numbers[0]) == 4 else numbers[::-1])
        return year, month + 1, day
    if not names and len(numbers) == 3 and ":" not in plain:
        first, second, third = map(int, numbers)
        if len(numbers[0]) == 4:
            return first, second, third
        if date := _YEAR_LAST.search(plain):
            if max(first, second) > 12 or first == second:
                day_first = first > 12
            elif day_first is None and date[2] != ".":  # with dots, the day comes first everywhere
                raise ValueError(
                    "could begin with the day or with the month; say which with"
                    " --set problem.dates=day-first or month-first"
                )
            return (third, first, second) if day_first is False else (third, second, first)
    raise ValueError(cell_error(text) or "is not a date such as 2027-03-22 or 2027-03-22 14:00")


def read_time_of_day(text: str) -> int:
    """Returns the minutes since midnight of 06:00, 6 am, 0600, 6 or 24:00."""
    # A workbook stores 24:00 as the first day of its calendar.
    plain = re.sub(r"^(1899-12-3[01]|1900-01-01)( |$)", "", text.lower()) or "0"
    if digits := re.fullmatch(r"(\d{1,2}?)h? ?(\d\d)?", plain):
        plain = f"{digits[1]}:{digits[2] or '00'}"
    if time := re.fullmatch(_TIME, plain):
        return _minutes(time)
    raise ValueError(cell_error(text) or "is not a time of day such as 06:00")


def _minutes(time: re.Match[str]) -> int:
    hour, minute, second = (int(part or 0) for part in time.groups()[:3])
    if max(minute, second) > 59 or hour * 60 + minute > (13 * 60 - 1 if time[4] else DAY):
        raise ValueError("has a time that no clock shows")
    if time[4]:
        hour = hour % 12 + (12 if time[4] == "p" else 0)
    return hour * 60 + minute + (second >= 30)


def read_weekdays(text: str) -> list[int]:
    """Returns the days of Mon-Fri, `Mon, Wed`, Sun-Thu or daily, with 0 for Monday."""
    plain = re.sub(r" ?([-\u2010-\u2015]|\b(to|through|thru)\b) ?", "-", text.lower())
    for names, span in _GROUPS_OF_DAYS.items():
        plain = re.sub(rf"\b({names})\b", span, plain)
    days = []
    for span in re.findall(r"[^\s,;/&+]+", re.sub(r"\.|\band\b", "", plain)) or [""]:
        first, *_, last = ends = [_place(name, WEEKDAYS) for name in span.split("-") * 2]
        if first is None or last is None or len(ends) > 4:
            raise ValueError("is not a list of days such as Mon-Fri or Mon, Wed")
        days += [(first + step) % 7 for step in range((last - first) % 7 + 1)]
    return days


def _place(name: str, names: tuple[str, ...]) -> int | None:
    """Returns the place of the only name that begins so."""
    found = [place for place, full in enumerate(names) if name and full.startswith(name)]
    return found[0] if len(found) == 1 else None
