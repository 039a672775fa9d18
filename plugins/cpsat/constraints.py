"""A shop's variables and constraints in CP-SAT."""

from collections import defaultdict
from itertools import combinations, pairwise, permutations
from typing import Any, NamedTuple

import numpy as np
from ortools.sat.python.cp_model import CpModel, Domain, LinearExpr

from heurion.plugins.cpsat.limits import needs_sequence
from heurion.plugins.cpsat.ways import Way, list_ways, windows_until
from heurion.problems.shop.arrays import NONE
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.precedence import Precedence

MAX_ORDERED = 20
"""The most operations on a machine for which each pair gets a literal."""

Expression = Any
"""A variable, a literal, a linear expression or a constant. OR-Tools has no type for them all."""


class Succession(NamedTuple):
    """That one operation directly follows another on a machine."""

    machine: int
    earlier: int
    """`NONE` if the later one is the machine's first."""
    later: int
    holds: Expression


class ShopModel:
    """States all schedules of a shop that end by the horizon."""

    def __init__(self, shop: Shop, horizon: int) -> None:
        self.shop, self.horizon, self.model = shop, horizon, CpModel()
        self.start: list[Expression] = []
        self.end: list[Expression] = []
        self.ways: list[dict[Way, Expression]] = []
        """For each operation, the literal that chooses each of its ways."""
        self.on_machine: dict[int, dict[int, Expression]] = defaultdict(dict)
        """For each machine, the literal that puts each operation on it."""
        self.successions: list[Succession] = []
        """Only for machines whose sequence matters, through setups or the measure `changes`."""
        self._machine_intervals: dict[int, list[Any]] = defaultdict(list)
        self._worker_intervals: dict[int, list[Any]] = defaultdict(list)
        self._open_times: dict[tuple[int, bool, int], Expression] = {}

        for op, ways in enumerate(list_ways(shop, horizon)):
            self._add_operation(op, ways)
        arcs = shop.precedence
        for earlier, later, lag in np.column_stack([arcs.earlier, arcs.later, arcs.lag]).tolist():
            self.model.add(self.end[earlier] + lag <= self.start[later])
        for intervals in (*self._machine_intervals.values(), *self._worker_intervals.values()):
            self.model.add_no_overlap(intervals)
        is_sequenced = needs_sequence(shop)
        for machine in self.on_machine:
            if is_sequenced[machine]:
                self._add_sequence(machine)
            else:
                self._add_orders(machine)
        self._rank_instant_operations()

    def _rank_instant_operations(self) -> None:
        """Keeps operations that take no time from waiting for each other in a circle."""
        model, arcs = self.model, self.shop.precedence
        instant = np.flatnonzero(self.shop.shortest == 0).tolist() if self.successions else []
        rank = {op: model.new_int_var(0, len(instant), "") for op in instant}
        fixed = [(NONE, *arc, True) for arc in zip(arcs.earlier, arcs.later, strict=True)]
        for _, earlier, later, holds in (*fixed, *self.successions):
            if earlier in rank and later in rank:
                model.add(rank[earlier] < rank[later]).only_enforce_if(holds)

    def _add_operation(self, op: int, ways: dict[Way, list[list[int]]]) -> None:
        model, shop = self.model, self.shop
        all_starts = [each for ranges in ways.values() for each in ranges]
        start = model.new_int_var_from_domain(Domain.from_intervals(all_starts or [[0, 0]]), "")
        chosen = {way: model.new_bool_var("") if len(ways) > 1 else True for way in ways}
        model.add_exactly_one(chosen.values())
        for way, ranges in ways.items():
            if len(ways) > 1:
                in_range = model.add_linear_expression_in_domain(
                    start, Domain.from_intervals(ranges)
                )
                in_range.only_enforce_if(chosen[way])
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

    def _add_orders(self, machine: int) -> None:
        """Adds a literal for the order of each two operations that have no other machine.

        They are implied, but clauses that are learnt over them make proofs about twice as fast.
        """
        tied = [op for op, present in self.on_machine[machine].items() if present is True]
        for one, other in combinations(tied, 2) if len(tied) <= MAX_ORDERED else ():
            is_first = self.model.new_bool_var("")
            self.model.add(self.end[one] <= self.start[other]).only_enforce_if(is_first)
            self.model.add(self.end[other] <= self.start[one]).only_enforce_if(~is_first)

    def _add_sequence(self, machine: int) -> None:
        """Chains the machine's operations into one tour, with the setup between each two."""
        model, shop, present = self.model, self.shop, self.on_machine[machine]
        node = {NONE: 0} | {op: index for index, op in enumerate(present, 1)}
        tour = [(node[op], node[op], ~each) for op, each in present.items() if each is not True]
        if len(tour) == len(present):
            unused = model.new_bool_var("")
            tour.append((0, 0, unused))
            model.add_bool_and([~each for each in present.values()]).only_enforce_if(unused)
        for earlier, later in permutations(node, 2):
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

    def busy_time(self, machine: int) -> Expression:
        """Returns the time for which operations hold a machine, with the setups between them."""
        shop = self.shop
        terms = [
            way.length * chosen
            for op in self.on_machine[machine]
            for way, chosen in self.ways[op].items()
            if shop.machine[way.option] == machine
        ]
        terms += [
            int(shop.setup[machine, shop.family[each.earlier], shop.family[each.later]])
            * each.holds
            for each in self.successions
            if each.machine == machine and each.earlier != NONE
        ]
        return LinearExpr.sum(terms)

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
        earlier, later = (
            np.array([*zip(arcs.earlier, arcs.later, strict=True), *tours], int).reshape(-1, 2).T
        )
        ordered = Precedence(shop.operations, earlier, later, np.zeros(len(later)))
        return Schedule(
            ordered.repair(np.lexsort((length, start))), option, start, start + length, worker
        )
