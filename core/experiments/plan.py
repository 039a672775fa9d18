"""An experiment with every pipeline resolved, so that a fault in the file stops it at once."""

import hashlib
import re
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from typing import Any

import attrs

from heurion.batch.design import DEFAULT_VARIANT, Design
from heurion.batch.instances import InstanceFile, find_instances
from heurion.batch.manifest import INSTANCE, Cell, Manifest
from heurion.batch.workers.attachments import Attachments, named_files
from heurion.errors import InputError
from heurion.experiments.best_known import BestKnown
from heurion.io.files import Source
from heurion.pipeline import Pipeline, Settings
from heurion.pipeline.options import as_table
from heurion.pipeline.registry import Registry
from heurion.solving.inputs import name_problem

MAX_RUNS = 1_000_000


@attrs.frozen(eq=False)
class Setup:
    """A cell, and all that it takes to compute its runs."""

    cell: Cell
    instance: InstanceFile
    pipeline: Pipeline
    attachments: Attachments

    @property
    def threads(self) -> int:
        return self.pipeline.budget.threads or 1


def plan(design: Design, registry: Registry, earlier: Manifest) -> list[Setup]:
    """Ordered by instance, grid values and variant."""
    instances = list(_keep_names(find_instances(design.base, registry), earlier.instances()))
    if (count := len(instances) * design.runs_an_instance) > MAX_RUNS:
        raise InputError(f"this would be {count:,} runs, and the limit is {MAX_RUNS:,}")
    planner = _Planner(design, registry)
    return [setup for instance in instances for setup in planner.setups(instance)]


def _keep_names(instances: list[InstanceFile], earlier: dict[str, str]) -> Iterator[InstanceFile]:
    """Whether a file is `la01` or `edata/la01` depends on its company. In a folder it stays one."""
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


class _Planner:
    def __init__(self, design: Design, registry: Registry) -> None:
        self._design, self._registry = design, registry
        table = design.options.best_known
        self._best_known = BestKnown.read(Source.open(table)) if table else None
        self._open = cache(Source.open)
        self._version = version("heurion")

    def setups(self, instance: InstanceFile) -> list[Setup]:
        setups, named = [], Settings()
        for grid, variant, settings in self._design.pipelines(instance.name):
            if "problem.name" not in settings and not named:
                found = name_problem(instance.open(), settings, self._registry)
                named = Settings({"problem.name": found["problem.name"]})
            # Runs go side by side, so each has one thread unless it asks for more.
            settings = Settings.of({"budget.threads": 1}) + named + settings
            try:
                pipeline = Pipeline.resolve(settings, self._registry)
            except InputError as error:
                where = "" if variant == DEFAULT_VARIANT else f"variant {variant!r}: "
                raise InputError(where + error.cause, error.file, error.line) from None
            setups.append(self._setup(instance, grid, variant, pipeline))
        return setups

    def _setup(
        self, instance: InstanceFile, grid: dict[str, Any], variant: str, pipeline: Pipeline
    ) -> Setup:
        files = {key: self._open(path) for key, path in named_files(pipeline).items()}
        inputs = self._inputs(instance, pipeline)
        inputs |= {f"{table}.{key}": f"sha256:{f.sha256}" for (table, key), f in files.items()}
        known, problem = self._best_known, pipeline.problem
        cell = Cell(
            instance=instance.name,
            variant=variant,
            grid=grid,
            seeds=list(self._design.options.seeds),
            folder=_folder(instance.name, variant, grid),
            maximize=problem.maximize,
            best_known=known.look_up(instance.parts, as_table(problem)) if known else None,
            inputs=inputs,
        )
        return Setup(cell, instance, pipeline, files)

    def _inputs(self, instance: InstanceFile, pipeline: Pipeline) -> dict[str, Any]:
        """What decides the results. Files count by content, so that a folder can be moved."""
        tables = pipeline.tables()
        tables["rules"] = {
            slot: f"sha256:{digest(repr(rule.program))}" for slot, rule in pipeline.rules.items()
        }
        tables.pop("llm", None)
        if (llm := pipeline.llm) and pipeline.asks_model:
            # Not caps and timeouts, which people raise in order to go on.
            tables["llm"] = {"model": llm.identity, "temperature": llm.temperature}
        inputs = {"Heurion's version": self._version, INSTANCE: f"sha256:{instance.sha256}"}
        for table, plugin in pipeline.plugins.items():
            if table in tables and (code := self._registry.digest_of(plugin)):
                inputs[f"the {table}'s plugin file"] = f"sha256:{code}"
        return inputs | {f"{table}.{k}": v for table in tables for k, v in tables[table].items()}


def _folder(instance: str, variant: str, grid: dict[str, Any]) -> str:
    values = (f"{key}={file_name(str(grid[key]))}" for key in sorted(grid))
    leaf = ",".join([file_name(variant), *values])
    if len(leaf) > 120:
        leaf = file_name(leaf)
    return "/".join(["runs", *map(file_name, instance.split("/")), leaf])


def file_name(text: str) -> str:
    """Safe and distinct on any file system, also on one that ignores letter case."""
    is_device = re.match(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", text)  # on Windows
    if re.fullmatch(r"[a-z0-9_]([a-z0-9_.-]{0,78}[a-z0-9_])?", text) and not is_device:
        return text
    readable = re.sub(r"[^A-Za-z0-9_-]+", "_", text)[:60]
    return f"{readable}~{digest(text)[:8]}"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()
