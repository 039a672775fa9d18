"""The tables `[run]`, `[variants]` and `[grid]`: which pipelines an experiment compares."""

import itertools
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import attrs

from heurion.batch.instances import data_folder
from heurion.contracts import option
from heurion.errors import InputError, unknown
from heurion.io.stored import plain
from heurion.llm import CAPS
from heurion.pipeline import Setting, Settings, configure
from heurion.pipeline.pipeline import TABLES

DEFAULT_VARIANT = "default"


@attrs.frozen
class RunOptions:
    """What `heurion run` does with the pipeline."""

    seeds: tuple[int, ...] = option((1,), "Each variant runs once with each of these.")
    variants: tuple[str, ...] | None = option(None, "Runs only these of the variants.")
    data: Path | None = option(None, "The folder that `{data}` stands for in other settings.")
    best_known: Path | None = option(None, "A table of best known values, which adds the gap.")

    def __attrs_post_init__(self) -> None:
        if not self.seeds or min(self.seeds) < 0 or len(set(self.seeds)) < len(self.seeds):
            raise ValueError("seeds must be a list of different whole numbers from 0")
        if self.variants == ():
            raise ValueError("variants must name at least one variant")


@attrs.frozen
class Design:
    """The settings that all runs share, those of each variant, and the grid's values."""

    options: RunOptions
    base: Settings
    variants: dict[str, Settings]
    axes: dict[str, list[Setting]]

    @classmethod
    def of(cls, file: Settings, overrides: Settings, more: tuple[str, ...] = ()) -> Self:
        """Reads a file's design. An override of a key in the grid replaces its values there.

        Variants and the grid may set the tables of a pipeline, and those that `more` names.
        """
        narrowed = {f"grid.{k}": _listed(s) for k, s in overrides.items() if f"grid.{k}" in file}
        settings = _with_data(file + overrides + Settings(narrowed))
        options = configure(RunOptions, "run", settings.table("run"))
        tables = TABLES + more
        variants = _variants(settings.table("variants"), tables)
        for name in options.variants or ():
            if name not in variants:
                raise settings["run.variants"].error(unknown("variant", name, variants))
        if options.variants:
            variants = {name: keys for name, keys in variants.items() if name in options.variants}
        axes = {key: _axis(key, each, tables) for key, each in settings.table("grid").items()}
        for name, variant in variants.items():
            for key in variant.keys() & axes.keys():
                raise variant[key].error(f"both the grid and the variant {name!r} set {key}")
        for key in overrides:
            if all(key in variant for variant in variants.values()):
                raise InputError(
                    f"every variant has its own {key}; to change one, set variants.NAME.{key}"
                )
        base = {k: s for k, s in settings.items() if not k.startswith(("variants.", "grid."))}
        return cls(options, Settings(base), variants, axes)

    @property
    def runs_per_instance(self) -> int:
        """The number of grid points, times variants, times seeds."""
        points = math.prod(map(len, self.axes.values()))
        return points * len(self.variants) * len(self.options.seeds)

    def pipelines(self, instance: str) -> Iterator[tuple[dict[str, Any], str, Settings]]:
        """Yields the grid values, the variant's name and the settings of each pipeline."""
        # The caps are on the whole experiment, so they hold for a variant with another backend too.
        caps = Settings({k: s for k, s in self.base.items() if k.removeprefix("llm.") in CAPS})
        for values in itertools.product(*self.axes.values()):
            point = Settings(zip(self.axes, values, strict=True))
            grid = json.loads(json.dumps({k: s.value for k, s in point.items()}, default=plain))
            for name, variant in self.variants.items():
                settings = caps + self.base.overridden(variant + point)
                yield grid, name, fill(settings, "{instance}", instance)


@contextmanager
def naming_variant(variant: str) -> Iterator[None]:
    """Puts the variant's name before the message of an `InputError`."""
    try:
        yield
    except InputError as error:
        where = "" if variant == DEFAULT_VARIANT else f"variant {variant!r}: "
        raise InputError(where + error.cause, error.file, error.line) from None


def _variants(table: Settings, tables: tuple[str, ...]) -> dict[str, Settings]:
    variants: dict[str, Settings] = {}
    for key, setting in table.items():
        if setting.value == {}:
            variants.setdefault(key, Settings())
            continue
        # A name may hold dots, as gpt-4.1 does, so it ends where a table's name begins.
        parts = key.split(".")
        cut = next((i for i in range(1, len(parts) - 1) if parts[i] in tables), 0)
        name, rest = ".".join(parts[:cut]), ".".join(parts[cut:])
        if not cut:
            raise setting.error(_misplaced(key, "variants.NAME", "solver.name", tables))
        if rest == "problem.instances":
            raise setting.error(
                "variants are compared on the same instances; list them in [problem]"
            )
        variants.setdefault(name, Settings())[rest] = setting
    return variants or {DEFAULT_VARIANT: Settings()}


def _axis(key: str, setting: Setting, tables: tuple[str, ...]) -> list[Setting]:
    table, dot, _ = key.partition(".")
    if table not in tables or not dot or key == "problem.instances":
        raise setting.error(_misplaced(key, "grid", "problem.k", tables))
    if not isinstance(setting.value, list | tuple | range) or not setting.value:
        raise setting.error(f"grid.{key} must be a list of values, not {setting.value!r}")
    values = list(setting.value)
    if len(set(map(repr, values))) < len(values):
        raise setting.error(f"grid.{key} has a value twice")
    return [Setting(value, setting.file, setting.line) for value in values]


def _listed(setting: Setting) -> Setting:
    return setting if isinstance(setting.value, list | tuple | range) else Setting([setting.value])


def _misplaced(key: str, table: str, example: str, tables: tuple[str, ...]) -> str:
    dotted = f"{table.partition('.')[0]}.{key}"
    return (
        f"unknown key {dotted!r}: the keys of [{table}] are dotted, like {example},"
        f" and begin with one of {', '.join(tables)}"
    )


def _with_data(settings: Settings) -> Settings:
    """Fills in `{data}`, except in `problem.instances`, where it would be read as a pattern."""
    return Settings(
        (key, _fill(setting, "{data}", str(data_folder(settings, setting))))
        if key != "problem.instances" and "{data}" in str(setting.value)
        else (key, setting)
        for key, setting in settings.items()
    )


def fill(settings: Settings, placeholder: str, text: str) -> Settings:
    """Returns the settings with a text in the place of a placeholder, in every string."""
    return Settings({key: _fill(setting, placeholder, text) for key, setting in settings.items()})


def _fill(setting: Setting, placeholder: str, text: str) -> Setting:
    def filled(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [filled(item) for item in value]
        return value.replace(placeholder, text) if isinstance(value, str) else value

    return attrs.evolve(setting, value=filled(setting.value), typed=filled(setting.typed))


def compares_evolutions(settings: Settings) -> bool:
    """Whether the runs of this experiment are whole evolutions, as it has no instances to solve."""
    return "problem.instances" not in settings and bool(settings.table("evolve"))
