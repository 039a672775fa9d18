"""The files of `--out` and `--plot`."""

import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from heurion.contracts import Problem
from heurion.errors import HeurionError, InputError
from heurion.io.files import StrPath, rehearse_write, write_atomically
from heurion.pipeline import Pipeline, named_paths
from heurion.solving.result import Result

Writer = Callable[[Result, Any, Any], None]
"""Writes one file, given the result, the instance and the solution."""

TABLE_SUFFIXES = (".csv", ".xlsx")


def is_table(given: object) -> bool:
    """Whether this is the path of an exported plan, as opposed to a result file."""
    return isinstance(given, str | os.PathLike) and Path(given).suffix.lower() in TABLE_SUFFIXES


class OutputError(HeurionError):
    """A file could not be written after the search.

    `result` holds the result, and `copy` is the file that it was saved to instead, if any.
    """

    def __init__(self, message: str, result: Result, copy: Path | None = None) -> None:
        super().__init__(message)
        self.result, self.copy = result, copy

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.result, self.copy)


class Outputs:
    """Writes a run's files. It tries the paths when it is made, so no search is lost to them."""

    def __init__(
        self, pipeline: Pipeline, inputs: list[Any], out: StrPath | None, plot: StrPath | None
    ) -> None:
        for plugin in pipeline.plugins.values():
            inputs = [*inputs, *named_paths(plugin).values()]
        taken = {os.path.realpath(each) for each in inputs if isinstance(each, str | os.PathLike)}
        if out and plot and os.path.realpath(out) == os.path.realpath(plot):
            raise InputError("the chart would overwrite the result", plot)
        self._out = Path(out) if out else None
        self._writers: dict[Path, Writer] = {}
        for name, choose_writer in ((out, _result_writer), (plot, _chart_writer)):
            if name:
                _require_writable(Path(name), taken)
                self._writers[Path(name)] = choose_writer(pipeline.problem, Path(name))

    def write(self, result: Result, instance: Any, solution: Any) -> None:
        """Writes all files that it can. Raises `OutputError` if any fails."""
        errors: dict[Path, Exception] = {}
        for path, writer in self._writers.items():
            try:
                writer(result, instance, solution)
            except Exception as error:  # whatever a renderer's fault, the result must survive it
                errors[path] = error
        if not errors:
            return
        lines = [f"{path} was not written: {_cause(error)}" for path, error in errors.items()]
        copy = None
        if self._out is None or self._out in errors:
            copy = _save_elsewhere(result)
            lines.append(f"the result is saved in {copy}" if copy else "no copy could be saved")
        raise OutputError("; ".join(lines), result, copy) from next(iter(errors.values()))


def _result_writer(problem: Problem[Any, Any], path: Path) -> Writer:
    if export := problem.exporter(path):
        return lambda _, instance, solution: write_atomically(path, export(instance, solution))
    if path.suffix.lower() not in (".json", ""):  # a name with no ending may be a device
        tables = [end for end in TABLE_SUFFIXES if problem.exporter(Path(f"out{end}"))]
        endings = " or ".join([".json", *tables])
        raise InputError(f"a {problem.name} result is written as {endings}", path)
    return lambda result, _instance, _solution: result.save(path)


def _chart_writer(problem: Problem[Any, Any], path: Path) -> Writer:
    if draw := problem.plotter(path):
        return lambda _, instance, solution: write_atomically(path, draw(instance, solution))
    if not problem.offers("chart"):
        raise InputError(f"{problem.name} has no chart", path)
    from heurion.charts.saving import require_chart_format, save_chart

    require_chart_format(path)
    return lambda _, instance, solution: save_chart(problem.chart(instance, solution), path)


def _require_writable(path: Path, inputs: set[str]) -> None:
    if os.path.realpath(path) in inputs:
        raise InputError("writing here would overwrite an input", path)
    try:
        if path.is_dir():
            raise InputError("this is a folder, not a file", path)
        rehearse_write(path)
    except OSError as error:
        cause = _cause(error)
        if isinstance(error, PermissionError):  # on Windows, a spreadsheet locks its file
            cause += "; the file and its folder must be writable, and the file not open elsewhere"
        raise InputError(f"cannot write here: {cause}", path) from None


def _save_elsewhere(result: Result) -> Path | None:
    """Saves the result under a new name, in the first of the usual folders that takes it."""
    for folder in (Path.cwd, tempfile.gettempdir, Path.home):
        with suppress(OSError, RuntimeError):
            descriptor, name = tempfile.mkstemp(".json", "heurion-result-", folder())
            os.close(descriptor)
            try:
                result.save(name)
            except OSError:
                Path(name).unlink()
                continue
            return Path(name)
    return None


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error) or type(error).__name__
