"""`results.csv`: one row per run."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from heurion.batch.records import Failure, Run
from heurion.io import write_atomically
from heurion.io.spreadsheets import as_csv, csv_file

NAME = "results.csv"
MEASURES = ("objective", "best_known", "gap", "bound", "status", "seconds", "iterations", "threads")


def write(folder: Path, axes: Sequence[str], outcomes: Iterable[Run | Failure]) -> None:
    """Writes the whole table, with a column for each key of the grid."""
    header = ["instance", "variant", *axes, "seed", *MEASURES, "result", "error"]
    rows = (_row(folder, axes, outcome) for outcome in outcomes)
    write_atomically(folder / NAME, csv_file([header, *rows]))


def append(folder: Path, axes: Sequence[str], outcome: Run | Failure) -> None:
    """Adds a row. If a spreadsheet on Windows has locked the file, `write` adds it later."""
    with suppress(PermissionError), (folder / NAME).open("ab") as file:
        file.write(as_csv([_row(folder, axes, outcome)]).encode(errors="backslashreplace"))


def _row(folder: Path, axes: Sequence[str], outcome: Run | Failure) -> list[object]:
    labels = [outcome.instance, outcome.variant, *map(outcome.grid.get, axes), outcome.seed]
    if isinstance(outcome, Failure):
        measures = ["failed" if name == "status" else None for name in MEASURES]
        return [*labels, *measures, None, outcome.error]
    values = {name: getattr(outcome, name) for name in MEASURES}
    if outcome.gap is not None:
        values["gap"] = round(outcome.gap, 4)
    return [*labels, *values.values(), outcome.path.relative_to(folder).as_posix(), None]
