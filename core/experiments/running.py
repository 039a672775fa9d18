"""`heurion run` as a function."""

import itertools
import warnings
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from heurion.batch.design import Design
from heurion.batch.folder import ResultFolder, lock
from heurion.batch.manifest import NAME, Manifest
from heurion.batch.records import Experiment, Failure, Run
from heurion.batch.workers import Workers, finished, open_workers
from heurion.errors import InputError
from heurion.experiments.advice import AdviceStore
from heurion.experiments.plan import Setup, plan
from heurion.experiments.task import Task
from heurion.io.files import StrPath
from heurion.pipeline import Settings
from heurion.pipeline.options import as_table
from heurion.pipeline.registry import Registry, installed

Job = tuple[Setup, int]
"""A run to be made: its setup and its seed."""


class Watcher:
    """Is told how an experiment goes. This one only warns of failures."""

    def begin(self, planned: int, pending: int) -> None: ...

    def remark(self, text: str) -> None: ...

    def finished(self, outcome: Run | Failure) -> None:
        if isinstance(outcome, Failure):
            warnings.warn(f"{outcome.label} failed: {outcome.error}", stacklevel=2)


def run(
    pipeline: StrPath | Mapping[str, Any],
    out: StrPath,
    *,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    watcher: Watcher | None = None,
    registry: Registry | None = None,
) -> Experiment:
    """Makes those runs of an experiment that the folder `out` lacks, and returns all that it holds.

    `pipeline` is a TOML file or its tables, and `settings` overrides it by dotted key. At most
    `jobs` runs go at once, on this machine or on the Dask cluster at the address `scheduler`.
    A run that fails raises nothing: it is listed in the experiment's `failures`.
    """
    registry, watcher, out = registry or installed(), watcher or Watcher(), Path(out)
    overrides = Settings.of(settings or {})
    overrides.refuse_typed("evolve", "evolver", since="it is for `heurion evolve`")
    design = Design.of(Settings.gather(pipeline), overrides)
    setups = plan(design, registry, Manifest.load(out) if (out / NAME).exists() else Manifest())
    models = [setup.pipeline.llm for setup in setups if setup.pipeline.llm]
    secrets = {str(value) for model in models for value in as_table(model).values()}
    workers = open_workers(jobs=jobs, scheduler=scheduler, registry=registry, secrets=secrets)
    with workers:
        if scheduler is None and (most := max(s.threads for s in setups)) > workers.cores:
            raise InputError(f"budget.threads is {most}, but there are only {workers.cores} cores")
        with lock(out):
            folder = ResultFolder(out, [setup.cell for setup in setups])
            planned = list(interleave(setups, design.options.seeds))
            pending = [(setup, seed) for setup, seed in planned if not folder.has(setup.cell, seed)]
            watcher.begin(len(planned), len(pending))
            if design.options.best_known:
                _remark_on_unknown(setups, watcher)
            # All advice comes first: preparing it takes a core, which a timed run would miss.
            advice = AdviceStore(out, watcher.remark)
            unfinished = {setup for setup, _ in pending}
            advice.prepare(setup for setup in setups if setup in unfinished)
            try:
                for outcome in _work_off(pending, folder, workers, advice):
                    watcher.finished(outcome)
            finally:
                experiment = folder.tabulate()
    return experiment


def interleave(setups: Sequence[Setup], seeds: Sequence[int]) -> Iterator[Job]:
    """The variants of a case run back to back and take turns to lead, so drift favours none.

    Seeds are the outer loop, so that an experiment cut short still covers every case.
    """
    by_case = itertools.groupby(setups, lambda setup: setup.cell.case)
    cases = [list(variants) for _, variants in by_case]
    for round_, seed in enumerate(seeds):
        for place, variants in enumerate(cases):
            lead = (round_ + place) % len(variants)
            yield from ((setup, seed) for setup in variants[lead:] + variants[:lead])


def _work_off(
    pending: Sequence[Job], folder: ResultFolder, workers: Workers, advice: AdviceStore
) -> Iterator[Run | Failure]:
    running: dict[Future[str], Job] = {}

    def has_room(threads: int) -> bool:
        busy = sum(setup.threads for setup, _ in running.values())
        return not running or (len(running) < workers.jobs and busy + threads <= workers.cores)

    def collect() -> Iterator[Run | Failure]:
        for future in finished(running):
            setup, seed = running.pop(future)
            if error := future.exception():
                yield folder.store_failure(setup.cell, seed, error)
            else:
                yield folder.store(setup.cell, seed, future.result())

    for setup, seed in pending:
        while not has_room(setup.threads):
            yield from collect()
        try:
            task = Task.of(setup, seed, advice.for_setup(setup))
        except Exception as error:
            yield folder.store_failure(setup.cell, seed, error)
        else:
            running[workers.submit(task)] = setup, seed
    while running:
        yield from collect()


def _remark_on_unknown(setups: Sequence[Setup], watcher: Watcher) -> None:
    cells = (setup.cell for setup in setups)
    if names := list(dict.fromkeys(cell.case for cell in cells if cell.best_known is None)):
        more = f" and {len(names) - 5} more" if len(names) > 5 else ""
        watcher.remark(f"no best known value, so no gap, for {', '.join(names[:5])}{more}")
