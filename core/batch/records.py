"""The runs in a folder that `heurion run` wrote, as Python objects."""

import json
from itertools import takewhile
from pathlib import Path
from typing import Any, Self

import attrs

from heurion.batch.gaps import divisor, gap
from heurion.batch.manifest import Cell, Labels, Manifest
from heurion.errors import InputError
from heurion.io import StrPath
from heurion.solving.result import Result


@attrs.frozen(kw_only=True)
class Run(Labels):
    """One finished run. Fields without a note are those of `Result`."""

    seed: int
    problem: str
    maximize: bool
    objective: float
    levels: list[float] = attrs.field(factory=list, repr=False)
    best_known: float | None
    bound: float | None
    status: str
    seconds: float
    iterations: int
    threads: int
    path: Path = attrs.field(repr=False)
    """The run's result file."""
    trace: list[list[float]] = attrs.field(repr=False)
    advice: dict[str, Any] | None = attrs.field(repr=False)
    usage: dict[str, Any] | None = attrs.field(repr=False)
    """What the advice took. Count it once for the runs with the same `notes["shared_advice"]`."""
    notes: dict[str, Any] = attrs.field(repr=False)
    pipeline: dict[str, Any] = attrs.field(repr=False)
    rules: dict[str, str] = attrs.field(repr=False)
    versions: dict[str, str] = attrs.field(repr=False)

    @classmethod
    def read(cls, cell: Cell, seed: int, path: Path) -> Self:
        """Reads a result file up to the solution, which is its last line and nearly all of it."""
        with path.open("rb") as file:
            lines = list(takewhile(lambda line: not line.startswith(b'"solution":'), file))
        known = {"maximize": cell.maximize, "best_known": cell.best_known, **cell.labels}
        try:
            fields = json.loads(b"".join(lines).rstrip(b",\r\n") + b"}") | known
            fields |= {"seed": seed, "path": path}
            fields["levels"] = fields.get("levels") or [fields["objective"]]
            return cls(**{name: fields[name] for name in attrs.fields_dict(cls)})
        except (ValueError, TypeError, KeyError):
            raise InputError("this result is damaged; delete it to repeat the run", path) from None

    @property
    def gap(self) -> float | None:
        """By how many percent the run is worse than the best known value: the RPD.

        It is None without such a value, and for a miss of 0 if the problem has no `gap_scale`.
        """
        if self.best_known is None:
            return None
        scale = divisor(self.best_known, self.gap_scale)
        percent: float = gap(self.objective, self.best_known, scale, maximize=self.maximize)
        return percent if scale or not percent else None

    @property
    def gap_scale(self) -> float:
        """The least value that the problem lets a gap be divided by."""
        return float(self.notes.get("gap_scale", 0))

    def result(self) -> Result:
        """Reads the whole result, with its solution."""
        return Result.load(self.path)


@attrs.frozen(kw_only=True)
class Failure(Labels):
    """A run that ended with an error."""

    seed: int
    error: str


def _count(items: tuple[object, ...]) -> str:
    return f"<{len(items)}>"


@attrs.frozen
class Experiment:
    """The runs in a folder, ordered by instance, grid values, variant and seed."""

    folder: Path
    runs: tuple[Run, ...] = attrs.field(repr=_count)
    failures: tuple[Failure, ...] = attrs.field(repr=_count)
    total: int = 0
    """How many runs there will be in the end."""

    @classmethod
    def load(cls, folder: StrPath) -> Self:
        """Reads what has finished so far, also while `heurion run` is at work."""
        folder = Path(folder)
        runs, failures = [], []
        cells = Manifest.load(folder).cells
        for cell in cells:
            for seed in cell.seeds:
                if (path := folder / cell.result_file(seed)).exists():
                    runs.append(Run.read(cell, seed, path))
                elif (path := folder / cell.error_file(seed)).exists():
                    error = path.read_text(encoding="utf-8").partition("\n")[0]
                    failures.append(Failure(**cell.labels, seed=seed, error=error))
        return cls(folder, tuple(runs), tuple(failures), sum(len(cell.seeds) for cell in cells))
