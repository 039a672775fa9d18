"""A model's advice: asked for once per instance, kept in the folder, and shared by all seeds."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import attrs

from heurion.batch.fingerprint import digest
from heurion.batch.manifest import file_name
from heurion.contracts import Advice, Clock
from heurion.errors import InputError
from heurion.experiments.cells import PreparedCell
from heurion.io import Source, write_atomically
from heurion.io.stored import Format, to_json
from heurion.llm import CapReached, after_spending
from heurion.solving.inputs import read_instance
from heurion.solving.runner import consult

SEED = 1
"""Fixed, so that the advice does not depend on which seeds run first."""


@attrs.frozen(eq=False)
class SharedAdvice:
    """Advice that several runs use, and what preparing it took."""

    key: str
    """Equal for the runs that share it."""
    advice: Advice
    usage: dict[str, Any] | None
    seconds: float
    """What preparing it took, less the wait for the model. Each run is charged with this."""


_FORMAT = Format(SharedAdvice, "stored advice (delete it to prepare it again)")


class AdviceStore:
    """Asks models from this process, so that no worker needs a key."""

    def __init__(self, folder: Path, remark: Callable[[str], None]) -> None:
        self._folder, self._remark = folder, remark
        self._outcomes: dict[str, SharedAdvice | Exception] = {}

    def prepare(self, cells: Iterable[PreparedCell]) -> None:
        """Loads or asks for the advice of each cell whose advisor uses a model."""
        for prepared in cells:
            if (key := _key(prepared)) and key not in self._outcomes:
                path = self._folder / "advice" / f"{key}.json"
                stored = _FORMAT.read(Source.open(path)) if path.exists() else None
                self._outcomes[key] = stored or self._ask(prepared, path)

    def for_cell(self, prepared: PreparedCell) -> SharedAdvice | None:
        """Returns a cell's advice, or raises what went wrong when it was prepared."""
        outcome = self._outcomes[key] if (key := _key(prepared)) else None
        if isinstance(outcome, Exception):
            raise outcome.with_traceback(None)
        return outcome

    def _ask(self, prepared: PreparedCell, path: Path) -> SharedAdvice | Exception:
        cell, pipeline = prepared.cell, prepared.pipeline
        assert pipeline.llm is not None
        self._remark(f"asking for advice on {cell.label}")
        try:
            instance, _ = read_instance(pipeline.problem, prepared.instance.open())
        except Exception as error:
            return error
        backend = attrs.evolve(
            after_spending(pipeline.llm, self._folder.glob("llm/*")),
            folder=self._folder / "llm" / file_name(cell.variant),
        )
        clock = Clock()
        try:
            advice, usage = consult(attrs.evolve(pipeline, llm=backend), instance, SEED, clock)
        except InputError:
            raise  # such as a missing key: better to hear of it before any run than after all
        except CapReached:
            return CapReached("the experiment has reached a cap in [llm]; raise it to go on")
        except Exception as error:
            return error
        shared = SharedAdvice(path.stem, advice, usage, clock.elapsed)
        if advice.redraw is None:  # code cannot be stored; the cache of replies then serves
            write_atomically(path, to_json(_FORMAT.fields(shared)))
        return shared


def _key(prepared: PreparedCell) -> str | None:
    """Returns a key that is equal for variants that differ only in their solver or budget."""
    if not (prepared.pipeline.asks_model and (llm := prepared.pipeline.llm)):
        return None
    solver_rules = (f"rules.{slot.name}" for slot in prepared.pipeline.solver.slots)
    searching = ("solver.", "decoder.", "budget.", *solver_rules)
    inputs = {k: v for k, v in prepared.cell.inputs.items() if not k.startswith(searching)}
    return digest(json.dumps([inputs, llm.author_name], sort_keys=True))[:16]
