"""Runs the solver with candidate rules on the workers, and never twice for the same result."""

import json
import math
import secrets
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from statistics import fmean
from typing import Any

import attrs

from heurion.batch.fingerprint import digest
from heurion.batch.workers import Workers
from heurion.batch.workers.attachments import Attachments, unpacked
from heurion.errors import InputError
from heurion.evolution.folder import Folder, Measurement, Outcome
from heurion.evolution.history import Candidate
from heurion.evolution.trials import Trial
from heurion.io import Source
from heurion.pipeline import Pipeline
from heurion.solving.runner import run_search, verify

MAX_BATCH = 32
"""Runs travel in batches, since some take less time than the trip to a worker."""
BATCHES_PER_WORKER = 8
"""With several batches each, the workers finish at nearly the same time."""

Code = dict[str, str]
"""The text of each evolving slot's rule."""


@attrs.define
class Runner:
    """Gets the outcomes of runs from the folder, or else from the workers."""

    setup: "Setup"
    workers: Workers
    folder: Folder
    report: Callable[[str], None]

    def measure(
        self, candidates: Sequence[Candidate], trials: Sequence[Trial], *, reused: bool
    ) -> list[list[Outcome]]:
        """Returns each candidate's outcome on each trial. Workers keep `reused` instances."""
        keys = [digest(json.dumps(candidate.code))[:12] for candidate in candidates]
        known = self.folder.outcomes
        missing = [
            (key, candidate.code, trial)
            for trial in trials
            for key, candidate in zip(keys, candidates, strict=True)
            if (key, trial.name) not in known
        ]
        if missing:
            self._run(missing, attrs.evolve(self.setup, reused=reused))
        return [[known[key, trial.name] for trial in trials] for key in keys]

    def _run(self, runs: list[tuple[str, Code, Trial]], setup: "Setup") -> None:
        size = min(MAX_BATCH, math.ceil(len(runs) / (BATCHES_PER_WORKER * self.workers.jobs)))
        batches = (partial(setup.run, runs[i : i + size]) for i in range(0, len(runs), size))
        done = 0
        for _, future in self.workers.run_all(batches):
            self.folder.store(outcomes := future.result())
            done += len(outcomes)
            self.report(f"{done} of {len(runs)} runs done")


@attrs.frozen
class Setup:
    """What the runs of an evolution share. It is sent to a worker with each batch of them."""

    pipeline: Pipeline
    attachments: Attachments
    repeats: int
    reused: bool = False
    token: str = attrs.field(factory=secrets.token_hex)
    """Tells a worker which evolution its kept instances belong to."""

    def run(self, runs: list[tuple[str, Code, Trial]]) -> dict[tuple[str, str], Outcome]:
        """Returns the outcomes of these runs, by the candidate's key and the trial's name."""
        instances, files = _kept_instances(self.token) if self.reused else ({}, {})
        outcomes = {}
        with unpacked(self.pipeline, self.attachments) as pipeline:
            for key, code, trial in runs:
                if trial.name not in instances:
                    instance = trial.instance(pipeline.problem, files)
                    instances[trial.name] = instance, pipeline.problem.bound(instance)
                rules = {slot: pipeline.slots[slot].compile(text) for slot, text in code.items()}
                variant = attrs.evolve(pipeline, rules={**pipeline.rules, **rules})
                outcomes[key, trial.name] = self._measure(variant, trial, *instances[trial.name])
        return outcomes

    def _measure(self, pipeline: Pipeline, trial: Trial, instance: Any, bound: Any) -> Outcome:
        problem, objectives = pipeline.problem, []
        for seed in trial.seeds(self.repeats):
            try:
                search = run_search(pipeline, instance, seed, bound=bound)
            except InputError as error:
                return error.cause
            if not search.levels:
                return "the solver found no solution"
            # A checker can take longer than a fast solver, so it sees only what users will read.
            first, *later = search.levels if self.reused else verify(pipeline, search).levels
            objectives.append([problem.display(instance, first), *later])
        means = list(map(fmean, zip(*objectives, strict=True)))
        return Measurement(means, problem.gap_scale(instance))


@lru_cache(maxsize=1)
def _kept_instances(token: str) -> tuple[dict[str, tuple[Any, Any]], dict[Source, Any]]:
    """Returns a worker's instances with their bounds, and the files that it has read.

    A cluster's worker drops them when another evolution begins.
    """
    return {}, {}
