"""The order of the operations on each machine, and the setups that follow from it."""

from itertools import combinations, pairwise, permutations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from heurion.plugins.cpsat.limits import needs_sequence
from heurion.plugins.cpsat.ways import Expression, windows_until
from heurion.problems.shop.arrays import NONE, Times

if TYPE_CHECKING:
    from heurion.plugins.cpsat.constraints import ShopModel

MAX_TIED, MAX_PAIRED = 20, 60
"""The most operations on a machine for which each pair gets a literal, without and with setups."""


class Succession(NamedTuple):
    """That one operation directly follows another on a machine."""

    machine: int
    earlier: int
    """`NONE` if the later one is the machine's first."""
    later: int
    holds: Expression


class Sequences:
    """Adds each machine's order to a model, by pairs where that is exact, and else as a tour.

    Pairs make proofs far shorter, but only a tour says which operation directly follows which.
    """

    def __init__(self, stated: "ShopModel") -> None:
        self.shop, self.model, self.horizon = stated.shop, stated.model, stated.horizon
        self.start, self.end, self.on_machine = stated.start, stated.end, stated.on_machine
        self._check_time = stated.check_time
        self.successions: list[Succession] = []
        """Only for the machines that have a tour."""
        self._open_times: dict[tuple[int, bool, int], Expression] = {}
        shop, is_sequenced = self.shop, needs_sequence(self.shop)
        counts_neighbors = shop.objective.uses("setup_time") or shop.objective.uses("changes")
        for machine, present in self.on_machine.items():
            self._check_time()
            if not is_sequenced[machine]:
                tied = [op for op, each in present.items() if each is True]
                self._add_pairs(machine, tied if len(tied) <= MAX_TIED else [])
            elif (
                counts_neighbors
                or shop.setup_calendar[machine]
                or len(present) > MAX_PAIRED
                or not shop.shortest[list(present)].all()
            ):
                self._add_tour(machine)
            else:
                self._add_pairs(machine, list(present))
        self._rank_instant_operations()

    def _add_pairs(self, machine: int, operations: list[int]) -> None:
        """Adds a literal for the order of each two operations, and the setups that it implies.

        Without setups they are implied, but clauses learnt over them halve the time of a proof.
        """
        model, shop, present = self.model, self.shop, self.on_machine[machine]
        nodes = [*operations, NONE]
        ends = [*(self.end[op] for op in operations), int(shop.opening.machine_time[machine])]
        families = np.append(shop.family[operations], shop.opening.machine_family[machine])
        setup = shop.setup[machine][np.ix_(families, families[:-1])]
        duration = shop.shortest[operations]
        least = least_gaps(setup, duration)

        before = {(len(operations), j): present[op] for j, op in enumerate(operations)}
        for i, j in combinations(range(len(operations)), 2):
            both = [present[nodes[i]], present[nodes[j]]]
            before[i, j] = model.new_bool_var("")
            if all(each is True for each in both):
                before[j, i] = ~before[i, j]
                continue
            before[j, i] = model.new_bool_var("")
            model.add_bool_or(before[i, j], before[j, i]).only_enforce_if(both)
            model.add_at_most_one(before[i, j], before[j, i])
            model.add_bool_and(both).only_enforce_if(before[i, j])
            model.add_bool_and(both).only_enforce_if(before[j, i])
        for (i, j), holds in before.items():
            start = self.start[nodes[j]]
            model.add(ends[i] + int(least[i, j]) <= start).only_enforce_if(holds)
            if least[i, j] < setup[i, j]:
                # The whole setup is due, unless an operation that shortens the way lies between.
                reasons = [model.new_bool_var("")]
                model.add(ends[i] + int(setup[i, j]) <= start).only_enforce_if(reasons[0])
                for k in np.flatnonzero(setup[i] + duration + least[:-1, j] < setup[i, j]).tolist():
                    if k not in (i, j):
                        reasons.append(model.new_bool_var(""))
                        model.add_bool_and(before[i, k], before[k, j]).only_enforce_if(reasons[-1])
                model.add_bool_or(reasons).only_enforce_if(holds)

    def _rank_instant_operations(self) -> None:
        """Keeps operations that take no time from waiting for each other in a circle."""
        model, arcs = self.model, self.shop.precedence
        instant = np.flatnonzero(self.shop.shortest == 0).tolist() if self.successions else []
        rank = {op: model.new_int_var(0, len(instant), "") for op in instant}
        fixed = [(NONE, *arc, True) for arc in zip(arcs.earlier, arcs.later, strict=True)]
        for _, earlier, later, holds in (*fixed, *self.successions):
            if earlier in rank and later in rank:
                model.add(rank[earlier] < rank[later]).only_enforce_if(holds)

    def _add_tour(self, machine: int) -> None:
        """Chains the machine's operations into one tour, with the setup between each two."""
        model, shop, present = self.model, self.shop, self.on_machine[machine]
        node = {NONE: 0} | {op: index for index, op in enumerate(present, 1)}
        tour = [(node[op], node[op], ~each) for op, each in present.items() if each is not True]
        if len(tour) == len(present):
            unused = model.new_bool_var("")
            tour.append((0, 0, unused))
            model.add_bool_and([~each for each in present.values()]).only_enforce_if(unused)
        for earlier, later in permutations(node, 2):
            self._check_time()
            holds = model.new_bool_var("")
            tour.append((node[earlier], node[later], holds))
            if later == NONE:
                continue
            self.successions.append(Succession(machine, earlier, later, holds))
            is_first = earlier == NONE
            before = shop.opening.machine_family[machine] if is_first else shop.family[earlier]
            setup = int(shop.setup[machine, before, shop.family[later]])
            # Setups count the machine's open time, and mere order counts all time.
            calendar = int(shop.setup_calendar[machine]) if setup else 0
            free = self._open_time(machine, earlier, True, calendar)
            model.add(
                free + setup <= self._open_time(machine, later, False, calendar)
            ).only_enforce_if(holds)
        model.add_circuit(tour)

    def _open_time(self, machine: int, op: int, at_end: bool, calendar: int) -> Expression:
        """Returns how long a calendar has been open by an operation's start or end.

        For `NONE`, the moment is the one from which the machine is available.
        """
        if op == NONE:
            moment = int(self.shop.opening.machine_time[machine])
            if not calendar:
                return moment
            return int(np.diff(windows_until(self.shop, frozenset([calendar]), moment - 1)).sum())
        moment = self.end[op] if at_end else self.start[op]
        if not calendar:
            return moment
        if (op, at_end, calendar) not in self._open_times:
            self._open_times[op, at_end, calendar] = self._count_open_time(moment, calendar)
        return self._open_times[op, at_end, calendar]

    def _count_open_time(self, moment: Expression, calendar: int) -> Expression:
        model, windows = self.model, windows_until(self.shop, frozenset([calendar]), self.horizon)
        counted = model.new_int_var(0, self.horizon + 1, "")
        edges, total, stretches = [0, *windows.ravel().tolist(), self.horizon + 1], 0, []
        for index, (begin, stop) in enumerate(pairwise(edges)):
            is_open = index % 2
            if begin < stop:
                stretches.append(within := model.new_bool_var(""))
                model.add_linear_constraint(moment, begin, stop - 1).only_enforce_if(within)
                model.add(counted == total + is_open * (moment - begin)).only_enforce_if(within)
                total += is_open * (stop - begin)
        model.add_exactly_one(stretches)
        return counted


def least_gaps(setup: Times, duration: Times) -> Times:
    """Returns the least time from one node's end to another's start, by way of any others.

    `setup` has a column for each of `duration`, and may have further rows.
    """
    for via, length in enumerate(duration):
        setup = np.minimum(setup, setup[:, via, None] + length + setup[via])
    return setup
