"""Times one call of a rule from Python and from Numba, beside its formula compiled by Numba."""

from timeit import repeat

import numba
import numpy as np

from heurion import Output, Slot

INPUTS = dict.fromkeys(["item", "space"], "")
SLOT = Slot("score", "", INPUTS, (Output("score", ""),), candidates="the bins")
RULE = SLOT.compile("def score(item, space): return (space - item) ** 2 / item + 0.5 * space")
CALLS = 5000


@numba.njit
def by_rule(rule, space):
    total = 0.0
    for item in range(1, CALLS + 1):
        total += np.sum(rule.apply(item, space))
    return total


@numba.njit
def by_formula(_, space):
    total = 0.0
    for item in range(1, CALLS + 1):
        total += np.sum((space - item) ** 2 / item + 0.5 * space)
    return total


def from_python(_, space):
    for item in range(1, CALLS + 1):
        RULE(item=item, space=space)


if __name__ == "__main__":
    for space in (3.0, np.arange(10.0), np.arange(100.0), np.arange(1000.0)):
        for way in (from_python, by_rule, by_formula):
            seconds = min(repeat(lambda: way(RULE.native(), space), number=1, repeat=15))  # noqa: B023
            print(f"{np.size(space)} candidates, {way.__name__}: {1e9 * seconds / CALLS:.0f} ns")
