"""Costs, values and probabilities as floats, with NaN for a missing one."""

import contextlib
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from heurion.errors import InputError
from heurion.io.numbers import Numbers
from heurion.problems.kddsp.graph import Weights

CURRENCIES = "$€£¥₹"


def from_texts(
    texts: Sequence[str], delimiter: str | None, what: str, error: Callable[[str, str], InputError]
) -> Weights:
    """Reads cells such as `0,25`, `25%` and `$1,200.50`. `error` takes a cause and the cell."""
    if delimiter in (",", " ", None) or what == "probability":  # then 1.200 is no thousand
        with contextlib.suppress(ValueError):
            return np.array([float(text or "nan") for text in texts])
    signs = {sign for text in texts for sign in (text[:1], text[-1:])} & set(CURRENCIES)
    bare = [text.strip(CURRENCIES + " ").removesuffix("%").strip() for text in texts]
    numbers, amounts = Numbers([*bare, *(["0,5"] if what == "probability" else [])], delimiter), []
    for text, digits in zip(texts, bare, strict=True):
        try:
            number = numbers.read(digits)
            if len(signs) > 1 and min(signs) in text:
                raise ValueError("is in another currency than other cells")
        except ValueError as fault:
            raise error(f"{what} {text[:40]!r} {fault}", text) from None
        amounts.append(math.nan if number is None else float(number / (100 if "%" in text else 1)))
    return np.array(amounts)


def from_objects(cells: Sequence[Any], what: str) -> Weights:
    """Reads Python's numbers, or else text as a file would have it."""
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if (amounts := np.array(cells, float)).ndim == 1:
            return amounts
    texts = ["" if str(cell) in ("None", "<NA>") else str(cell) for cell in cells]
    return from_texts(texts, None, what, lambda cause, _: InputError(cause))
