"""Online bin packing: a slot, a solver in Numba, and an evolution of its rule.

python packing.py OUT [KEY=VALUE]...     # such as llm.name=openai llm.model=gpt-4o
"""

import sys
from pathlib import Path

import numba
import numpy as np

import heurion
from heurion.pipeline import Settings

CAPACITY = 100

SLOT = heurion.Slot(
    "bin_score",
    "Chooses the bin for an item that has just arrived. The bin with the HIGHEST score gets it.",
    {
        "item": "the item's size",
        "space": "the room that is left in the bin, before the item goes in",
        "capacity": "the room in an empty bin",
    },
    (heurion.Output("score", "highest first; the earliest bin wins a tie"),),
    Path(__file__).parent / "rules",
    default="best_fit",
    candidates="the bins that the item fits in, in a fixed order. The last two are always empty.",
)
DESCRIPTION = (
    "Online bin packing. Items arrive one by one, and each must be put into a bin at once. Use as"
    " few bins as possible. Bins hold 100. There are 5,000 items, whose sizes are whole numbers"
    " from a Weibull distribution with scale 45 and shape 3."
)


def instance(seed, count=5000):
    """Draws the items' sizes."""
    sizes = 45 * np.random.default_rng(seed).weibull(3, count)
    return np.clip(sizes.round(), 1, CAPACITY).astype(np.int64)


@numba.njit
def pack(rule, items):
    """Returns each item's bin."""
    space = np.full(2 * len(items) + 2, CAPACITY)
    fitting, chosen = np.empty_like(space), np.empty_like(items)
    offered = 2
    for index, item in enumerate(items):
        count = 0
        for candidate in range(offered):
            fitting[count] = candidate
            count += space[candidate] >= item
        scores = rule.apply(item, space[fitting[:count]], CAPACITY)
        best = chosen[index] = fitting[np.argmax(scores)]
        space[best] -= item
        offered = max(offered, best + 3)
    return chosen


def bins_used(rule, seed, count=5000):
    """Scores a rule on one instance."""
    return len(np.unique(pack(rule.native(), instance(seed, count))))


def evolve(out, settings):
    """Evolves a rule from best fit."""
    defaults = {
        "llm.name": "manual",
        "evolver.population": 6,
        "evolve.evaluations": 30,
        "evolve.charge": 0,
    }
    return heurion.evolve_rule(
        SLOT,
        bins_used,
        out,
        train=8,
        validation=16,
        test=16,
        description=DESCRIPTION,
        settings=defaults | settings,
        jobs=1,
    )


if __name__ == "__main__":
    print(evolve(sys.argv[1], Settings.parse(sys.argv[2:])).test)
