"""`heurion run` as a function."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from heurion.batch.design import Design, compares_evolutions
from heurion.batch.folder import ResultFolder
from heurion.batch.locking import EXPERIMENT_FILE, claim
from heurion.batch.records import Experiment
from heurion.batch.watcher import Watcher
from heurion.batch.workers import Workers, open_workers
from heurion.errors import InputError
from heurion.experiments.advice import AdviceStore
from heurion.experiments.call import RunCall
from heurion.experiments.cells import PreparedCell, prepare_cells
from heurion.experiments.comparison import setting_of
from heurion.io import StrPath
from heurion.pipeline import Registry, Settings, installed

MAX_NAMES_SHOWN = 5
CellAndSeed = tuple[PreparedCell, int]
"""What names one run."""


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
    file, overrides = Settings.gather(pipeline), Settings.of(settings or {})
    if compares_evolutions(file + overrides):
        raise InputError("this pipeline compares evolutions: call heurion.evolution.compare")
    overrides.refuse_typed("evolve", "evolver", since="it is for `heurion evolve`")
    design = Design.of(file, overrides)
    cells = prepare_cells(design, registry, ResultFolder(out, watcher).earlier)
    models = [each.pipeline.llm for each in cells]
    workers = open_workers(jobs=jobs, scheduler=scheduler, registry=registry, models=models)
    threads = max(each.pipeline.budget.threads or 1 for each in cells)
    if scheduler is None and threads > (cores := sum(workers.machines().values())):
        raise InputError(f"budget.threads is {threads}, but there are only {cores} cores")
    with workers, claim(out, EXPERIMENT_FILE):
        folder = ResultFolder(out, watcher)
        cells = [attrs.evolve(c, cell=folder.admit(c.cell, c.fingerprint)) for c in cells]
        folder.open([each.cell for each in cells])
        wanted = list(interleave(cells, design.options.seeds))
        pending = [(each, seed) for each, seed in wanted if not folder.has(each.cell, seed)]
        watcher.begin(len(wanted), len(pending))
        if design.options.best_known:
            _remark_on_unknown(cells, watcher)
        # All advice comes first: preparing it takes a core, which a timed run would miss.
        advice = AdviceStore(out, watcher.remark)
        unfinished = {each for each, _ in pending}
        advice.prepare(each for each in cells if each in unfinished)
        try:
            _run_all(pending, folder, workers, advice)
        finally:
            experiment = folder.tabulate()
    return experiment


def interleave(cells: Sequence[PreparedCell], seeds: Sequence[int]) -> Iterator[CellAndSeed]:
    """Yields each cell with each seed, in an order in which drift in speed favours no variant.

    The variants of a case run back to back and take turns to lead. Seeds are the outer loop, so
    that an experiment that is cut short still covers every case.
    """
    cases = defaultdict(list)
    for each in cells:
        cases[each.cell.instance, setting_of(each.cell)].append(each)
    for round_, seed in enumerate(seeds):
        for place, variants in enumerate(cases.values()):
            lead = (round_ + place) % len(variants)
            yield from ((each, seed) for each in variants[lead:] + variants[:lead])


def _run_all(
    pending: Sequence[CellAndSeed], folder: ResultFolder, workers: Workers, advice: AdviceStore
) -> None:
    def calls() -> Iterator[RunCall]:
        for each, seed in pending:
            try:
                yield RunCall.of(each, seed, advice.for_cell(each))
            except Exception as error:
                folder.store_failure(each.cell, seed, error)

    for call, future in workers.run_all(calls(), lambda call: call.pipeline.budget.threads or 1):
        if error := future.exception():
            folder.store_failure(call.cell, call.seed, error)
        else:
            folder.store(call.cell, call.seed, future.result())


def _remark_on_unknown(cells: Sequence[PreparedCell], watcher: Watcher) -> None:
    if names := list(dict.fromkeys(c.cell.point for c in cells if c.cell.best_known is None)):
        shown, rest = names[:MAX_NAMES_SHOWN], names[MAX_NAMES_SHOWN:]
        more = f" and {len(rest)} more" if rest else ""
        watcher.remark(f"no best known value, so no gap, for {', '.join(shown)}{more}")
