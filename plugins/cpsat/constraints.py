"""A shop's variables and constraints in CP-SAT."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from ortools.sat.python.cp_model import CpModel, Domain

from heurion.plugins.cpsat.sequences import Sequences
from heurion.plugins.cpsat.ways import Expression, Way, list_ways
from heurion.problems.shop.arrays import NONE
from heurion.problems.shop.bound.groups import Resources
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.precedence import Precedence

BUSY_GROUP = 4
"""A group of machines gets a constraint of its own if it has so many operations for each."""


class ShopModel:
    """States all schedules of a shop that end by the horizon.

    Building a large model takes seconds, so it calls `check_time` often, which may raise.
    """

    def __init__(self, shop: Shop, horizon: int, check_time: Callable[[], None]) -> None:
        self.check_time = check_time
        self.shop, self.horizon, self.model = shop, horizon, CpModel()
        self.start: list[Expression] = []
        self.end: list[Expression] = []
        self.ways: list[dict[Way, Expression]] = []
        """For each operation, the literal that chooses each of its ways."""
        self.on_machine: dict[int, dict[int, Expression]] = defaultdict(dict)
        """For each machine, the literal that puts each operation on it."""
        self._machine_intervals: dict[int, list[Any]] = defaultdict(list)
        self._worker_intervals: dict[int, list[Any]] = defaultdict(list)

        for op, ways in enumerate(list_ways(shop, horizon)):
            check_time()
            self._add_operation(op, ways)
        arcs = shop.precedence
        for earlier, later, lag in np.column_stack([arcs.earlier, arcs.later, arcs.lag]).tolist():
            self.model.add(self.end[earlier] + lag <= self.start[later])
        for intervals in (*self._machine_intervals.values(), *self._worker_intervals.values()):
            self.model.add_no_overlap(intervals)
        self._share_machines()
        self.successions = Sequences(self).successions
        """Which operation directly follows which, on the machines where that matters."""

    def _add_operation(self, op: int, ways: dict[Way, list[list[int]]]) -> None:
        model, shop = self.model, self.shop
        all_starts = [each for ranges in ways.values() for each in ranges]
        start = model.new_int_var_from_domain(Domain.from_intervals(all_starts or [[0, 0]]), "")
        chosen = {way: model.new_bool_var("") if len(ways) > 1 else True for way in ways}
        model.add_exactly_one(chosen.values())
        for way, ranges in ways.items():
            if len(ways) > 1:
                domain = Domain.from_intervals(ranges)
                model.add_linear_expression_in_domain(start, domain).only_enforce_if(chosen[way])
        length = self._value_of({way: way.length for way in ways}, chosen)
        end = start + length
        if not isinstance(length, int):
            end = model.new_int_var(0, self.horizon, "")
            model.new_interval_var(start, length, end, "")
        self.start.append(start)
        self.end.append(end)
        self.ways.append(chosen)

        by_machine, by_worker = defaultdict(dict), defaultdict(dict)  # type: ignore[var-annotated]
        for way in ways:
            by_machine[int(shop.machine[way.option])][way] = way.length
            by_worker[way.worker][way] = way.attended
        for machine, lengths in by_machine.items():
            if machine != NONE:
                interval, self.on_machine[machine][op] = self._occupy(op, lengths)
                self._machine_intervals[machine].append(interval)
        for worker, lengths in by_worker.items():
            if worker != NONE:
                self._worker_intervals[worker].append(self._occupy(op, lengths)[0])

    def _share_machines(self) -> None:
        """Limits the operations that run at once in each group of machines that share much work.

        That is implied, but it lets CP-SAT reason about times before it has chosen machines.
        """
        shop, model = self.shop, self.model
        for group in Resources.machines(shop).shared():
            size, count = len(group.members), len(group.operations)
            if BUSY_GROUP * size <= count < shop.operations:
                intervals = [
                    model.new_fixed_size_interval_var(self.start[op], int(shop.shortest[op]), "")
                    for op in group.operations
                ]
                model.add_cumulative(intervals, [1] * count, size)

    def _value_of(self, values: dict[Way, int], chosen: dict[Way, Expression]) -> Expression:
        """Returns a constant or a variable that has the value of whichever way is chosen."""
        distinct = sorted(set(values.values())) or [0]
        if len(distinct) == 1:
            return distinct[0]
        variable = self.model.new_int_var_from_domain(Domain.from_values(distinct), "")
        for way, value in values.items():
            self.model.add(variable == value).only_enforce_if(chosen[way])
        return variable

    def _occupy(self, op: int, lengths: dict[Way, int]) -> tuple[Any, Expression]:
        """Returns the interval for which these ways hold a resource, and whether one is chosen."""
        model, chosen, start = self.model, self.ways[op], self.start[op]
        present: Expression = True
        if len(lengths) == 1:
            present = chosen[next(iter(lengths))]
        elif len(lengths) < len(chosen):
            present = model.new_bool_var("")
            model.add_exactly_one([~present, *(chosen[way] for way in lengths)])
        length = self._value_of(lengths, chosen)
        if isinstance(length, int):
            return model.new_optional_fixed_size_interval_var(start, length, present, ""), present
        ends_with_it = all(way.length == each for way, each in lengths.items())
        end = self.end[op] if ends_with_it else model.new_int_var(0, self.horizon, "")
        return model.new_optional_interval_var(start, length, end, present, ""), present

    def hint(self, schedule: Schedule) -> None:
        """Suggests this schedule to the solver as its first."""
        self.model.clear_hints()  # type: ignore[no-untyped-call]
        for op, ways in enumerate(self.ways):
            self.model.add_hint(self.start[op], int(schedule.start[op]))
            for way, chosen in ways.items() if len(ways) > 1 else ():
                if (way.option, way.worker) != (schedule.option[op], schedule.worker[op]):
                    self.model.add_hint(chosen, False)

    def schedule(self, found: Any) -> Schedule:
        """Returns the schedule of a solution, which `found` gives the values of."""
        shop, arcs = self.shop, self.shop.precedence
        chosen = [
            next(w for w, each in ways.items() if found.boolean_value(each)) for ways in self.ways
        ]
        option, worker, length, _ = np.array(chosen).T
        start = np.array([found.value(each) for each in self.start])
        # Operations that take no time can share an instant, and then only the tours order them.
        tours = [
            (each.earlier, each.later)
            for each in self.successions
            if each.earlier != NONE and found.boolean_value(each.holds)
        ]
        earlier, later = np.hstack([[arcs.earlier, arcs.later], np.reshape(tours, (-1, 2)).T])
        ordered = Precedence(shop.operations, earlier, later, np.zeros(len(later)))
        return Schedule(
            ordered.repair(np.lexsort((length, start))), option, start, start + length, worker
        )
