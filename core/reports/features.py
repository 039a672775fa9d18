"""Figures of the features behind a prior: the BRKGA paper's Figures 5 and 6."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from heurion.charts import specs
from heurion.charts.labels import short_labels
from heurion.charts.layout import Floats
from heurion.charts.saving import FAINT, INK, Spec
from heurion.charts.specs import BLUE, GREY, WIDTH, layer, number
from heurion.experiments.logbook import logbook_of, unpack
from heurion.reports.advice import Given
from heurion.reports.sampling import spread

MAX_FIGURES, MAX_FEATURES = 16, 8
FEATURE_LABEL_LENGTH = 16
PANEL_WIDTH = WIDTH - 140
RANKS, DOTS, BARS = 400, 48, 16
"""Resolutions: of the ranking, and of one scatter plot and one histogram along each side."""


def _features(given: Given) -> dict[str, Floats]:
    """Returns the features behind a prior. A value that is not finite is drawn as zero."""
    stored = list(given.logbook["features"].items())[:MAX_FEATURES]
    return {name: np.nan_to_num(unpack(text), posinf=0, neginf=0) for name, text in stored}


def correlations(given: Sequence[Given]) -> dict[str, Spec]:
    """Returns a figure for each case and each set of features that an advisor used on it."""
    distinct: dict[object, Given] = {}
    for each in given:
        if len(features := each.logbook.get("features", {})) > 1:
            distinct.setdefault((each.case.name, *features.items()), each)
    chosen = spread(list(distinct.values()), MAX_FIGURES)
    return {each.name: _matrix(_features(each)) for each in chosen}


def _matrix(features: Mapping[str, Floats]) -> Spec:
    """Draws scatter plots below the diagonal, histograms on it, and Pearson's r above it."""
    values, size = list(features.values()), len(features)
    scaled = [(column - column.min()) / (np.ptp(column) or 1) for column in values]
    dots, bars, coefficients = [], [], []
    for low, high in combinations(range(size), 2):
        # Items that fall on one dot are drawn once, which keeps every outlier.
        cells = np.round(scaled[low] * DOTS) * 100 + np.round(scaled[high] * DOTS)
        dots.append({"column": low, "row": high, "dot": np.unique(cells).astype(int)})
        varies = np.ptp(values[low]) and np.ptp(values[high])
        r = round(np.corrcoef(values[low], values[high])[0, 1], 2) if varies else None
        coefficients.append({"column": high, "row": low, "r": r})
    for index, column in enumerate(scaled):
        counts = np.histogram(column, BARS, (0, 1))[0]
        shares = (counts / counts.max()).round(3)
        bars.append({"column": index, "row": index, "bar": np.arange(BARS), "share": shares})

    def in_cells(rows: list[Spec], flat: list[str], mark: Spec, **shares: str) -> Spec:
        """Returns marks whose positions are given as shares of a cell's width and height."""
        places = {
            channel: f"datum.column + 0.08 + 0.84 * ({share})"
            if channel.startswith("x")
            else f"datum.row + 0.92 - 0.84 * ({share})"
            for channel, share in shares.items()
        }
        steps = [{"calculate": text, "as": channel} for channel, text in places.items()]
        encoding = {c: {"field": c} if c.endswith("2") else number(c) for c in places}
        transform = [{"flatten": flat}, *steps] if flat else steps
        return layer(mark, rows, **encoding) | {"transform": transform}

    cells = [{"column": column, "row": row} for row in range(size) for column in range(size)]
    whole = {"x": "-0.06", "x2": "1.06", "y": "-0.06", "y2": "1.06"}
    frames = in_cells(cells, [], {"type": "rect", "filled": False, "color": FAINT}, **whole)
    axis = {"values": np.arange(size) + 0.5, "labelExpr": "features[datum.value - 0.5]"}
    axis |= {"grid": False, "ticks": False, "domain": False, "title": None, "labelLimit": 0}
    frames["encoding"]["x"] |= {"scale": {"domain": [0, size]}, "axis": axis}
    frames["encoding"]["y"] |= {"scale": {"domain": [0, size], "reverse": True}, "axis": axis}
    tint = {"color": {"expr": f"datum.r < 0 ? '#d55e00' : '{BLUE}'"}}
    tint |= {"opacity": {"expr": "0.5 * abs(datum.r)"}}
    text = {"text": {"expr": "isValid(datum.r) ? format(datum.r, '.2f') : 'constant'"}}
    dot = {"x": f"floor(datum.dot / 100) / {DOTS}", "y": f"datum.dot % 100 / {DOTS}"}
    bar = {"x": f"datum.bar / {BARS}", "x2": f"(datum.bar + 0.85) / {BARS}"}
    bar |= {"y": "0", "y2": "datum.share"}
    return {
        "width": min(120 * size, WIDTH),
        "height": min(120 * size, WIDTH),
        "params": specs.params(features=short_labels(features, FEATURE_LABEL_LENGTH)),
        "layer": [
            frames,
            in_cells(coefficients, [], {"type": "rect", **tint}, **whole),
            in_cells(coefficients, [], {"type": "text", "fontSize": 16, **text}, x=".5", y=".5"),
            in_cells(dots, ["dot"], {"type": "circle", "size": 8, "color": BLUE}, **dot),
            in_cells(bars, ["bar", "share"], {"type": "rect", "color": GREY}, **bar),
        ],
    }


