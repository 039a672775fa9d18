"""An experiment's runs, arranged for comparing: by case, then by variant."""

from collections.abc import Sequence
from functools import cached_property
from statistics import fmean
from typing import Any, Self

import attrs

from heurion.batch.design import DEFAULT_VARIANT
from heurion.batch.gaps import divisor, gap, gap_of_levels
from heurion.batch.manifest import Labels
from heurion.batch.records import Experiment, Run

CASE_TABLES = ("problem.", "budget.")
"""Grid keys in these tables change the task. Any other changes the method, so makes a variant."""


@attrs.define(slots=False)
class Case:
    """An instance at one setting of the problem and the budget, with each variant's runs on it."""

    instance: str
    setting: str
    """The grid's values for the problem and the budget, in words."""
    runs: dict[str, list[Run]] = attrs.field(factory=dict)

    @property
    def name(self) -> str:
        """The instance and the setting, in words."""
        return ", ".join(filter(None, (self.instance, self.setting)))

    @cached_property
    def all_runs(self) -> list[Run]:
        """The runs of all variants."""
        return [run for runs in self.runs.values() for run in runs]

    @property
    def best_known(self) -> float | None:
        """The value from the table `run.best_known`, if it has one."""
        return self.all_runs[0].best_known

    @property
    def sign(self) -> int:
        """1 if the objective is minimized, and -1 if it is maximized."""
        return -1 if self.all_runs[0].maximize else 1

    def best(self, runs: Sequence[Run]) -> Run:
        """Returns the best of these runs, by all levels of the objective."""
        return min(runs, key=lambda run: [self.sign * level for level in run.levels])

    def mean(self, variant: str) -> float:
        """Returns a variant's mean objective over its seeds."""
        return fmean(run.objective for run in self.runs[variant])

    @cached_property
    def reference(self) -> float:
        """The best known value, or else the best that any run found."""
        return self.best(self.all_runs).objective if self.best_known is None else self.best_known

    @cached_property
    def _scale(self) -> float:
        objectives = (run.objective for run in self.all_runs)
        return divisor(self.reference, self.all_runs[0].gap_scale, objectives)

    def gap(self, objective: Any) -> Any:
        """Returns by how many percent a value, or each of an array, is worse than the reference."""
        return gap(objective, self.reference, self._scale, maximize=self.sign < 0)

    def difference(self, run: Run, other: Run) -> float:
        """Returns the difference of two runs' gaps. Later levels of the objective break a tie."""
        return gap_of_levels(run.levels, other.levels, self._scale, maximize=self.sign < 0)


@attrs.frozen
class Comparison:
    """The variants of an experiment, and the cases on which they are compared."""

    variants: list[str]
    """Those with a finished run. The first is the baseline."""
    cases: list[Case]

    @classmethod
    def of(cls, experiment: Experiment) -> Self:
        """Arranges an experiment's finished runs."""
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


def setting_of(run: Labels) -> str:
    """Returns the grid's values for the problem and the budget, in words."""
    return _in_words({key: value for key, value in run.grid.items() if key.startswith(CASE_TABLES)})


def variant_of(run: Labels) -> str:
    """Returns the variant's name, with the grid's values that change the method."""
    method = {key: value for key, value in run.grid.items() if not key.startswith(CASE_TABLES)}
    if method and run.variant == DEFAULT_VARIANT:
        return _in_words(method)
    return ", ".join(filter(None, (run.variant, _in_words(method))))


def _in_words(grid: dict[str, Any]) -> str:
    return ", ".join(f"{key.removeprefix('problem.')}={value}" for key, value in grid.items())
