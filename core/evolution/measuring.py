"""Runs the solver with candidate rules on the workers, and never twice for the same result."""

import hashlib
import json
import math
import secrets
from collections.abc import Callable, Sequence
from functools import lru_cache
from statistics import fmean
from typing import Any

import attrs

from heurion.batch.workers import Workers, finished
from heurion.batch.workers.attachments import Attachments, unpacked
from heurion.contracts.clock import Clock
from heurion.contracts.search import Search
from heurion.errors import InputError
from heurion.evolution.folder import Folder, Outcome
from heurion.evolution.history import Candidate
from heurion.evolution.trials import Trial
from heurion.pipeline import Pipeline
from heurion.solving.runner import consult

MAX_BATCH = 32
"""Runs travel in batches, since some take less time than the trip to a worker."""

Code = dict[str, str]


@attrs.define
class Meter:
    pipeline: Pipeline
    attachments: Attachments
    repeats: int
    workers: Workers
    folder: Folder
    report: Callable[[str], None]
    _token: str = attrs.field(init=False, factory=secrets.token_hex)

    def measure(
        self, candidates: Sequence[Candidate], trials: Sequence[Trial], *, reused: bool
    ) -> list[list[Outcome]]:
        """For each candidate, the outcome on each trial. Workers keep `reused` instances."""
        keys = [_key(candidate.code) for candidate in candidates]
        known = self.folder.outcomes
        missing = [
            (key, candidate.code, trial)
            for trial in trials
            for key, candidate in zip(keys, candidates, strict=True)
            if (key, trial.name) not in known
        ]
        if missing:
            self._fill(missing, reused)
        return [[known[key, trial.name] for trial in trials] for key in keys]

    def _fill(self, runs: list[tuple[str, Code, Trial]], reused: bool) -> None:
        size = min(MAX_BATCH, math.ceil(len(runs) / (8 * self.workers.jobs)))
        job = _Job(self.pipeline, self.attachments, self.repeats, self._token, reused)
        futures = {self.workers.submit(job, runs[i : i + size]) for i in range(0, len(runs), size)}
        done = 0
        while futures:
            for future in finished(futures):
                futures.remove(future)
                self.folder.store(future.result())
                done += len(future.result())
                self.report(f"{done} of {len(runs)} runs done")


def _key(code: Code) -> str:
    return hashlib.sha256(json.dumps(code).encode()).hexdigest()[:12]


@attrs.frozen
class _Job:
    """The part that runs in a worker."""

    pipeline: Pipeline
    attachments: Attachments
    repeats: int
    token: str
    reused: bool

    def __call__(self, runs: list[tuple[str, Code, Trial]]) -> dict[tuple[str, str], Outcome]:
        with unpacked(self.pipeline, self.attachments) as pipeline:
            return attrs.evolve(self, pipeline=pipeline).run_all(runs)

    def run_all(self, runs: list[tuple[str, Code, Trial]]) -> dict[tuple[str, str], Outcome]:
        problem, outcomes = self.pipeline.problem, {}
        instances = _kept_instances(self.token) if self.reused else {}
        for key, code, trial in runs:
            if trial.name not in instances:
                instance = trial.instance(problem)
                instances[trial.name] = instance, problem.bound(instance)
            outcomes[key, trial.name] = self.run(code, trial, *instances[trial.name])
        return outcomes

    def run(self, code: Code, trial: Trial, instance: Any, bound: float | None) -> Outcome:
        rules = dict(self.pipeline.rules)
        rules |= {slot: rules[slot].slot.compile(text) for slot, text in code.items()}
        pipeline = attrs.evolve(self.pipeline, rules=rules)
        objectives = []
        for seed in trial.seeds(self.repeats):
            search = Search(pipeline, instance, seed, Clock())
            search.tighten(bound)
            try:
                if pipeline.advisor:
                    search.advice, _ = consult(pipeline, instance, seed, search.clock)
                pipeline.solver.solve(search)
            except InputError as error:
                return error.cause
            if search.objective is None:
                return "the solver found no solution"
            # A checker can take longer than a fast solver, so it sees only what users will read.
            objective = search.objective
            if not self.reused:
                objective = pipeline.problem.check(instance, search.solution)
            objectives.append(pipeline.problem.display(instance, objective))
        return fmean(objectives)


@lru_cache(maxsize=1)
def _kept_instances(token: str) -> dict[str, tuple[Any, float | None]]:
    """Each with its bound. A cluster's worker lets go of them when another evolution begins."""
    return {}
