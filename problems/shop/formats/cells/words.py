"""The words that planners use in columns of choices: statuses, priorities, and yes or no."""

from collections.abc import Callable, Iterable, Mapping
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


def _by_word(meanings: Iterable[T], *synonyms: str) -> dict[str, T]:
    """Returns each word's meaning, given for each meaning its words with commas between them."""
    pairs = zip(meanings, synonyms, strict=True)
    return {key(word): meaning for meaning, words in pairs for word in words.split(",")}


STATUSES = _by_word(
    (Status.OPEN, Status.PINNED, Status.RUNNING, Status.DONE, Status.CANCELLED),
    "open, planned, released, new, pending, waiting, queued, not started, to do, scheduled, ready,"
    " firm, created",
    "pinned, fixed, locked, frozen",
    "running, started, in progress, in process, wip, active, ongoing",
    "done, complete, completed, finished, closed, shipped, delivered",
    "cancelled, canceled, deleted",
)
YES_OR_NO = _by_word((True, False), "yes, y, x, true, 1, pinned, pin", "no, n, false, 0")
ATTENDANCE = _by_word(
    (Attendance.ALL, Attendance.SETUP, Attendance.NONE),
    "all, yes, y, x, true, 1, always, full",
    "setup, setup only",
    "none, no, n, false, 0, never",
)
IS_OPEN = _by_word(
    (True, False),
    "open, up, available, extra, overtime",
    "closed, down, unavailable, off, stopped, absent, holiday, maintenance",
)
PRIORITIES = _by_word(
    range(1, 6),
    "rush, urgent, critical, highest, a",
    "high, b",
    "medium, normal, standard, c",
    "low, d",
    "lowest, e",
)


def one_of(meanings: Mapping[str, T], usual: str) -> Callable[[str], T | None]:
    """Returns a parser for cells with these words. Its error names the `usual` ones."""

    def parse(text: str) -> T | None:
        if key(text) in meanings or text.lower() in MISSING:
            return meanings.get(key(text))
        raise ValueError(f"is not understood; write {usual}")

    return parse
