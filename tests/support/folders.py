"""Writes run folders with chosen numbers in them, for the report to read."""

from itertools import groupby

from heurion import Result
from heurion.batch.manifest import Cell, Manifest

PIPELINE = {"problem": {"name": "toy"}, "solver": {"name": "guess"}, "budget": {"time": 1}}


def write_runs(folder, runs, *, maximize=False, best_known=None):
    """Each run is (instance, variant, seed, objective), with a dict of more fields as a fifth.

    An objective that is text is a failure, and None is a run that has not finished.
    """

    def cell_of(run):
        return run[0], run[1], (run[4] if run[4:] else {}).get("grid", {})

    cells = []
    for (instance, variant, grid), own in groupby(runs, cell_of):
        own = list(own)
        cell = Cell(
            instance=instance,
            variant=variant,
            grid=grid,
            seeds=[run[2] for run in own],
            folder=f"runs/{len(cells)}",
            maximize=maximize,
            best_known=(best_known or {}).get(instance),
        )
        cells.append(cell)
        (folder / cell.folder).mkdir(parents=True, exist_ok=True)
        for _, _, seed, objective, *more in own:
            if isinstance(objective, str):
                (folder / cell.error_file(seed)).write_text(objective, "utf-8")
            elif objective is not None:
                fields = {"pipeline": PIPELINE, "seconds": 1.0, "trace": [[0.5, 1, objective]]}
                fields |= {key: value for each in more for key, value in each.items()}
                fields.pop("grid", None)
                result = Result(problem="toy", objective=objective, solution=[], **fields)
                result.save(folder / cell.result_file(seed))
    Manifest(tuple(cells)).save(folder)
    return folder
