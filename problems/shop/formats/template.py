"""The workbook that `heurion template` writes: a small shop, with a sheet that explains it."""

from datetime import date, datetime, time
from typing import Any

from heurion.io.xlsx import Tab, workbook_file

GUIDE = [
    ("Solve", "heurion solve THIS.xlsx --out plan.xlsx --plot plan.html"),
    ("Replan", "Fill in Progress, move Now, and solve with --start plan.xlsx --out new.xlsx"),
    ("All sheets", "Replace the rows with your own. Only Orders and Routings are needed."),
    ("All sheets", "Further columns of text, such as Customer, are carried into the plan."),
    ("Settings", 'Now is when the plan begins. --set problem.now="2027-03-22 06:00" overrides it.'),
    ("Orders", "A due date with no time is the end of that day. Priority 1 is the highest."),
    ("Orders", "No step begins before the release. A parent begins after its children have ended."),
    (
        "Routings",
        "A row is one step of a part. It takes its setup plus the quantity times its run.",
    ),
    ("Routings", "A step with a lead time and no machine is outside work, such as heat treatment."),
    ("Machines", "Any machine of a work centre can do its steps."),
    ("Machines", "An operator is needed for all of a step, for its setup, or for none of it."),
    ("Shifts", "Work pauses while a calendar is closed. A shift may pass midnight."),
    ("Exceptions", "Holidays and breakdowns are closed, and overtime is open."),
    ("Exceptions", "A row is for a machine, a work centre, an operator, or * for all of them."),
    ("Operators", "Who can run which work centres. A size makes the row a crew of so many."),
    ("Progress", "A step is done, running or pinned. Those before a begun one count as done."),
]


def template() -> bytes:
    """Returns the content of the workbook."""

    def day(number: int, hour: int | None = None) -> date:
        return date(2027, 3, number) if hour is None else datetime(2027, 3, number, hour)

    tables: dict[str, list[Any]] = {
        "Read me": ["Topic, What to know", *GUIDE],
        "Settings": ["Setting, Value", ("Now", day(22, 6))],
        "Orders": [
            "Order, Part, Quantity, Due, Priority, Release, Parent, Customer",
            ("WO-1", "Shaft", 40, day(24), 2, None, None, "Baxter Rail"),
            ("WO-2", "Flange", 120, day(23), 1, None, None, "Acme"),
            ("WO-3", "Flange", 60, day(25), 3, day(23), None, "Stock"),
            ("WO-4", "Pump", 10, day(26), 1, None, None, "Nordpump"),
            ("WO-5", "Shaft", 10, None, None, None, "WO-4", "Nordpump"),
        ],
        "Routings": [
            "Part, Operation, Description, Work centre, Setup (h), Run (min/pc), Lead time (days)",
            ("Shaft", 10, "Cut to length", "SAW", 0.25, 1, None),
            ("Shaft", 20, "Turn", "TURN", 1, 6, None),
            ("Shaft", 30, "Harden", None, None, None, 1),
            ("Shaft", 40, "Inspect", "BENCH", 0.25, 0.5, None),
            ("Flange", 10, "Cut to length", "SAW", 0.25, 0.8, None),
            ("Flange", 20, "Turn", "TURN", 0.75, 4, None),
            ("Pump", 10, "Assemble", "BENCH", 0.5, 25, None),
        ],
        "Machines": [
            "Machine, Work centre, Calendar, Operator needed",
            ("Saw 1", "SAW", "Two shifts", "all"),
            ("Lathe 1", "TURN", "Two shifts", "setup"),
            ("Lathe 2", "TURN", "Two shifts", "setup"),
            ("Bench 1", "BENCH", "Early", "all"),
        ],
        "Shifts": [
            "Calendar, Days, From, To",
            ("Early", "Mon-Fri", time(6), time(14)),
            ("Late", "Mon-Fri", time(14), time(22)),
            ("Two shifts", "Mon-Fri", time(6), time(22)),
        ],
        "Exceptions": [
            "Machine, From, To, State, Reason",
            ("Lathe 2", day(23, 6), day(23, 12), "closed", "Spindle service"),
            ("*", day(29), day(29), "closed", "Easter Monday"),
        ],
        "Operators": [
            "Operator, Calendar, Work centres, Size",
            ("Ana", "Early", "SAW, TURN", None),
            ("Ben", "Late", "SAW, TURN", None),
            ("Fitters", "Early", "BENCH", 2),
        ],
        "Progress": [
            "Order, Operation, Status, Machine, Start, End, Quantity done",
            ("WO-1", 10, "done", "Saw 1", day(19, 19), day(19, 20), None),
            ("WO-1", 20, "running", "Lathe 1", day(19, 20), None, 10),
        ],
    }
    return workbook_file(
        Tab(name, header.split(", "), rows) for name, (header, *rows) in tables.items()
    )
