"""`heurion evolve` as a function."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import attrs

from heurion.batch.folder import lock
from heurion.batch.workers import open_workers
from heurion.batch.workers.attachments import named_files
from heurion.contracts import HeuristicEvolver
from heurion.errors import InputError
from heurion.evolution.folder import Folder, describe
from heurion.evolution.history import Candidate, Evolution
from heurion.evolution.judging import Judge
from heurion.evolution.laboratory import Laboratory
from heurion.evolution.measuring import Meter
from heurion.evolution.plan import resolve
from heurion.evolution.task import Task
from heurion.evolution.trials import choose_trials
from heurion.io.files import Source, StrPath
from heurion.llm import CapReached, Client
from heurion.pipeline import Settings
from heurion.pipeline.options import as_table
from heurion.pipeline.registry import Registry, installed


def evolve(
    pipeline: StrPath | Mapping[str, Any],
    out: StrPath,
    *,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    watch: Callable[[Evolution, str], None] | None = None,
    registry: Registry | None = None,
) -> Evolution:
    """Evolves rules for the pipeline's slots, and writes the winner to `out`/best.py.

    `pipeline` is a TOML file or its tables, and `settings` overrides it by dotted key. The same
    call resumes an unfinished evolution. Runs go to `jobs` local processes, or to the Dask cluster
    at `scheduler`. `watch` is handed the evolution so far and the present activity, at every step.
    """
    registry = registry or installed()
    chosen = Settings.gather(pipeline, settings or {})
    resolved, plan, evolver = resolve(chosen, registry)
    if resolved.llm is None:
        raise InputError('evolving needs a model: add an [llm] table, such as name = "manual"')
    trials = choose_trials(plan, chosen, registry)
    task = Task.of(resolved, plan.slots)
    start = Candidate(0, 0, "start", [], task.start)
    attachments = {key: Source.open(path) for key, path in named_files(resolved).items()}
    tables = describe(resolved, plan, evolver, trials["train"], attachments, registry)
    evolution = Evolution(list(plan.slots), tables, candidates=[start])
    secrets = list(as_table(resolved.llm).values())

    with (
        lock(Path(out)),
        open_workers(jobs=jobs, scheduler=scheduler, registry=registry, secrets=secrets) as workers,
    ):
        folder = Folder(Path(out), evolution)
        client = Client(resolved.llm, folder=folder.path / "llm")
        if text := getattr(resolved.llm, "_replies", {}).get("task"):
            recorded = Task(**json.loads(text.text))
            if recorded.fits(task, resolved.slots):
                task, start.code = recorded, recorded.start

        def report(activity: str) -> None:
            if watch:
                watch(evolution, activity)

        def checkpoint(activity: str) -> None:
            evolution.usage = client.usage()
            folder.publish()
            report(activity)

        keyless = attrs.evolve(resolved, llm=None)
        meter = Meter(keyless, attachments, plan.repeats, workers, folder, report)
        judge = Judge(plan, trials, meter, evolution)
        lab = Laboratory(task, judge, client, checkpoint)
        checkpoint("running the starting rule")
        judge.calibrate()
        evolution.ending = _search(evolver, lab)
        checkpoint("validating the finalists")
        winner = judge.choose()
        if winner is not start:
            checkpoint("testing the winner")
            evolution.test = judge.test(winner)
        evolution.winner = winner.number
        checkpoint("finished")
    return evolution


def _search(evolver: HeuristicEvolver, lab: Laboratory) -> str:
    """Lets the evolver work, and says why it ended."""
    try:
        evolver.evolve(lab)
    except CapReached as cap:
        lab.evaluate(lab.history.candidates)  # any that were waiting for their siblings' repairs
        if not lab.history.evaluations:
            raise
        return str(cap)
    return "the model offered nothing new" if lab.remaining else "the evaluations are spent"
