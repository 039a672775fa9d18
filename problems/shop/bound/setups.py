"""The setups that cannot be avoided, because each family must be set up for at least once."""

import numpy as np

from heurion.problems.shop.arrays import NEVER, NONE, Indices, Times, times
from heurion.problems.shop.bound.groups import Group
from heurion.problems.shop.model import Shop


class ForcedSetups:
    """Knows the cheapest way into each family on each machine."""

    def __init__(self, shop: Shop, mounted: Indices) -> None:
        """`mounted` is the family that each machine is set up for at first."""
        self._family = shop.family
        families = shop.setup.shape[1]
        runs = np.zeros((shop.machines, families), bool)
        on_machine = shop.machine != NONE
        runs[shop.machine[on_machine], shop.family[shop.owner[on_machine]]] = True
        is_change = runs[:, :, None] & ~np.eye(families, dtype=bool)
        from_other = shop.setup.min(axis=1, where=is_change, initial=NEVER)
        self._between = np.where(runs, from_other, NEVER)
        self._at_first = np.where(runs, shop.setup[np.arange(shop.machines), mounted], NEVER)

    def between(self, group: Group) -> Times:
        """Returns the least setups after the members' first operations, for 1, 2, ... in use.

        Each member in use brings one family that needs no such setup.
        """
        cheapest = self._cheapest(self._between, group)
        cheapest[cheapest == NEVER] = 0  # its machines run nothing else
        left = np.append(np.cumsum(np.sort(cheapest))[::-1], 0)
        return times(left.take(np.arange(1, len(group.members) + 1), mode="clip"))

    def total(self, group: Group) -> int:
        """Returns the least sum of setups on the group's machines, the first ones included."""
        first, between = (self._cheapest(each, group) for each in (self._at_first, self._between))
        must_be_first = between == NEVER
        saving = np.sort((between - first)[~must_be_first].clip(min=0))[::-1]
        spare = max(len(group.members) - int(must_be_first.sum()), 0)
        return int(np.where(must_be_first, first, between).sum() - saving[:spare].sum())

    def _cheapest(self, setups: Times, group: Group) -> Times:
        needed = np.unique(self._family[group.operations])
        return times(setups[np.ix_(group.members, needed)].min(axis=0))
