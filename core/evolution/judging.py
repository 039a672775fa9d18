"""From objective values to fitness, a winner and a verdict.

Every comparison is paired: two candidates meet the same instances with the same seeds.
"""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean, stdev

import attrs

from heurion.errors import HeurionError, InputError
from heurion.evolution.folder import Outcome
from heurion.evolution.history import Candidate, Contrast, Evolution, fitness_of
from heurion.evolution.measuring import Meter
from heurion.evolution.plan import Plan
from heurion.evolution.trials import Trial
from heurion.rules import Rule
from heurion.rules._evaluator import Opcode

SLOW = {Opcode.POW, Opcode.MOD, Opcode.EXP, Opcode.LOG, Opcode.SIN, Opcode.COS, Opcode.TANH}
SLOW_COST = 10
"""These call the maths library for each item, where the others are one vector instruction."""

FIRST_LAP = 4
"""The fewest instances on which a candidate may be dropped."""


def cost(rule: Rule) -> int:
    """A stand-in for the rule's running time that is the same on every machine."""
    return sum(SLOW_COST if opcode in SLOW else 1 for opcode, *_ in rule.program.instructions)


def margin(sample: Sequence[float], quantile: float) -> float:
    """How far the true mean may lie from the sample's, by Student's t."""
    from scipy.special import stdtrit

    return float(stdtrit(len(sample) - 1, quantile)) * stdev(sample) / math.sqrt(len(sample))


@attrs.frozen
class Judge:
    plan: Plan
    trials: Mapping[str, Sequence[Trial]]
    meter: Meter
    evolution: Evolution

    @property
    def start(self) -> Candidate:
        return self.evolution.candidates[0]

    def calibrate(self) -> None:
        """Runs the starting rule, which also finds a faulty pipeline before a model is paid."""
        (base,) = self._measure([], "train")
        self.start.status, self.start.fitness = "evaluated", 0.0
        self.start.gains = self._gains(base, base)

    def race(self, entrants: Sequence[Candidate]) -> None:
        """Gives each a fitness, in laps after which those that cannot be finalists drop out."""
        trials = self.trials["train"]
        last_finalist = self.evolution.ranking[: self.plan.finalists][-1]
        rival = max(self.start, last_finalist, key=fitness_of)
        laps = [
            n for n in (len(trials) // 4, len(trials) // 2) if self.plan.racing and n >= FIRST_LAP
        ]
        for lap in [*laps, len(trials)]:
            base, *rows = self._measure(entrants, "train", lap)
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
        """The winner, on fresh instances: the best training fitness is partly luck."""
        finalists = [c for c in self.evolution.ranking if c is not self.start]
        if not (finalists := finalists[: self.plan.finalists]):
            return self.start
        base, *rows = self._measure(finalists, "validation")
        winner, highest = self.start, 0.0
        self.start.validation = highest
        for finalist, row in zip(finalists, rows, strict=True):
            finalist.error = _failure(row)
            if not finalist.error:
                finalist.validation = fmean(self._gains(row, base)) - self._charge(finalist)
                if finalist.validation > highest:
                    winner, highest = finalist, finalist.validation
        return winner

    def test(self, winner: Candidate) -> Contrast:
        base, row = self._measure([winner], "test")
        if error := _failure(row):
            raise HeurionError(f"the winner fails on a test instance: {error}")
        gains = self._gains(row, base)
        gain, spread = fmean(gains), margin(gains, 0.975)
        low, high = gain - spread, gain + spread
        is_better = low > max(0, self._charge(winner))
        return Contrast(
            len(gains),
            fmean(map(float, base)),
            fmean(map(float, row)),
            gain,
            low,
            high,
            "better" if is_better else "worse" if high < 0 else "no better",
        )

    def _measure(
        self, candidates: Sequence[Candidate], split: str, count: int | None = None
    ) -> list[list[Outcome]]:
        """The outcomes of the starting rule, then of each candidate."""
        trials = self.trials[split][:count]
        rows = self.meter.measure([self.start, *candidates], trials, reused=split == "train")
        if error := _failure(rows[0]):
            raise InputError(f"the pipeline fails with its starting rule: {error}")
        return rows

    def _gains(self, row: Sequence[Outcome], base: Sequence[Outcome]) -> list[float]:
        """In % of the starting rule's objective, so that large instances outvote no small ones."""
        scale = 100 if self.meter.pipeline.problem.maximize else -100
        pairs = zip(map(float, row), map(float, base), strict=True)
        return [round(scale * (own - start) / (abs(start) or 1), 6) + 0.0 for own, start in pairs]

    def _charge(self, candidate: Candidate) -> float:
        return self.plan.charge * ((candidate.cost or 0) - (self.start.cost or 0))


def _failure(row: Sequence[Outcome]) -> str | None:
    return next((outcome for outcome in row if isinstance(outcome, str)), None)
