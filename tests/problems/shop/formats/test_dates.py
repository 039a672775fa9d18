from datetime import datetime

import pytest

from heurion.problems.shop.formats.cells.dates import (
    is_day_first,
    read_date,
    read_time_of_day,
    read_weekdays,
)

NOW = datetime(2027, 3, 22)


@pytest.mark.parametrize(
    "text",
    [
        *("2027-03-24", "2027/3/24", "20270324", "24.03.2027", "24/03/27", "3/24/2027"),
        *(
            "24-Mar-27",
            "24 March 2027",
            "March 24th, 2027",
            "Wed, 24 Mar 2027",
            "2027年3月24日",
            "46470",
        ),
    ],
)
def test_a_date_in_any_usual_spelling(text):
    assert read_date(text, None, NOW) == (datetime(2027, 3, 24), False)


@pytest.mark.parametrize(
    "time", [" 14:00", "T14:00:00", " 2:00 PM", ", 2 p.m.", "T14:00+01:00", " 13:59:59.9"]
)
def test_a_date_with_its_time(time):
    assert read_date(f"2027-03-24{time}", None) == (datetime(2027, 3, 24, 14), True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("03/04/2027", "problem.dates=day-first"),
        ("27-03-22", "four digits"),
        ("2027-02-30", "not a day"),
        ("2027-03-24T06:00Z", "UTC"),
        ("2027-03-24 25:00", "no clock"),
        ("24 March", "not a date"),
        ("40000", "not a date"),
    ],
)
def test_a_doubtful_date_is_asked_about(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_date(text, None, NOW)


def test_other_dates_show_whether_the_day_comes_first():
    assert read_date("03/04/2027", is_day_first(["24/03/2027"]))[0].month == 4
    assert read_date("03/04/2027", is_day_first(["03/24/2027"]))[0].month == 3
    assert is_day_first(["24/03/2027", "03/24/2027"]) is None


def test_times_of_day():
    for text in ("06:00", "6:00:00", "6", "06", "600", "0600", "6 am", "6:00 AM", "6h00"):
        assert read_time_of_day(text) == 360
    assert [read_time_of_day(text) % 1440 for text in ("24:00", "12 am", "1900-01-01")] == [0] * 3
    for text in ("6.30", "0.25", "noon"):
        with pytest.raises(ValueError, match="not a time"):
            read_time_of_day(text)


def test_days_of_the_week():
    for text in ("Mon-Fri", "Monday to Friday", "weekdays", "Mo, Tu, We, Th & Fr"):
        assert read_weekdays(text) == [0, 1, 2, 3, 4]
    assert read_weekdays("Sat-Mon") == [5, 6, 0]
    with pytest.raises(ValueError, match="not a list of days"):
        read_weekdays("T-S")
