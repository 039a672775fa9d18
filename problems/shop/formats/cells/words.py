"""The words that planners use in columns of choices: statuses, priorities, and yes or no."""

from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import TypeVar

from heurion.io.cells import MISSING
from heurion.io.headers import key
from heurion.problems.shop.replanning.facts import Status

T = TypeVar("T")


class Attendance(IntEnum):
    """For how much of a step a machine needs an operator."""

    NONE = 0
    SETUP = 1
    ALL = 2


def _by_word(words: Mapping[T, str]) -> dict[str, T]:
    return {key(word): value for value, several in words.items() for word in several.split(",")}


STATUSES = _by_word(
    {
        Status.OPEN: "open, planned, released, new, pending, waiting, queued, not started, to do,"
        " scheduled, ready, firm, created",
        Status.PINNED: "pinned, fixed, locked, frozen",
        Status.RUNNING: "running, started, in progress, in process, wip, active, ongoing",
        Status.DONE: "done, complete, completed, finished, closed, shipped, delivered",
        Status.CANCELLED: "cancelled, canceled, deleted",
    }
)
YES_OR_NO = _by_word({True: "yes, y, x, true, 1, pinned, pin", False: "no, n, false, 0"})
ATTENDANCE = _by_word(
    {
        Attendance.ALL: "all, yes, y, x, true, 1, always, full",
        Attendance.SETUP: "setup, setup only",
        Attendance.NONE: "none, no, n, false, 0, never",
    }
)
IS_OPEN = _by_word(
    {
        False: "closed, down, unavailable, off, stopped, absent, holiday, maintenance",
        True: "open, up, available, extra, overtime",
    }
)
PRIORITIES = _by_word(
    {
        1: "rush, urgent, critical, highest, a",
        2: "high, b",
        3: "medium, normal, standard, c",
        4: "low, d",
        5: "lowest, e",
    }
)


def one_of(meanings: Mapping[str, T], usual: str) -> Callable[[str], T | None]:
    """Returns a parser for cells with these words. Its error names the `usual` ones."""

    def parse(text: str) -> T | None:
        if key(text) in meanings or text.lower() in MISSING:
            return meanings.get(key(text))
        raise ValueError(f"is not understood; write {usual}")

    return parse
