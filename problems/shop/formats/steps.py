"""The order of each job's operations, as a table gives it."""

import re
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from heurion.problems.shop.formats.tables import Column, ignoring

NUMBER = re.compile(r"-?[0-9]{1,30}(?:[.,][0-9]{1,30})?")


def steps(job: Column, operation: Column, step: Column | None) -> NDArray[np.intp]:
    """Ranks that order each job's rows. Alternatives share one."""
    if step is not None and not _is_numeric(operation):
        return _ranks(step.filled())
    ranks = _ranks(operation)
    if step is not None and _is_numeric(step):  # then the operation's number may be a mere code
        rows = np.lexsort((ranks, job.codes))
        ahead, step_ahead = np.diff(ranks[rows]), np.diff(_ranks(step)[rows])
        differs = (step_ahead < 0) | ((ahead == 0) & (step_ahead > 0))
        if len(wrong := np.flatnonzero(differs & (np.diff(job.codes[rows]) == 0))):
            raise step.table.error(
                f"{operation.title!r} and {step.title!r} order this job differently. Remove the"
                f" first of these columns, or pass over the second: {ignoring(step.title)}",
                rows[wrong[0] + 1],
            )
    return ranks


def _is_numeric(column: Column) -> bool:
    return all(map(NUMBER.fullmatch, column.texts))


def _ranks(column: Column) -> NDArray[np.intp]:
    """By 10 and 20, or by Op10 and Op20, or by "10 cut" and "20 weld"."""
    numbers, prefix = [], None
    for text in column.texts:
        number = NUMBER.fullmatch(text) or re.search(r"[0-9]{1,30}", text)
        if number and prefix is None:
            prefix = text[: number.start()].casefold()
        if not number or text[: number.start()].casefold() != prefix:
            raise column.error(
                f"{column.title} {text!r} does not say where it comes in its job; number the"
                " operations, or add a column 'step' with their numbers",
                text,
            )
        numbers.append(Decimal(number[0].replace(",", ".")))
    rank = {number: rank for rank, number in enumerate(sorted(set(numbers)))}
    return np.array([rank[number] for number in numbers], np.intp)[column.codes]
