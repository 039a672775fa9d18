"""Each of the three problems looks at a file before one reads it; the work is done once."""

from collections.abc import Callable
from copy import copy
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from heurion.errors import InputError
from heurion.io.files import Source

Outcome = TypeVar("Outcome")


def remembered(examine: Callable[[Source], Outcome]) -> Callable[[Source], Outcome]:
    """Keeps the outcome for as long as the source lives, so it must not refer to the source."""
    outcomes: WeakKeyDictionary[Source, Outcome | InputError] = WeakKeyDictionary()

    @wraps(examine)
    def recall(source: Source) -> Outcome:
        if source not in outcomes:
            try:
                outcomes[source] = examine(source)
            except InputError as error:
                outcomes[source] = copy(error)  # with no traceback, which would hold the source
        if isinstance(outcome := outcomes[source], InputError):
            raise copy(outcome)
        return outcome

    return recall
