"""The lines that `heurion solve` and `heurion check` print."""

import json
from collections.abc import Mapping
from typing import Any

from heurion.io import printable
from heurion.solving.result import Result
from heurion.solving.scoring import Score

MAX_LISTED = 20


def summarize_result(result: Result) -> str:
    """Returns what was read, what the solution is worth, and the problem's own remarks."""
    bound: object = result.bound
    if bound is not None and result.estimate:
        bound = f"{bound:.6g} (with {result.estimate['confidence']:.0%} confidence)"
    lines = {
        "instance": f"{result.instance['name']} ({result.problem}) {result.instance['summary']}",
        "objective": _objective(result),
        "bound": bound,
        "status": result.status,
        "seconds": result.seconds,
    }
    return aligned(lines | _listed(result.solution) | _details(result))


def summarize_check(found: Score) -> str:
    """Returns the verdict on a valid solution, with its measures and the problem's remarks."""
    return f"valid, with objective {_objective(found)}\n{aligned(_details(found))}".rstrip()


def _objective(found: Result | Score) -> str:
    if not found.estimate:
        return str(found.objective)
    interval = "{confidence:.0%} interval {low:.6g} to {high:.6g}".format_map(found.estimate)
    return f"{found.objective:.6g} ({interval})"


def _details(found: Result | Score) -> dict[str, object]:
    measures = ", ".join(f"{name} {value}" for name, value in found.objectives.items())
    return {"measures": measures if len(found.objectives) > 1 else None, **found.remarks}


def _listed(solution: Any) -> dict[str, object]:
    """Returns the solution's lists of names, such as the chosen nodes, which are the answer."""
    lines: dict[str, object] = {}
    for key, items in (solution if isinstance(solution, dict) else {"solution": solution}).items():
        if isinstance(items, list) and items and not isinstance(items[0], dict):
            shown = json.dumps(items[:MAX_LISTED], ensure_ascii=False, default=str)[1:-1]
            rest = len(items) - MAX_LISTED
            lines[key] = f"{shown}, and {rest} more (--out saves all)" if rest > 0 else shown
    return lines


def aligned(lines: Mapping[str, object]) -> str:
    """Returns a line for each label whose value is not None, safe for a terminal."""
    width = max([10, *map(len, lines)])
    rows = (
        f"{label:{width}} {value}".rstrip().replace("\n", "\n" + " " * (width + 1))
        for label, value in lines.items()
        if value is not None
    )
    return printable("\n".join(rows))
