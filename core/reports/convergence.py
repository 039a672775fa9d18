"""Figures of how the gap falls as a search goes on."""

from collections.abc import Sequence

import numpy as np

from heurion.charts.layout import Floats
from heurion.charts.saving import Spec
from heurion.charts.specs import WIDTH, colour_by, labels, layer, number, tooltip
from heurion.experiments.comparison import Case, Comparison
from heurion.reports.sampling import spread

POINTS = 80
MAX_CURVES = 400
SECONDS, ITERATIONS = 0, 1
"""Columns of a trace."""


def curves(comparison: Comparison) -> dict[str, Spec]:
    """Returns a figure of the mean over all cases, and then one for each of a sample of cases."""
    variants, shared = comparison.variants, comparison.shared
    groups = {f"Mean of {len(shared)} cases": shared} if len(shared) > 1 else {}
    for case in spread(comparison.cases, MAX_CURVES // max(len(variants), 1)):
        groups[case.name] = [case]
    return {name: _chart(cases, variants) for name, cases in groups.items()}


def _gaps_at(case: Case, variant: str, moments: Floats, by: int) -> Floats:
    """Returns one row per run, with its gap at each moment, or NaN before it has a solution."""
    rows = []
    for run in case.runs[variant]:
        trace = np.array(run.trace, float).reshape(-1, 3)
        objectives = np.concatenate([[np.nan], trace[:, 2]])
        rows.append(objectives[np.searchsorted(trace[:, by], moments, "right")])
    return np.asarray(case.gap(np.array(rows)))


def _chart(cases: Sequence[Case], variants: Sequence[str]) -> Spec:
    runs = [run for case in cases for run in case.all_runs]
    # An iteration means something else to each solver.
    one_solver = len({run.pipeline["solver"]["name"] for run in runs}) == 1
    counted = all(run.iterations and run.pipeline["budget"].get("iterations") for run in runs)
    by = ITERATIONS if one_solver and counted else SECONDS
    end = max(max((run.seconds, run.iterations)[by], run.trace[-1][by]) for run in runs)
    rows: list[Spec] = [
        {"variant": index, **_curve(cases, variant, by, end)}
        for index, variant in enumerate(variants)
        if variant in cases[0].runs
    ]
    highest = max((gap for row in rows for gap in row["high"]), default=0)
    title = "Mean gap (%)"
    scale, axis = _gap_scale(highest)
    unit, digits = ("Iterations", "~s") if by == ITERATIONS else ("Seconds", "~g")
    ticks = {"format": digits, "grid": False, "labelOverlap": "greedy"}
    x = number("at", unit, scale={"type": "log", "nice": False}, axis=ticks)
    colour = colour_by("variant", "variants", [row["variant"] for row in rows], symbolOpacity=1)
    hover = tooltip(Variant="variants[datum.variant]", At="datum.at", Mean_gap="datum.gap + '%'")
    step = {"interpolate": "step-after"}
    mean = number("gap", title, scale=scale, axis=axis)
    line = layer({"type": "line", "strokeWidth": 2, **step}, y=mean)
    hints = layer({"type": "circle", "opacity": 0, "size": 120, "tooltip": hover}, y=mean)
    shade = {"type": "area", "opacity": 0.13, **step}
    band = layer(shade, y=number("low", title), y2={"field": "high"})
    return {
        "width": WIDTH,
        "height": 320,
        "params": labels(variants=variants),
        "data": {"values": rows},
        "transform": [{"flatten": ["at", "gap", "low", "high"]}],
        "encoding": {"x": x, "color": colour},
        "layer": [band, line, hints] if len(cases) == 1 else [line, hints],
    }


def _curve(cases: Sequence[Case], variant: str, by: int, end: float) -> dict[str, list[float]]:
    """Returns the points of one variant's curve.

    It begins when every run has a solution, since a mean over the quicker runs would be biased.
    """
    runs = [run for case in cases for run in case.runs[variant]]
    begin = max(*(run.trace[0][by] for run in runs), (1e-4, 1)[by])
    moments = np.geomspace(begin, max(1.2 * begin, end), POINTS)
    gaps = [_gaps_at(case, variant, moments, by) for case in cases]
    mean = np.mean([each.mean(axis=0) for each in gaps], axis=0)
    low, high = np.quantile(gaps[0], [0.25, 0.75], axis=0) if len(cases) == 1 else (mean, mean)
    values = np.round([mean, low, high], 3)
    changes = np.append(np.diff(values[:, :-1], prepend=np.inf).any(axis=0), True)
    at = [float(f"{moment:.4g}") for moment in moments[changes]]
    return dict(zip(("at", "gap", "low", "high"), [at, *values[:, changes].tolist()], strict=True))


def _gap_scale(highest: float) -> tuple[Spec, Spec]:
    """Returns the scale and axis for gaps. Large first gaps would flatten a linear scale."""
    if highest < 10:
        return {}, {"tickCount": 6}
    ticks = [digit * 10**power for power in range(7) for digit in (1, 2, 5)]
    values = [*(-tick for tick in reversed(ticks)), 0, *ticks]
    return {"type": "symlog", "nice": False}, {"values": values, "format": "d"}
