"""The settings of an evolution for which the user gives nothing but instance files."""

import math
from collections.abc import Sequence
from typing import Any

from heurion.batch.instances import InstanceFile, find_instances
from heurion.contracts import Problem
from heurion.errors import InputError
from heurion.io.files import Source, StrPath
from heurion.pipeline import Settings
from heurion.pipeline.pipeline import choose
from heurion.pipeline.registry import Registry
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
    listed = Settings.of({"instances": [str(path) for path in paths]})
    files = find_instances(listed, registry, "instances")
    named, problem = _common_problem(files, overrides, registry)
    settings = Settings.of(problem.defaults).table("breed")
    fewest = 1 if problem.offers("vary") else 2
    if len(files) < 3 * fewest:
        raise InputError(
            f"give at least {3 * fewest} files, not {len(files)}: a rule is bred on some,"
            " chosen on others and tested on the rest"
        )
    names = [
        file.origin.name if isinstance(file.origin, Source) else str(file.origin) for file in files
    ]
    held = max(fewest, len(files) // HELD_OUT)
    train, validation, test = names[: -2 * held], names[-2 * held : -held], names[-held:]
    chosen: dict[str, Any] = {
        "evolve": {"train": train, "validation": validation, "test": test},
        "evolver": {},
    }
    if problem.offers("vary"):
        chosen["evolve"]["variations"] = math.ceil(TRAINING_INSTANCES / len(train))
    if not overrides.table("llm"):
        modelless = (name for name, kind in registry["evolver"].items() if not kind.uses_model)
        chosen["evolver"]["name"] = next(modelless, None)
        chosen["evolve"]["evaluations"] = EVALUATIONS_WITHOUT_MODEL
    return (settings + Settings.of(chosen)).overridden(named)


def _common_problem(
    files: Sequence[InstanceFile], settings: Settings, registry: Registry
) -> tuple[Settings, Problem[object, object]]:
    """Returns the first of the files' problems that reads them all, and settings that name it."""
    guesses = (name_problem(file.open(), settings, registry) for file in files)
    errors = []
    for named in {guess["problem.name"].value: guess for guess in guesses}.values():
        problem = choose("problem", named, registry)
        try:
            for file in files:
                problem.read(file.open())
        except InputError as error:
            errors.append(error)
        else:
            return named, problem
    raise errors[-1]
