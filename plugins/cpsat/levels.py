"""A shop's objective in CP-SAT, whose sums must be of whole numbers."""

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property

import numpy as np
from ortools.sat.python.cp_model import LinearExpr

from heurion.plugins.cpsat.constraints import ShopModel
from heurion.plugins.cpsat.limits import denominator, exactly
from heurion.plugins.cpsat.loads import setups_on, work_on
from heurion.plugins.cpsat.ways import Expression
from heurion.problems.shop.arrays import NEVER, NONE
from heurion.problems.shop.bound.past import Past
from heurion.problems.shop.objectives import COUNTS, MACHINE_CHANGE


class Measures:
    """Adds the variables of each measure to the model, when a level first needs it."""

    def __init__(self, stated: ShopModel) -> None:
        self._stated, self._model, self._past = stated, stated.model, Past.of(stated.shop)
        self._whole = self._past.whole
        self._due = {job: due for job, due in enumerate(self._whole.due.tolist()) if due < NEVER}
        ends = enumerate(self._past.job_end.tolist())
        self._frozen_ends = {job: end for job, end in ends if end > -NEVER}
        self._horizon = max([stated.horizon, *map(abs, self._frozen_ends.values())])

    def level(self, weights: Mapping[str, float]) -> tuple[Expression, int]:
        """Returns a level times a whole factor that clears its fractions, and that factor."""
        factor, total = denominator(self._whole, weights), []
        for name, weight in weights.items():
            unit = 10**self._whole.labels.decimals if name in COUNTS else 1
            for share, term in self._terms(name):
                total.append(int(factor * exactly(weight) * unit * share) * term)
        return LinearExpr.sum(total), factor

    def _terms(self, name: str) -> list[tuple[Fraction | int, Expression]]:
        """Returns a measure as pairs of a weight and an expression."""
        whole, ends = self._whole, self._job_ends
        by_job: dict[int, Expression]
        match name:
            case "makespan":
                return [(1, self._makespan)]
            case "max_lateness":
                return [(1, self._greatest([ends[j] - due for j, due in self._due.items()] or [0]))]
            case "setup_time":
                return [(1, self._setup_time())]
            case "changes":
                return [(1, self._changes())]
            case "weighted_tardiness":
                by_job = {j: self._greatest([0, ends[j] - due]) for j, due in self._due.items()}
            case "late_jobs":
                by_job = {job: self._model.new_bool_var("") for job in self._due}
                for job, is_late in by_job.items():
                    self._model.add(ends[job] <= self._due[job]).only_enforce_if(~is_late)
            case _:
                releases = whole.opening.job_time.tolist()
                by_job = {job: ends[job] - release for job, release in enumerate(releases)}
        return [(exactly(whole.weight[job]), term) for job, term in by_job.items()]

    @cached_property
    def _job_ends(self) -> list[Expression]:
        shop, arcs = self._stated.shop, self._stated.shop.precedence
        is_last = np.ones(shop.operations, bool)
        is_last[arcs.earlier[shop.job[arcs.earlier] == shop.job[arcs.later]]] = False
        ends = defaultdict(list, {job: [end] for job, end in self._frozen_ends.items()})
        for op, job in zip(np.flatnonzero(is_last), self._past.job[is_last], strict=True):
            ends[job].append(self._stated.end[op])
        return [self._greatest(ends[job]) for job in range(self._whole.jobs)]

    @cached_property
    def _makespan(self) -> Expression:
        stated, shop = self._stated, self._stated.shop
        makespan = self._greatest(self._job_ends)
        if shop.flexible or shop.has_setups:
            for machine, present in stated.on_machine.items():
                operations = list(present)
                idle = int(shop.head[operations].min() + shop.work_after[operations].min())
                self._model.add(work_on(stated, machine) + self._setups[machine] + idle <= makespan)
        return makespan

    @cached_property
    def _setups(self) -> dict[int, Expression]:
        return {machine: setups_on(self._stated, machine) for machine in self._stated.on_machine}

    def _greatest(self, values: list[Expression]) -> Expression:
        if len(values) == 1:
            return values[0]
        reach = self._horizon + max(map(abs, self._due.values()), default=0)
        greatest = self._model.new_int_var(-reach, reach, "")
        self._model.add_max_equality(greatest, values)
        return greatest

    def _setup_time(self) -> Expression:
        shop, mounted = self._stated.shop, self._past.mounted
        terms = [int(self._past.measures["setup_time"]), *self._setups.values()]
        for machine, earlier, later, holds in self._stated.successions:
            if earlier == NONE:
                terms.append(int(shop.setup[machine, mounted[machine], shop.family[later]]) * holds)
        return LinearExpr.sum(terms)

    def _changes(self) -> Expression:
        stated, past, plan = self._stated, self._past, self._whole.reference
        if plan is None:
            return 0
        terms: list[Expression] = [int(past.measures["changes"])]
        for ways, op in zip(stated.ways, past.operations, strict=True):
            for way, chosen in ways.items() if plan.position[op] != NONE else ():
                moved = stated.shop.machine[way.option] != plan.machine[op]
                count = MACHINE_CHANGE * int(moved) + int(way.worker != plan.worker[op])
                terms.append(count * chosen)
        for machine, earlier, later, holds in stated.successions:
            first = past.last[machine] if earlier == NONE else past.operations[earlier]
            second = past.operations[later]
            stayed = first != NONE and plan.machine[first] == plan.machine[second] == machine
            if stayed and plan.position[first] > plan.position[second] != NONE:
                terms.append(holds)
        return LinearExpr.sum(terms)
