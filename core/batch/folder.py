"""The folder of an experiment, while `heurion run` writes to it."""

import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import attrs
import filelock

from heurion.batch import manifest, table
from heurion.batch.manifest import Cell, Manifest
from heurion.batch.records import Experiment, Failure, Run
from heurion.errors import HeurionError, InputError
from heurion.io.files import write_atomically


@contextmanager
def lock(folder: Path) -> Iterator[None]:
    """Keeps a second command out. The system lifts the lock however a process ends."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        held = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise HeurionError(f"{folder}: another command is at work in this folder") from None
    except OSError as error:
        raise InputError(f"cannot use this as a folder: {error.strerror}", folder) from None
    with held:
        yield


class ResultFolder:
    """A run has finished if and only if its result file exists. All else is derived from those."""

    def __init__(self, path: Path, cells: Sequence[Cell]) -> None:
        """Adds the cells to those of earlier commands, unless they contradict stored results."""
        self.path = path
        earlier = {cell.folder: cell for cell in self._finished_cells()}
        self._axes = list(cells[0].grid)
        _require_same_cases(Manifest(tuple(earlier.values())), Manifest(tuple(cells)), path)
        planned = {cell.folder: _continue(earlier.get(cell.folder), cell, path) for cell in cells}
        # Dictionaries keep their first order, so a part of the plan does not reorder the whole.
        merged = planned if earlier.keys() <= planned.keys() else earlier | planned
        Manifest(_in_order(list(merged.values()), self._axes)).save(path)
        for cell in cells:
            for seed in cell.seeds:
                (path / cell.error_file(seed)).unlink(missing_ok=True)
        self.tabulate()

    def has(self, cell: Cell, seed: int) -> bool:
        return (self.path / cell.result_file(seed)).exists()

    def store(self, cell: Cell, seed: int, result: str) -> Run:
        path = self.path / cell.result_file(seed)
        write_atomically(path, result)
        run = Run.read(cell, seed, path)
        table.append(self.path, self._axes, run)
        return run

    def store_failure(self, cell: Cell, seed: int, error: BaseException) -> Failure:
        """The file's first line is the message. Only a fault in the code gets a traceback."""
        message = details = str(error)
        if not isinstance(error, HeurionError):
            message = f"{type(error).__name__}: {error}"
            details = "".join(traceback.format_exception(error))
        failure = Failure(**cell.labels, seed=seed, error=" ".join(message.split()))
        text = f"{failure.error}\n" + ("" if details == failure.error else f"\n{details}")
        write_atomically(self.path / cell.error_file(seed), text)
        table.append(self.path, self._axes, failure)
        return failure

    def tabulate(self) -> Experiment:
        """Writes the table anew, in order."""
        experiment = Experiment.load(self.path)
        table.write(self.path, self._axes, [*experiment.runs, *experiment.failures])
        return experiment

    def _finished_cells(self) -> Iterator[Cell]:
        if not (self.path / manifest.NAME).exists():
            if (self.path / "evolution.json").exists():  # a report would show only that
                raise InputError("this folder holds an evolution; choose another", self.path)
            for name in (table.NAME, "runs"):
                if (self.path / name).exists():
                    raise InputError(
                        f"{name} is not from `heurion run`, or {manifest.NAME} is lost;"
                        " choose another folder",
                        self.path,
                    )
            return
        for cell in Manifest.load(self.path).cells:
            if seeds := [seed for seed in cell.seeds if self.has(cell, seed)]:
                yield attrs.evolve(cell, seeds=seeds)


def _require_same_cases(old: Manifest, new: Manifest, path: Path) -> None:
    """A case's name must mean one thing, also where the variants that run on it are new."""
    if old.cells and (axes := old.cells[0].grid.keys()) != new.cells[0].grid.keys():
        raise InputError(
            f"the results here have a grid over {', '.join(axes) or 'nothing'}."
            " A grid can gain values but not change its keys; choose another folder",
            path,
        )
    digests = new.instances()
    for name, digest in old.instances().items():
        if digests.get(name, digest) != digest:
            results = next(cell.folder for cell in old.cells if cell.instance == name)
            raise InputError(
                f"the instance {name} has changed since its results were computed."
                f" Choose another folder, or delete {(path / results).parent}",
                path,
            )


def _continue(old: Cell | None, new: Cell, path: Path) -> Cell:
    if old is None:
        return new
    if old.inputs != new.inputs:
        keys = [
            key for key in old.inputs | new.inputs if old.inputs.get(key) != new.inputs.get(key)
        ]
        changes = [_change(key, old.inputs.get(key), new.inputs.get(key)) for key in keys[:3]]
        raise InputError(
            f"the results of variant {new.variant!r} on {new.instance} came from other input:"
            f" {'; '.join(changes)}. Choose another folder or another name for the variant,"
            f" or delete {path / new.folder} and others like it",
            path,
        )
    return attrs.evolve(new, seeds=sorted({*old.seeds, *new.seeds}))


def _change(key: str, old: Any, new: Any) -> str:
    if any(str(value).startswith("sha256:") for value in (old, new)):
        return f"{key} has changed"
    was, now = ("unset" if value is None else repr(value) for value in (old, new))
    return f"{key} was {was} and is now {now}"


def _in_order(cells: list[Cell], axes: list[str]) -> tuple[Cell, ...]:
    """By instance, then by grid values, each as first seen, so added variants fall in place."""
    cells = [attrs.evolve(cell, grid={key: cell.grid[key] for key in axes}) for cell in cells]
    first: dict[str, int] = {}
    for place, cell in enumerate(cells):
        first.setdefault(cell.instance, place)
        first.setdefault(cell.case, place)
    return tuple(sorted(cells, key=lambda cell: (first[cell.instance], first[cell.case])))
