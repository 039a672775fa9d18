"""One run, as it is sent to a worker."""

from typing import Any, Self

import attrs

from heurion.batch.manifest import Cell
from heurion.batch.workers.attachments import Attachments, unpacked
from heurion.contracts import Clock
from heurion.experiments.advice import SharedAdvice
from heurion.experiments.cells import PreparedCell
from heurion.experiments.logbook import Logbook
from heurion.io import Source
from heurion.pipeline import Pipeline
from heurion.solving.inputs import read_instance
from heurion.solving.runner import execute


@attrs.frozen(eq=False)
class RunCall:
    """Carries its files and its advice, and no way to reach a model."""

    pipeline: Pipeline
    tables: dict[str, Any]
    """The pipeline as the result file should show it."""
    source: Source
    attachments: Attachments
    advice: SharedAdvice | None
    seed: int
    cell: Cell

    @classmethod
    def of(cls, prepared: PreparedCell, seed: int, advice: SharedAdvice | None) -> Self:
        """Returns the call that makes one run of a cell."""
        keyless, tables = attrs.evolve(prepared.pipeline, llm=None), prepared.pipeline.tables()
        source = prepared.instance.open()
        return cls(keyless, tables, source, prepared.attachments, advice, seed, prepared.cell)

    def __call__(self) -> str:
        """Returns the text of the result file. The clock runs as in `heurion solve`."""
        shared, seed, logbook = self.advice, self.seed, Logbook()
        advised = (shared.advice, shared.usage) if shared else None
        with unpacked(self.pipeline, self.attachments) as pipeline:
            clock = Clock(shared.seconds if shared else 0.0)
            instance, about = read_instance(pipeline.problem, self.source)
            result = execute(
                pipeline, instance, seed, about, clock=clock, advised=advised, watch=logbook.watch
            )
        entries = logbook.entries(with_prior=seed == self.cell.seeds[0])
        notes = result.notes | {"logbook": entries}
        if scale := pipeline.problem.gap_scale(instance):
            notes["gap_scale"] = scale
        if shared:
            notes["shared_advice"] = shared.key
        return attrs.evolve(result, pipeline=self.tables, notes=notes).to_json()
