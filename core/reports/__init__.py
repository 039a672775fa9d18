"""Charts and reports. What draws needs the extra `charts`, and is imported on use."""

from pathlib import Path

from heurion.charts.saving import require_extra
from heurion.io.files import StrPath

__all__ = ["report"]


def report(folder: StrPath) -> Path:
    """Writes `report.html` and `tables/` into a folder of `heurion run` or `heurion evolve`.

    The folder may be unfinished. Returns the page's path.
    """
    require_extra()
    from heurion.reports.build import build

    return build(Path(folder))
