"""One run, as it is sent to a worker."""

from typing import Any, Self

import attrs

from heurion.batch.workers.attachments import Attachments, unpacked
from heurion.contracts.clock import Clock
from heurion.experiments.advice import SharedAdvice
from heurion.experiments.logbook import Logbook
from heurion.experiments.plan import Setup
from heurion.io.files import Source
from heurion.pipeline import Pipeline
from heurion.solving.inputs import read_instance
from heurion.solving.runner import execute


@attrs.frozen(eq=False)
class Task:
    """Carries its files and its advice, and no way to reach a model."""

    pipeline: Pipeline
    tables: dict[str, Any]
    """The pipeline as the result file should show it."""
    source: Source
    attachments: Attachments
    advice: SharedAdvice | None
    seed: int
    logs_prior: bool

    @classmethod
    def of(cls, setup: Setup, seed: int, advice: SharedAdvice | None) -> Self:
        return cls(
            attrs.evolve(setup.pipeline, llm=None),
            setup.pipeline.tables(),
            setup.instance.open(),
            setup.attachments,
            advice,
            seed,
            logs_prior=seed == setup.cell.seeds[0],
        )

    def __call__(self) -> str:
        """The text of the result file. The clock counts what it counts in `heurion solve`."""
        shared, logbook = self.advice, Logbook()
        with unpacked(self.pipeline, self.attachments) as pipeline:
            clock = Clock(shared.seconds if shared else 0.0)
            instance, about = read_instance(pipeline.problem, self.source)
            result = execute(
                pipeline,
                instance,
                self.seed,
                about=about,
                clock=clock,
                advised=(shared.advice, shared.usage) if shared else None,
                watch=logbook.watch,
            )
        notes = result.notes | {"logbook": logbook.entries(with_prior=self.logs_prior)}
        if shared:
            notes["shared_advice"] = shared.key
        return attrs.evolve(result, pipeline=self.tables, notes=notes).to_json()
