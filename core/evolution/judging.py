"""From objective values to fitness, a winner and a verdict.

Every comparison is paired: two candidates meet the same instances with the same seeds.
"""

from collections.abc import Sequence
from statistics import fmean
from typing import cast

import attrs

from heurion.batch.gaps import divisor, gap_of_levels
from heurion.batch.statistics import margin
from heurion.errors import HeurionError, InputError
from heurion.evolution.folder import Measurement, Outcome
from heurion.evolution.history import Candidate, Evolution, TestResult, fitness_of
from heurion.evolution.measuring import Runner
from heurion.evolution.options import EvolveOptions
from heurion.evolution.trials import Trials

FIRST_LAP = 4
"""The fewest instances on which a candidate may be dropped."""


@attrs.frozen
class Judge:
    """Measures candidates against the starting rule, and gives them their fitness."""

    options: EvolveOptions
    trials: Trials
    runner: Runner
    evolution: Evolution

    @property
    def start(self) -> Candidate:
        """The candidate that holds the starting rule."""
        return self.evolution.candidates[0]

    def calibrate(self) -> None:
        """Runs the starting rule, which also finds a faulty pipeline before a model is paid."""
        self.start.status, self.start.fitness = "evaluated", 0.0
        self.start.gains = [0.0] * len(self._base("train"))

    def race(self, entrants: Sequence[Candidate]) -> None:
        """Gives each a fitness, in laps after which those that cannot be finalists drop out."""
        trials = self.trials["train"]
        base = self._base("train")
        last_finalist = self.evolution.ranking[: self.options.finalists][-1]
        rival = max(self.start, last_finalist, key=fitness_of)
        early = (len(trials) // 4, len(trials) // 2) if self.options.racing else ()
        laps = [lap for lap in early if lap >= FIRST_LAP]
        for lap in [*laps, len(trials)]:
            rows = self.runner.measure(entrants, trials[:lap], reused=True)
            for entrant, row in zip(entrants, rows, strict=True):
                if error := _failure(row):
                    entrant.status, entrant.error = "invalid", error
                    continue
                entrant.gains = self._gains(row, base)
                if lap == len(trials):
                    entrant.status = "evaluated"
                    entrant.fitness = fmean(entrant.gains) - self._charge(entrant)
                else:
                    self._drop_if_behind(entrant, rival)
            entrants = [entrant for entrant in entrants if entrant.status == "new"]

    def _drop_if_behind(self, entrant: Candidate, rival: Candidate) -> None:
        leads = [own - other for own, other in zip(entrant.gains, rival.gains, strict=False)]
        lead = fmean(leads) - self._charge(entrant) + self._charge(rival)
        if lead + margin(leads, 0.95) < 0:
            entrant.status, entrant.fitness = "dropped", fitness_of(rival) + lead

    def choose(self) -> Candidate:
        """Returns the winner on fresh instances, since the best training fitness is partly luck."""
        finalists = [c for c in self.evolution.ranking if c is not self.start]
        if not (finalists := finalists[: self.options.finalists]):
            return self.start
        base = self._base("validation")
        rows = self.runner.measure(finalists, self.trials["validation"], reused=False)
        winner, highest = self.start, 0.0
        self.start.validation = highest
        for finalist, row in zip(finalists, rows, strict=True):
            finalist.error = _failure(row)
            if not finalist.error:
                finalist.validation = fmean(self._gains(row, base)) - self._charge(finalist)
                if finalist.validation > highest:
                    winner, highest = finalist, finalist.validation
        return winner

    def test(self, winner: Candidate) -> TestResult:
        """Compares the winner with the starting rule on instances that neither has met."""
        base = self._base("test")
        (row,) = self.runner.measure([winner], self.trials["test"], reused=False)
        if error := _failure(row):
            raise HeurionError(f"the winner fails on a test instance: {error}")
        gains = self._gains(row, base)
        gain, spread = fmean(gains), margin(gains)
        low, high = gain - spread, gain + spread
        is_better = low > max(0, self._charge(winner))
        files = len({trial.source for trial in self.trials["test"] if trial.source})
        return TestResult(
            instances=len(gains),
            start=fmean(each.levels[0] for each in base),
            winner=fmean(each.levels[0] for each in _measured(row)),
            gain=gain,
            low=low,
            high=high,
            verdict="better" if is_better else "worse" if high < 0 else "no better",
            files=files if 0 < files < len(gains) else None,
        )

    def _base(self, split: str) -> list[Measurement]:
        """Returns the starting rule's measurements on all instances of a split."""
        (row,) = self.runner.measure([self.start], self.trials[split], reused=split == "train")
        if error := _failure(row):
            raise InputError(f"the pipeline fails with its starting rule: {error}")
        return _measured(row)

    def _gains(self, row: list[Outcome], base: list[Measurement]) -> list[float]:
        """Returns gains in % of the starting rule's objective, so that no instance dominates."""
        maximize = self.runner.setup.pipeline.problem.maximize
        largest = [max(abs(start.levels[0]) for start in base)]
        gains = []
        for own, start in zip(_measured(row), base, strict=False):
            scale = divisor(start.levels[0], start.gap_scale, () if start.gap_scale else largest)
            gap = gap_of_levels(own.levels, start.levels, scale, maximize=maximize)
            gains.append(round(-gap, 6) + 0.0)
        return gains

    def _charge(self, candidate: Candidate) -> float:
        return self.options.charge * ((candidate.cost or 0) - (self.start.cost or 0))


def _failure(row: Sequence[Outcome]) -> str | None:
    return next((outcome for outcome in row if isinstance(outcome, str)), None)


def _measured(row: list[Outcome]) -> list[Measurement]:
    """Returns a row that is known to have no failure."""
    return cast(list[Measurement], row)