def priors(given: Sequence[Given], variants: Sequence[str]) -> dict[str, Spec]:
    """Returns a figure for each piece of advice whose prior was logged."""
    chosen = spread([each for each in given if each.logbook], MAX_FIGURES)
    return {each.name: _profile(each, variants) for each in chosen}


def _profile(given: Given, variants: Sequence[str]) -> Spec:
    """Draws the items by falling prior: their features, and which the best solutions choose."""
    prior, features = unpack(given.logbook["prior"]), _features(given)
    order = np.argsort(-prior, kind="stable")
    # The head of the ranking matters most, so a long ranking is drawn on a logarithmic axis.
    long = len(prior) > 2 * RANKS
    steps = np.geomspace(1, len(prior), RANKS).round() if long else np.arange(len(prior)) + 1
    ranks = np.unique(steps).astype(int)
    scale = {"type": "log" if long else "linear", "domain": [1, len(prior)], "nice": False}

    def panel(values: Floats, name: str, height: int, mark: Spec, **y: Any) -> Spec:
        means = np.add.reduceat(values[order], ranks - 1) / np.diff(ranks, append=len(prior) + 1)
        title = {"title": {"expr": name}, "titleAngle": 0, "titleAlign": "right", "titleX": -48}
        title |= {"titleBaseline": "middle", "tickCount": height // 22, "format": ".3~g"}
        data = specs.columns(rank=ranks, value=[float(f"{mean:.4g}") for mean in means])
        x, value = number("rank", scale=scale, axis=None), number("value", axis=title, **y)
        size = {"width": PANEL_WIDTH, "height": height}
        return data | size | layer(mark | {"aria": False}, x=x, y=value)

    line = {"type": "line", "color": INK, "strokeWidth": 1.8}
    area = {"type": "area", "color": GREY, "interpolate": "step"}
    panels = [panel(prior, "'Prior'", 130, line, scale={"zero": False})]
    for index, column in enumerate(features.values()):
        panels.append(panel(column, f"features[{index}]", 44, area))

    rank_of = np.argsort(order) + 1
    picks: list[Spec] = []
    for variant, runs in given.case.runs.items():
        best = given.case.best(given.runs if variant == given.variant else runs)
        items = [item for item in logbook_of(best).get("selected", ()) if 0 <= item < len(prior)]
        shown = rank_of[spread(items, 2 * RANKS)]
        picks.append({"variant": variants.index(variant), "rank": shown})
    axis = {"title": "Items by falling prior, and those in each variant's best solution"}
    x = number("rank", scale=scale, axis=axis | {"grid": False, "format": ",d"})
    colour = specs.colour_by("variant", "variants", [pick["variant"] for pick in picks])
    colour["legend"] = None
    tick = {"type": "tick", "opacity": 0.9, "thickness": 1.5}
    tick["tooltip"] = specs.tooltip(Rank="datum.rank")
    rug = layer(tick, picks, x=x, y=specs.bands("variant", "variants"), color=colour)
    rug |= {"width": PANEL_WIDTH, "height": {"step": 22}, "transform": [{"flatten": ["rank"]}]}
    names = specs.params(features=short_labels(features, FEATURE_LABEL_LENGTH))
    return {
        "params": names + specs.labels(variants=variants),
        "spacing": 12,
        "vconcat": [*panels, rug],
    }
