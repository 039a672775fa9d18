"""An experiment whose runs are whole evolutions: one for each variant, grid value and seed."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from time import perf_counter
from typing import Any

import attrs

from heurion.batch.design import Design, fill, naming_variant
from heurion.batch.fingerprint import DIGEST
from heurion.batch.folder import ResultFolder
from heurion.batch.locking import EXPERIMENT_FILE, claim
from heurion.batch.manifest import INSTANCE, Cell, cell_folder
from heurion.batch.records import Experiment
from heurion.batch.watcher import Watcher
from heurion.batch.workers import Workers, open_workers
from heurion.batch.workers.base import SchedulerLost
from heurion.evolution.configuration import Configuration
from heurion.evolution.evolve import ENDINGS, conduct
from heurion.io import StrPath
from heurion.llm import CapReached, after_spending
from heurion.pipeline import Registry, Setting, Settings, installed
from heurion.solving.result import Result

CASE = "test instances"
"""What stands in the place of an instance's name."""


def compare(
    pipeline: StrPath | Mapping[str, Any],
    out: StrPath,
    *,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    watcher: Watcher | None = None,
    registry: Registry | None = None,
) -> Experiment:
    """Runs the evolutions that the folder `out` lacks. The arguments are those of `heurion.run`.

    A run's objective is its winner's mean on the test instances. Each of `run.seeds` becomes
    `evolve.seed`, so all variants meet the same instances with the same seed.
    """
    registry, watcher, out = registry or installed(), watcher or Watcher(), Path(out)
    file, overrides = Settings.gather(pipeline), Settings.gather(settings)
    design = Design.of(file, overrides, ("evolve", "evolver"))
    cells = list(_cells(design, registry))
    models = [chosen.pipeline.llm for _, by_seed in cells for chosen in by_seed.values()]
    workers = open_workers(jobs=jobs, scheduler=scheduler, registry=registry, models=models)
    with workers, claim(out, EXPERIMENT_FILE):
        folder, seeds = ResultFolder(out, watcher), design.options.seeds
        cells = [(_admit(folder, cell, by_seed[seeds[0]]), by_seed) for cell, by_seed in cells]
        folder.open([cell for cell, _ in cells])
        wanted = [(cell, seed, by_seed[seed]) for seed in seeds for cell, by_seed in cells]
        pending = [run for run in wanted if not folder.has(*run[:2])]
        watcher.begin(len(wanted), len(pending))
        try:
            for cell, seed, chosen in pending:
                try:
                    result = _evolve(chosen, out, out / cell.folder / f"seed-{seed}", workers)
                except SchedulerLost:
                    raise
                except Exception as error:
                    folder.store_failure(cell, seed, error)
                else:
                    folder.store(cell, seed, result.to_json())
        finally:
            experiment = folder.tabulate()
    return experiment


def _cells(design: Design, registry: Registry) -> Iterator[tuple[Cell, dict[int, Configuration]]]:
    """Yields each cell, with the configuration of its evolution for each seed."""
    seeds = design.options.seeds
    for grid, variant, settings in design.pipelines(CASE):
        if "evolve.seed" in settings:
            raise settings["evolve.seed"].error("list the evolutions' seeds in run.seeds instead")
        by_seed = {}
        for seed in seeds:
            own = fill(settings.without("run"), "{seed}", str(seed))
            own["evolve.seed"] = Setting(seed)
            with naming_variant(variant):
                by_seed[seed] = Configuration.resolve(own, registry)
        cell = Cell(
            instance=CASE,
            variant=variant,
            grid=grid,
            seeds=list(seeds),
            folder=cell_folder("evolutions", variant, grid),
            maximize=by_seed[seeds[0]].pipeline.problem.maximize,
        )
        yield cell, by_seed


def _admit(folder: ResultFolder, cell: Cell, chosen: Configuration) -> Cell:
    """Checks a cell against the stored results by all inputs that its seeds share."""
    fingerprint = chosen.fingerprint()
    del fingerprint.inputs["evolve.seed"]
    fingerprint.inputs[INSTANCE] = DIGEST
    return folder.admit(cell, fingerprint)


def _evolve(chosen: Configuration, experiment: Path, out: Path, workers: Workers) -> Result:
    if llm := chosen.pipeline.llm:  # the caps are on the whole experiment
        others = set(experiment.glob("runs/*/*/seed-*/llm")) - {out / "llm"}
        pipeline = attrs.evolve(chosen.pipeline, llm=after_spending(llm, others))
        chosen = attrs.evolve(chosen, pipeline=pipeline)
    began = perf_counter()
    try:
        evolution = conduct(chosen, out, workers, None, test_start=True)
    except CapReached:
        evolution = None
    if evolution is None or evolution.ending not in ENDINGS:  # it would have had fewer evaluations
        raise CapReached("the experiment has reached a cap in [llm]; raise it to go on")
    assert evolution.test is not None
    seconds, objective = round(perf_counter() - began, 3), evolution.test.winner
    return Result(
        problem=chosen.pipeline.problem.name,
        objective=objective,
        seconds=seconds,
        iterations=evolution.evaluations,
        seed=chosen.options.seed,
        threads=1,
        pipeline=evolution.pipeline,
        rules=evolution.pipeline["rules"],
        usage=evolution.usage,
        notes={"gain": evolution.test.gain, "verdict": evolution.verdict},
        versions={"heurion": evolution.version},
        trace=[[seconds, evolution.evaluations, objective]],
        solution=evolution.best.code,
    )
