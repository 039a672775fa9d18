"""Evolves a rule for a user's own solver, which only has to give it a score."""

import inspect
import math
import pickle
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

import attrs
import cloudpickle
import numpy as np

from heurion.batch.fingerprint import DIGEST, digest
from heurion.contracts import Metaheuristic, Objective, Problem, Search, levels_of, option
from heurion.errors import InputError
from heurion.evolution.configuration import Configuration
from heurion.evolution.evolve import Watch, start_evolution
from heurion.evolution.history import Evolution
from heurion.io import Source, StrPath
from heurion.pipeline import Registry, Settings
from heurion.rules import Rule, Slot

Instances = int | Sequence[Any] | None


def evolve_rule(
    slot: Slot,
    score: Callable[[Rule, Any], Objective],
    out: StrPath,
    *,
    start: str | None = None,
    train: Instances = None,
    validation: Instances = None,
    test: Instances = None,
    description: str = "",
    maximize: bool = False,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    watch: Watch | None = None,
    plugins: Iterable[StrPath | type] = (),
) -> Evolution:
    """Evolves a rule for `slot`, and writes the winner to `out`/best.py.

    `score(rule, instance)` says how well a rule does, and must give the same number every time.
    Lower is better unless `maximize` is set. `train`, `validation` and `test` each list picklable
    instances, or say how many random seeds to pass as the instances.

    `start` is the text of the rule to beat: by default the slot's own, or else a constant.
    `description` tells the model about the problem. `settings` has the tables `llm`, `evolve` and
    `evolver`, and `plugins` any files or classes that they name. The other arguments are those of
    `heurion.evolve`.
    """
    chosen = Settings.of(settings or {})
    for key in chosen.without("llm", "evolve", "evolver"):
        raise InputError(f"{key} has no effect here: settings takes llm, evolve and evolver")
    fixed: dict[str, Any] = {
        "problem": {"name": _Scored.name, "description": description, "score": _digest_of(score)},
        "problem.goal": "maximize" if maximize else "minimize",
        "solver.name": _Scored.name,
        "budget.iterations": 1,
    }
    registry, sources = Registry([*plugins, *_plugins_for(slot, score, maximize)]), {}
    for split, given in {"train": train, "validation": validation, "test": test}.items():
        if given is None or isinstance(given, int | np.integer):
            fixed[f"evolve.{split}"] = given
        else:
            fixed[f"evolve.{split}"] = len(given)
            sources[split] = [
                Source(f"{split}[{i}]", cloudpickle.dumps(each)) for i, each in enumerate(given)
            ]
    with TemporaryDirectory() as folder:
        if start or not slot.default:
            constant = f"def {slot.name}():\n    return {', '.join('0' * len(slot.outputs))}"
            text = slot.compile(start or constant, "start").text
            fixed[f"rules.{slot.name}"] = path = Path(folder, "start.py")
            path.write_text(text, encoding="utf-8")
        configuration = Configuration.resolve(chosen + Settings.of(fixed), registry, **sources)
    return start_evolution(configuration, Path(out), jobs, scheduler, watch)


@attrs.frozen
class _Scored(Problem[Any, Objective]):
    """A problem whose solution is the score itself. Its options serve only the fingerprint."""

    name: ClassVar[str] = "scored-rule"

    description: str = option()
    score: str = option()
    goal: str = option()

    def describe(self) -> str:
        return self.description or f"Find the rule that will {self.goal} a score."

    def read(self, source: Source) -> Any:
        return pickle.loads(source.data)  # only what `evolve_rule` has just pickled

    def generate(self, rng: np.random.Generator) -> int:
        return int(rng.integers(2**31))

    def check(self, instance: Any, solution: Objective) -> Objective:
        return solution


def _plugins_for(slot: Slot, score: Callable[[Rule, Any], Objective], up: bool) -> list[type]:
    """Returns a problem and a solver that stand for the user's function."""

    class Scored(_Scored):
        maximize = up

    class Scorer(Metaheuristic):
        name = _Scored.name
        slots = (slot,)

        def solve(self, search: Search) -> None:
            try:
                levels = levels_of(score(search.rules[slot.name], search.instance))
            except Exception as error:  # a strange rule may well trip the function
                place = traceback.extract_tb(error.__traceback__)[-1]
                raise InputError(f"{place.name}, line {place.lineno}, raised {error!r}") from None
            if not all(isinstance(x, int | float) and math.isfinite(x) for x in levels):
                raise InputError(f"the score must be a finite number, not {levels[0]!r}")
            search.offer(levels, levels)

    return [Scored, Scorer]


def _digest_of(score: Callable[..., Any]) -> str:
    """Returns a digest of the function's own text, so that an edit is noticed."""
    function = getattr(score, "func", score)  # that of a `functools.partial`
    try:
        return DIGEST + digest(inspect.getsource(function))
    except (OSError, TypeError):  # it was typed at a prompt, or is a callable object
        return str(getattr(function, "__qualname__", type(function).__qualname__))
