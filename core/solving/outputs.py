"""The files of `--out` and `--plot`."""

import os
from pathlib import Path
from typing import Any

from heurion.errors import InputError
from heurion.io.files import StrPath, write_atomically
from heurion.pipeline import Pipeline
from heurion.pipeline.options import named_paths
from heurion.solving.result import Result

TABLE_SUFFIXES = (".csv", ".xlsx")


def is_table(given: object) -> bool:
    """Whether it names an exported plan, as opposed to a result."""
    return isinstance(given, str | os.PathLike) and Path(given).suffix.lower() in TABLE_SUFFIXES


class Outputs:
    """Finds fault with the paths when it is made, so that no search is lost to them."""

    def __init__(
        self,
        pipeline: Pipeline,
        inputs: list[Any],
        out: StrPath | None,
        plot: StrPath | None,
    ) -> None:
        self._problem = problem = pipeline.problem
        for plugin in pipeline.plugins.values():
            inputs = [*inputs, *named_paths(plugin).values()]
        given = {Path(each).resolve() for each in inputs if isinstance(each, str | os.PathLike)}
        self._out = _writable(out, given) if out else None
        self._plot = _writable(plot, given) if plot else None
        self._export = problem.exporter(self._out) if self._out else None
        # A name with no ending may be a device, such as /dev/stdout.
        if self._out and not self._export and self._out.suffix.lower() not in (".json", ""):
            tables = [end for end in TABLE_SUFFIXES if problem.exporter(Path(f"out{end}"))]
            endings = " or ".join([".json", *tables])
            raise InputError(f"a {problem.name} result is written as {endings}", out)
        if self._plot and self._plot == self._out:
            raise InputError("the chart would overwrite the result", plot)
        self._draw = problem.plotter(self._plot) if self._plot else None
        if self._plot and not self._draw:
            from heurion.charts.saving import require_chart_format

            if not problem.offers("chart"):
                raise InputError(f"{problem.name} has no chart", plot)
            require_chart_format(self._plot)

    def write(self, result: Result, instance: Any, solution: Any) -> None:
        if self._out:
            content = self._export(instance, solution) if self._export else result.to_json()
            write_atomically(self._out, content)
        if self._plot and self._draw:
            write_atomically(self._plot, self._draw(instance, solution))
        elif self._plot:
            from heurion.charts.saving import save_chart

            save_chart(self._problem.chart(instance, solution), self._plot)


def _writable(name: StrPath, inputs: set[Path]) -> Path:
    path = Path(name)
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if path.is_dir():
        raise InputError("this is a folder, not a file", path)
    if not os.access(nearest, os.W_OK) or (nearest != path and not nearest.is_dir()):
        raise InputError(f"cannot write to {nearest}", path)
    if path.resolve() in inputs:
        raise InputError("writing here would overwrite an input", path)
    if path.is_file():
        try:
            path.open("ab").close()
        except PermissionError:  # on Windows, a spreadsheet locks the file that it shows
            raise InputError("cannot write here; close the file in other programs", path) from None
    return path
