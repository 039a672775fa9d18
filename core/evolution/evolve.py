"""`heurion evolve` as a function."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import attrs

from heurion.batch.locking import EVOLUTION_FILE, claim
from heurion.batch.workers import Workers, open_workers
from heurion.contracts import HeuristicEvolver
from heurion.evolution.configuration import Configuration
from heurion.evolution.folder import Folder
from heurion.evolution.history import Candidate, Evolution
from heurion.evolution.judging import Judge
from heurion.evolution.laboratory import Laboratory
from heurion.evolution.measuring import Runner
from heurion.evolution.task import Record, Task, upgrade_record
from heurion.io.files import StrPath
from heurion.llm import CapReached, Client
from heurion.pipeline import Settings
from heurion.pipeline.registry import Registry, installed

Watch = Callable[[Evolution, str], None]
"""Is handed the evolution so far and the present activity, at every step."""


def evolve(
    pipeline: StrPath | Mapping[str, Any],
    out: StrPath,
    *,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    watch: Watch | None = None,
    registry: Registry | None = None,
) -> Evolution:
    """Evolves rules for the pipeline's slots, and writes the winner to `out`/best.py.

    `pipeline` is a TOML file or its tables, and `settings` overrides it by dotted key. The same
    call resumes an unfinished evolution. Runs go to `jobs` local processes, or to the Dask cluster
    at `scheduler`. `watch` is handed the evolution so far and the present activity, at every step.
    """
    chosen = Configuration.resolve(
        Settings.gather(pipeline, settings or {}), registry or installed()
    )
    models = [chosen.pipeline.llm]
    with open_workers(
        jobs=jobs, scheduler=scheduler, registry=chosen.registry, models=models
    ) as workers:
        return conduct(chosen, Path(out), workers, watch)


def conduct(chosen: Configuration, out: Path, workers: Workers, watch: Watch | None) -> Evolution:
    """Starts or resumes an evolution in the folder `out`: breeds, validates and tests."""
    pipeline, options, fingerprint = chosen.pipeline, chosen.options, chosen.fingerprint()
    evolution = Evolution(list(options.slots), chosen.tables(), inputs=fingerprint.inputs)
    with claim(out, EVOLUTION_FILE):
        folder = Folder(out, evolution, fingerprint)
        assert pipeline.llm is not None
        client = Client(pipeline.llm, folder=out / "llm")
        if folder.stored:
            upgrade_record(client, out / "llm", folder.stored)
        record = Record(client, Task.of(pipeline, options.slots), pipeline.slots)
        evolution.candidates.append(Candidate(0, 0, "start", [], record.task.start))

        def report(activity: str) -> None:
            if watch:
                watch(evolution, activity)

        def checkpoint(activity: str) -> None:
            evolution.usage = client.usage()
            folder.publish()
            report(activity)

        keyless = attrs.evolve(pipeline, llm=None)
        runner = Runner(keyless, chosen.attachments, options.repeats, workers, folder, report)
        judge = Judge(options, chosen.trials, runner, evolution)
        lab = Laboratory(record, judge, client, checkpoint)
        checkpoint("running the starting rule")
        judge.calibrate()
        evolution.ending = _breed(chosen.evolver, lab)
        checkpoint("validating the finalists")
        winner = judge.choose()
        if winner is not judge.start:
            checkpoint("testing the winner")
            evolution.test = judge.test(winner)
        evolution.winner = winner.number
        checkpoint("finished")
    return evolution


def _breed(evolver: HeuristicEvolver, lab: Laboratory) -> str:
    """Lets the evolver work, and returns why it ended."""
    try:
        evolver.evolve(lab)
    except CapReached as cap:
        lab.evaluate(lab.history.candidates)  # any that were waiting for their siblings' repairs
        if not lab.history.evaluations:
            raise
        return str(cap)
    return "the model offered nothing new" if lab.remaining else "the evaluations are spent"
