"""Tabu searches that are ready to advance."""

import numpy as np

from heurion.plugins.shop_search.kernel._trajectory import Trajectory
from heurion.plugins.shop_search.slots import TENURE, WEIGHT_UPDATE
from heurion.plugins.shop_search.starts.initial import random_start


def started(shop, seed=0, weights="none", tenure="tuned", **options):
    """A trajectory at a random schedule. Each rule is the name of a built-in one, or its text."""
    rules = {
        slot.name: slot.compile(rule) if "def " in rule else slot.builtin(rule)
        for slot, rule in [(WEIGHT_UPDATE, weights), (TENURE, tenure)]
    }
    rng = np.random.default_rng(seed)
    walker = Trajectory(shop, rules, int(rng.integers(2**63)), **options)
    walker.start(*random_start(shop, rng))
    walker.progress = 0.5
    return walker
