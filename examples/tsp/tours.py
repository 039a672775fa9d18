"""Building a travelling salesman's tour: a slot, a solver in Numba, and an evolution of its rule.

python tours.py OUT [KEY=VALUE]...     # such as llm.name=openai llm.model=gpt-4o
"""

import sys
from pathlib import Path

import numba
import numpy as np

import heurion
from heurion.pipeline import Settings

SLOT = heurion.Slot(
    "city_score",
    "Chooses the city that the tour goes to next. The city with the LOWEST score is taken.",
    {
        "distance": "the city's distance from where the tour is now",
        "distance_home": "its distance from home, where the tour began and must end",
        "x": "its first coordinate",
        "y": "its second coordinate",
        "now_x": "the first coordinate of where the tour is now",
        "now_y": "the second coordinate of that place",
        "home_x": "the first coordinate of home",
        "home_y": "the second coordinate of home",
    },
    (heurion.Output("score", "lowest first"),),
    Path(__file__).parent / "rules",
    default="nearest",
    candidates="the cities that are not yet visited, in no meaningful order.",
    pairs=True,
)
DESCRIPTION = (
    "The travelling salesman problem. A tour is built one city at a time, and never changed"
    " afterwards. Make it as short as possible. There are 50 cities, placed uniformly at random in"
    " the unit square."
)


def instance(seed, count=50):
    """Draws the cities' coordinates. The first city is home."""
    return np.random.default_rng(seed).random((2, count))


@numba.njit
def build(rule, x, y):
    """Returns the cities in the order of the tour."""
    tour = np.arange(len(x))
    for step in range(1, len(x)):
        now, left = tour[step - 1], tour[step:]
        u, v = x[left], y[left]
        distance, home = np.hypot(u - x[now], v - y[now]), np.hypot(u - x[0], v - y[0])
        best = np.argmin(rule.apply(distance, home, u, v, x[now], y[now], x[0], y[0]))
        left[0], left[best] = left[best], left[0]
    return tour


def tour_length(rule, seed, count=50):
    """Scores a rule on one instance."""
    cities = instance(seed, count)
    path = cities[:, build(rule.native(), *cities)]
    return float(np.hypot(*(path - np.roll(path, 1, axis=1))).sum())


def evolve(out, settings):
    """Evolves a rule from the nearest neighbour."""
    defaults = {
        "llm.name": "manual",
        "evolver.population": 6,
        "evolve.evaluations": 30,
        "evolve.charge": 0,
    }
    return heurion.evolve_rule(
        SLOT,
        tour_length,
        out,
        train=128,
        validation=128,
        test=128,
        description=DESCRIPTION,
        settings=defaults | settings,
        jobs=1,
    )


if __name__ == "__main__":
    print(evolve(sys.argv[1], Settings.parse(sys.argv[2:])).test)
