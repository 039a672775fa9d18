"""`heurion evolve` as a function."""

import os
from collections.abc import Callable, Mapping, Sequence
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
from heurion.evolution.measuring import Runner, Setup
from heurion.evolution.own_files import settings_for
from heurion.evolution.record import Record
from heurion.io import StrPath
from heurion.llm import CapReached, Client
from heurion.pipeline import Registry, Settings, installed

Watch = Callable[[Evolution, str], None]
"""Is handed the evolution so far and the present activity, at every step."""

ENDINGS = SPENT, EXHAUSTED = "the evaluations are spent", "the evolver found nothing new"
"""Why an evolution ends, unless it reaches a cap."""
NO_USAGE: dict[str, Any] = dict.fromkeys(["calls", "cached", "prompt_tokens", "reply_tokens"], 0)
NO_USAGE |= {"cost": None, "authors": []}


def evolve(
    pipeline: StrPath | Mapping[str, Any] | Sequence[StrPath],
    out: StrPath,
    *,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    watch: Watch | None = None,
    registry: Registry | None = None,
) -> Evolution:
    """Evolves rules for the pipeline's slots, and writes the winner to `out`/best.py.

    `pipeline` is a TOML file, its tables, or a list of instance files to evolve the problem's usual
    rule on. `settings` overrides it by dotted key. The same call resumes an unfinished evolution.
    Runs go to `jobs` local processes, or to the Dask cluster at `scheduler`. `watch` is handed the
    evolution so far and the present activity, at every step.
    """
    registry, overrides = registry or installed(), Settings.of(settings or {})
    if isinstance(pipeline, str | os.PathLike | Mapping):
        chosen = Settings.gather(pipeline, overrides)
    else:
        chosen = settings_for(pipeline, overrides, registry)
    configuration = Configuration.resolve(chosen, registry)
    return start_evolution(configuration, Path(out), jobs, scheduler, watch)


def start_evolution(
    chosen: Configuration, out: Path, jobs: int | None, scheduler: str | None, watch: Watch | None
) -> Evolution:
    """Opens workers, and conducts one evolution on them."""
    registry, models = chosen.registry, [chosen.pipeline.llm]
    with open_workers(jobs=jobs, scheduler=scheduler, registry=registry, models=models) as workers:
        return conduct(chosen, out, workers, watch, test_start=False)


def conduct(
    chosen: Configuration, out: Path, workers: Workers, watch: Watch | None, test_start: bool
) -> Evolution:
    """Starts or resumes an evolution in the folder `out`: breeds, validates and tests.

    If the starting rule wins, it runs on the test instances only with `test_start`.
    """
    pipeline, options, fingerprint = chosen.pipeline, chosen.options, chosen.fingerprint()
    evolution = Evolution(list(options.slots), chosen.tables(), inputs=fingerprint.inputs)
    with claim(out, EVOLUTION_FILE):
        folder = Folder(out, evolution, fingerprint)
        client = Client(pipeline.llm, folder=out / "llm") if pipeline.llm else None
        record = Record(client, pipeline, options.slots, folder.stored)
        evolution.candidates.append(Candidate(0, 0, "start", [], record.task.start))

        def report(activity: str) -> None:
            if watch:
                watch(evolution, activity)

        def checkpoint(activity: str) -> None:
            evolution.usage = client.usage() if client else dict(NO_USAGE)
            folder.publish()
            report(activity)

        setup = Setup(attrs.evolve(pipeline, llm=None), chosen.attachments, options.repeats)
        judge = Judge(options, chosen.trials, Runner(setup, workers, folder, report), evolution)
        lab = Laboratory(record, judge, client, checkpoint)
        checkpoint("running the starting rule")
        judge.calibrate()
        evolution.ending = _breed(chosen.evolver, lab)
        checkpoint("validating the finalists")
        winner = judge.choose()
        if winner is not judge.start or test_start:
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
    return EXHAUSTED if lab.remaining else SPENT
