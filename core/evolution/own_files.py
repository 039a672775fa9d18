"""The settings of an evolution for which the user gives nothing but instance files."""

import math
from collections.abc import Sequence
from typing import Any

from heurion.batch.design import fill
from heurion.batch.instances import find_instances
from heurion.contracts import Problem
from heurion.errors import InputError
from heurion.evolution.trials import DATE, DATE_PLACEHOLDER, date_in, dated, uses_dates
from heurion.io import Source, StrPath
from heurion.pipeline import Registry, Settings, choose
from heurion.solving.inputs import name_problem

HELD_OUT = 4
"""One file in this many is for validation, and another is for the test."""
TRAINING_INSTANCES = 48
"""With fewer training files than this, variations of them make up the number."""
EVALUATIONS_WITHOUT_MODEL = 1000


def settings_for(paths: Sequence[StrPath], overrides: Settings, registry: Registry) -> Settings:
    """Returns settings that train on the first files, validate on the next and test on the last.

    The problem's `defaults` under `breed` say what to evolve. Without a model, the evolver is one
    that needs none.
    """
    for key, setting in overrides.table("problem").items():
        if isinstance(text := setting.typed or setting.value, str) and DATE.match(text):
            raise InputError(
                f"problem.{key} would be the same day for all files. Put each file's own date into"
                f' its name, and set problem.{key}="{DATE.sub(DATE_PLACEHOLDER, text)}"'
            )
    listed = Settings.of({"instances": [str(path) for path in paths]})
    files = [file.open() for file in find_instances(listed, registry, "instances")]
    problem = _common_problem(files, overrides, registry)
    fewest = 1 if problem.offers("vary") else 2
    if len(files) < 3 * fewest:
        raise InputError(
            f"give at least {3 * fewest} files, not {len(files)}: a rule is bred on some,"
            " chosen on others and tested on the rest"
        )
    names, held = [file.name for file in files], max(fewest, len(files) // HELD_OUT)
    chosen: dict[str, Any] = {
        "problem.name": problem.name,
        "evolve.train": names[: -2 * held],
        "evolve.validation": names[-2 * held : -held],
        "evolve.test": names[-held:],
    }
    if problem.offers("vary"):
        chosen["evolve.variations"] = math.ceil(TRAINING_INSTANCES / (len(files) - 2 * held))
    if not overrides.table("llm"):
        modelless = (name for name, kind in registry["evolver"].items() if not kind.uses_model)
        chosen["evolver.name"] = next(modelless, None)
        chosen["evolve.evaluations"] = EVALUATIONS_WITHOUT_MODEL
    usual = Settings.of(problem.defaults).table("breed")
    return (usual + Settings.of(chosen)).overridden(overrides)


def _common_problem(
    files: Sequence[Source], settings: Settings, registry: Registry
) -> Problem[Any, Any]:
    """Returns the first of the files' problems that reads them all."""
    names = []
    for file in files:
        date = date_in(file.name) if uses_dates(settings) else ""
        own = fill(settings, DATE_PLACEHOLDER, date)
        names.append(name_problem(file, own, registry)["problem.name"].value)
    errors = []
    for name in dict.fromkeys(names):
        named = settings + Settings.of({"problem.name": name})
        problem: Problem[Any, Any] = choose("problem", named, registry)
        try:
            for file in files:
                dated(problem, file.name).read(file)
        except InputError as error:
            errors.append(error)
        else:
            return problem
    raise errors[-1]
