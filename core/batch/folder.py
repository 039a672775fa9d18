"""The folder of an experiment, while `heurion run` writes to it."""

import traceback
from collections.abc import Sequence
from pathlib import Path

import attrs

from heurion.batch import table
from heurion.batch.fingerprint import Fingerprint
from heurion.batch.locking import EXPERIMENT_FILE
from heurion.batch.manifest import Cell, Manifest
from heurion.batch.records import Experiment, Failure, Run
from heurion.batch.watcher import Watcher
from heurion.errors import HeurionError, InputError
from heurion.io import printable, write_atomically
from heurion.llm import AwaitingReplies

MAX_CHANGES_SHOWN = 3


class ResultFolder:
    """A run has finished if and only if its result file exists. All else is derived from those."""

    def __init__(self, path: Path, watcher: Watcher) -> None:
        """Reads what earlier commands have left at `path`. `watcher` is told of what is added."""
        self.path, self._watcher = path, watcher
        self.earlier = Manifest.load(path).cells if (path / EXPERIMENT_FILE).exists() else ()
        """The cells that the folder had when it was read."""
        self._cells = {cell.folder: cell for cell in self.earlier}
        self._digests = {cell.instance: cell.sha256 for cell in self._finished_cells()}
        self._axes: list[str] = []

    def admit(self, cell: Cell, fingerprint: Fingerprint) -> Cell:
        """Returns the cell with its inputs. Raises `InputError` if stored results had others.

        A cell that is continued keeps its stored inputs, by which its advice is found.
        """
        cell = attrs.evolve(cell, inputs=fingerprint.inputs)
        # An instance's name must mean one thing, also where the variants that run on it are new.
        if self._digests.get(cell.instance, cell.sha256) != cell.sha256:
            raise InputError(
                f"the instance {cell.instance} has changed since its results were computed."
                f" Choose another folder, or delete {(self.path / cell.folder).parent}",
                self.path,
            )
        if (old := self._cells.get(cell.folder)) is None or old.inputs == cell.inputs:
            return cell
        seeds = self._finished_seeds(old)
        rules = {}
        if seeds:
            run = self._read(old, seeds[0])
            rules = {slot: (run.pipeline["rules"][slot], text) for slot, text in run.rules.items()}
        if not (changes := list(fingerprint.changes(old.inputs, rules).values())):
            return attrs.evolve(cell, inputs=old.inputs)
        if seeds:
            raise InputError(
                f"the results of variant {cell.variant!r} on {cell.instance} came from other input:"
                f" {'; '.join(changes[:MAX_CHANGES_SHOWN])}. Choose another folder or another name"
                f" for the variant, or delete {self.path / cell.folder} and others like it",
                self.path,
            )
        return cell

    def open(self, cells: Sequence[Cell]) -> None:
        """Adds admitted cells to those that have results, and writes the manifest and the table."""
        self._axes = list(cells[0].grid)
        merged = {cell.folder: cell for cell in self._finished_cells()}
        for old in merged.values():
            if old.grid.keys() != cells[0].grid.keys():
                raise InputError(
                    f"the results here have a grid over {', '.join(old.grid) or 'nothing'}."
                    " A grid can gain values but not change its keys; choose another folder",
                    self.path,
                )
        wanted = {}
        for cell in cells:
            done = merged.get(cell.folder)
            seeds = sorted({*done.seeds, *cell.seeds}) if done else cell.seeds
            wanted[cell.folder] = attrs.evolve(cell, seeds=seeds)
            for seed in cell.seeds:
                (self.path / cell.error_file(seed)).unlink(missing_ok=True)
        # Dictionaries keep their first order, so a narrower command does not reorder the table.
        merged = wanted if merged.keys() <= wanted.keys() else merged | wanted
        Manifest(_in_order(list(merged.values()), self._axes)).save(self.path)
        self.tabulate()

    def has(self, cell: Cell, seed: int) -> bool:
        """Whether this run has finished."""
        return (self.path / cell.result_file(seed)).exists()

    def store(self, cell: Cell, seed: int, result: str) -> None:
        """Writes a result file with this text, and adds its row to the table."""
        write_atomically(self.path / cell.result_file(seed), result)
        self._announce(self._read(cell, seed))

    def store_failure(self, cell: Cell, seed: int, error: BaseException) -> None:
        """Writes why a run failed: the message, and for a fault in the code its traceback.

        A run that waits for a manual reply has not failed, so only the watcher hears of it.
        """
        if isinstance(error, AwaitingReplies):
            self._watcher.waiting(str(error))
            return
        message = details = str(error)
        if not isinstance(error, HeurionError):
            message = f"{type(error).__name__}: {error}"
            details = "".join(traceback.format_exception(error))
        failure = Failure(**cell.labels, seed=seed, error=" ".join(message.split()))
        text = f"{failure.error}\n" + ("" if details == failure.error else f"\n{details}")
        write_atomically(self.path / cell.error_file(seed), printable(text))
        self._announce(failure)

    def _announce(self, outcome: Run | Failure) -> None:
        table.append(self.path, self._axes, outcome)
        self._watcher.finished(outcome)

    def tabulate(self) -> Experiment:
        """Writes the table anew, in order, and returns all that the folder holds."""
        experiment = Experiment.load(self.path)
        table.write(self.path, self._axes, [*experiment.runs, *experiment.failures])
        return experiment

    def _read(self, cell: Cell, seed: int) -> Run:
        return Run.read(cell, seed, self.path / cell.result_file(seed))

    def _finished_seeds(self, cell: Cell) -> list[int]:
        return [seed for seed in cell.seeds if self.has(cell, seed)]

    def _finished_cells(self) -> list[Cell]:
        cells = (attrs.evolve(cell, seeds=self._finished_seeds(cell)) for cell in self.earlier)
        return [cell for cell in cells if cell.seeds]


def _in_order(cells: list[Cell], axes: list[str]) -> tuple[Cell, ...]:
    """Sorts by instance and then by grid values, each in the order of first appearance."""
    cells = [attrs.evolve(cell, grid={key: cell.grid[key] for key in axes}) for cell in cells]
    first: dict[str, int] = {}
    for place, cell in enumerate(cells):
        first.setdefault(cell.instance, place)
        first.setdefault(cell.point, place)
    return tuple(sorted(cells, key=lambda cell: (first[cell.instance], first[cell.point])))
