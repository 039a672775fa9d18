"""Resolves every pipeline of an experiment, so that a fault in the file stops it at once."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import attrs

from heurion.batch.design import Design, naming_variant
from heurion.batch.fingerprint import DIGEST, Fingerprint, Inputs
from heurion.batch.instances import InstanceFile, find_instances
from heurion.batch.manifest import INSTANCE, Cell, cell_folder
from heurion.batch.workers.attachments import Attachments, named_files
from heurion.errors import InputError
from heurion.experiments.best_known import BestKnown
from heurion.io import Source
from heurion.pipeline import Pipeline, Registry, Settings, as_table
from heurion.solving.inputs import name_problem

MAX_RUNS = 1_000_000


@attrs.frozen(eq=False)
class PreparedCell:
    """A cell, and all that it takes to compute its runs."""

    cell: Cell
    instance: InstanceFile
    pipeline: Pipeline
    attachments: Attachments
    fingerprint: Fingerprint


def prepare_cells(
    design: Design, registry: Registry, earlier: Sequence[Cell]
) -> list[PreparedCell]:
    """Returns the experiment's cells, ordered by instance, grid values and variant."""
    digests = {cell.instance: cell.sha256 for cell in earlier}
    instances = list(_keep_names(find_instances(design.base, registry), digests))
    if (count := len(instances) * design.runs_per_instance) > MAX_RUNS:
        raise InputError(f"this would be {count:,} runs, and the limit is {MAX_RUNS:,}")
    table = design.options.best_known
    known = BestKnown.read(Source.open(table)) if table else None
    open_once = cache(Source.open)
    prepared = []
    for instance in instances:
        for grid, variant, pipeline in _pipelines(design, instance, registry):
            files = {key: open_once(path) for key, path in named_files(pipeline).items()}
            more: Inputs = {INSTANCE: DIGEST + instance.sha256}
            if (llm := pipeline.llm) and pipeline.asks_model:
                # Caps and timeouts are left out, since people raise them in order to go on.
                more |= {"llm.model": llm.identity, "llm.temperature": llm.temperature}
            problem = pipeline.problem
            cell = Cell(
                instance=instance.name,
                variant=variant,
                grid=grid,
                seeds=list(design.options.seeds),
                folder=cell_folder(instance.name, variant, grid),
                maximize=problem.maximize,
                best_known=known.look_up(instance.parts, as_table(problem)) if known else None,
            )
            fingerprint = Fingerprint.of(pipeline, files, registry, more)
            prepared.append(PreparedCell(cell, instance, pipeline, files, fingerprint))
    return prepared


def _keep_names(instances: list[InstanceFile], earlier: dict[str, str]) -> Iterator[InstanceFile]:
    """Reuses the names already stored, since short names depend on the other files listed."""
    taken = {instance.name for instance in instances}
    free = {
        (name.rpartition("/")[2], sha): name for name, sha in earlier.items() if name not in taken
    }
    for instance in instances:
        if earlier.get(instance.name) == instance.sha256:
            yield instance
        else:
            identity = instance.name.rpartition("/")[2], instance.sha256
            yield attrs.evolve(instance, name=free.pop(identity, instance.name))


def _pipelines(
    design: Design, instance: InstanceFile, registry: Registry
) -> Iterator[tuple[dict[str, Any], str, Pipeline]]:
    named = Settings()
    for grid, variant, settings in design.pipelines(instance.name):
        if "problem.name" not in settings and not named:
            found = name_problem(instance.open(), settings, registry)
            named = Settings({"problem.name": found["problem.name"]})
        # Runs go side by side, so each has one thread unless it asks for more.
        settings = Settings.of({"budget.threads": 1}) + named + settings
        with naming_variant(variant):
            pipeline = Pipeline.resolve(settings, registry)
        yield grid, variant, pipeline
