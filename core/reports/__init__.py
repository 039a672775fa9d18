"""Reports on experiments and evolutions. They need the extra `charts`, which is loaded on use."""

from pathlib import Path

from heurion.errors import require
from heurion.io import StrPath

__all__ = ["report"]


def report(folder: StrPath) -> Path:
    """Writes `report.html` and `tables/` into a folder of `heurion run` or `heurion evolve`.

    The folder may be unfinished. Returns the page's path.
    """
    for module in ("vl_convert", "jinja2", "pylatexenc"):
        require(module, "charts")
    from heurion.reports.build import build

    return build(Path(folder))
