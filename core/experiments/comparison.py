"""An experiment's runs, arranged for comparing: by case, then by variant."""

from collections.abc import Sequence
from functools import cached_property
from statistics import fmean
from typing import Any, Self

import attrs

from heurion.batch.records import Experiment, Failure, Run

CASE_TABLES = ("problem.", "budget.")
"""Grid keys in these tables change the task. Any other changes the method, so makes a variant."""


@attrs.define(slots=False)
class Case:
    instance: str
    setting: str
    """The grid's values for the problem and the budget, in words."""
    runs: dict[str, list[Run]] = attrs.field(factory=dict)

    @property
    def name(self) -> str:
        return ", ".join(filter(None, (self.instance, self.setting)))

    @cached_property
    def all_runs(self) -> list[Run]:
        return [run for runs in self.runs.values() for run in runs]

    @property
    def best_known(self) -> float | None:
        return self.all_runs[0].best_known

    @property
    def sign(self) -> int:
        return -1 if self.all_runs[0].maximize else 1

    def best(self, runs: Sequence[Run]) -> Run:
        return min(runs, key=lambda run: self.sign * run.objective)

    def mean(self, variant: str) -> float:
        return fmean(run.objective for run in self.runs[variant])

    @cached_property
    def reference(self) -> float:
        return self.best(self.all_runs).objective if self.best_known is None else self.best_known

    @cached_property
    def _scale(self) -> float:
        return abs(self.reference) or max(abs(run.objective) for run in self.all_runs) or 1

    def gap(self, objective: Any) -> Any:
        """By how many percent a value, or each of an array, is worse than the reference."""
        return 100 * self.sign * (objective - self.reference) / self._scale + 0.0


@attrs.frozen
class Comparison:
    variants: list[str]
    """Those with a finished run. The first is the baseline."""
    cases: list[Case]

    @classmethod
    def of(cls, experiment: Experiment) -> Self:
        cases: dict[tuple[str, str], Case] = {}
        for run in experiment.runs:
            key = run.instance, setting_of(run)
            cases.setdefault(key, Case(*key)).runs.setdefault(variant_of(run), []).append(run)
        # The fullest case has the variants in the pipeline's order, whatever the others lack.
        fullest_first = sorted(cases.values(), key=lambda case: -len(case.runs))
        variants = dict.fromkeys(variant for case in fullest_first for variant in case.runs)
        return cls(list(variants), list(cases.values()))

    @property
    def shared(self) -> list[Case]:
        """The cases that every variant has finished. Only means over these are comparable."""
        return [case for case in self.cases if len(case.runs) == len(self.variants)]

    @property
    def mismatched(self) -> bool:
        """Whether variants pose different problems on one case."""
        return any(
            runs[0].pipeline["problem"] != case.all_runs[0].pipeline["problem"]
            for case in self.cases
            for runs in case.runs.values()
        )


def setting_of(run: Run | Failure) -> str:
    return _in_words({key: value for key, value in run.grid.items() if key.startswith(CASE_TABLES)})


def variant_of(run: Run | Failure) -> str:
    method = {key: value for key, value in run.grid.items() if not key.startswith(CASE_TABLES)}
    if method and run.variant == "default":
        return _in_words(method)
    return ", ".join(filter(None, (run.variant, _in_words(method))))


def _in_words(grid: dict[str, Any]) -> str:
    return ", ".join(f"{key.removeprefix('problem.')}={value}" for key, value in grid.items())
