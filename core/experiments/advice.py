"""A model's advice: asked for once an instance, kept in the folder, and shared by all seeds."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import attrs
import numpy as np

from heurion.contracts import Advice, Reply
from heurion.contracts.clock import Clock
from heurion.errors import InputError
from heurion.experiments.plan import Setup, digest, file_name
from heurion.io.files import Source, write_atomically
from heurion.io.stored import plain
from heurion.llm import CapReached
from heurion.llm.journal import CACHE, read_entries
from heurion.llm.spending import after_spending
from heurion.pipeline.options import as_table
from heurion.solving.inputs import read_instance
from heurion.solving.runner import consult

FORMAT = 1
SEED = 1
"""Fixed, so that the advice does not depend on which seeds run first."""


@attrs.frozen(eq=False)
class SharedAdvice:
    key: str
    """Equal for the runs that share it."""
    advice: Advice
    usage: dict[str, Any] | None
    seconds: float
    """What preparing it took, less the wait for the model. Each run is charged with this."""

    def save(self, path: Path) -> None:
        fields = attrs.asdict(self, recurse=False)
        fields["advice"] = attrs.asdict(self.advice, recurse=False)
        write_atomically(path, json.dumps({"format": FORMAT, **fields}, default=plain))

    @classmethod
    def load(cls, path: Path) -> Self:
        source = Source.open(path)
        try:
            fields = json.loads(source.data)
            if fields.pop("format") != FORMAT:
                raise ValueError
            advice = fields.pop("advice")
            advice["prior"] = np.array(advice["prior"], float)
            advice["features"] = {k: np.array(v, float) for k, v in advice["features"].items()}
            return cls(advice=Advice(**advice), **fields)
        except (ValueError, TypeError, KeyError, AttributeError):
            raise source.error(
                "this advice cannot be read; delete it to prepare it again"
            ) from None


class AdviceStore:
    """Consults in this process, so that no worker needs a key. Other advisors run in workers."""

    def __init__(self, folder: Path, remark: Callable[[str], None]) -> None:
        self._folder, self._remark = folder, remark
        self._outcomes: dict[str, SharedAdvice | Exception] = {}

    def prepare(self, setups: Iterable[Setup]) -> None:
        for setup in setups:
            if (key := _key(setup)) and key not in self._outcomes:
                path = self._folder / "advice" / f"{key}.json"
                stored = path.exists()
                self._outcomes[key] = SharedAdvice.load(path) if stored else self._ask(setup, path)

    def for_setup(self, setup: Setup) -> SharedAdvice | None:
        """Raises what went wrong when it was prepared."""
        outcome = self._outcomes[key] if (key := _key(setup)) else None
        if isinstance(outcome, Exception):
            raise outcome.with_traceback(None)
        return outcome

    def _ask(self, setup: Setup, path: Path) -> SharedAdvice | Exception:
        cell, pipeline = setup.cell, setup.pipeline
        assert pipeline.llm is not None
        self._remark(f"asking for advice on {cell.label}")
        try:
            instance, _ = read_instance(pipeline.problem, setup.instance.open())
        except Exception as error:
            return error
        backend = attrs.evolve(
            after_spending(pipeline.llm, self._received()),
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
            shared.save(path)
        return shared

    def _received(self) -> Iterator[Reply]:
        """The user's caps are on the whole experiment, and a client knows only its own calls."""
        for path in self._folder.glob(f"llm/*/{CACHE}"):
            yield from (entry.reply for entry in read_entries(Source.open(path)))


def _key(setup: Setup) -> str | None:
    """Variants that differ only in their solver or budget get the same advice."""
    if not setup.pipeline.asks_model:
        return None
    solver_rules = (f"rules.{slot.name}" for slot in setup.pipeline.solver.slots)
    searching = ("solver.", "decoder.", "budget.", *solver_rules)
    inputs = {k: v for k, v in setup.cell.inputs.items() if not k.startswith(searching)}
    author = as_table(setup.pipeline.llm).get("author")
    return digest(json.dumps([inputs, author], sort_keys=True))[:16]
