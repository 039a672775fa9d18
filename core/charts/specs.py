"""Pieces of Vega-Lite that the charts share.

Vega-Lite pastes field names and titles into expressions, and keys JavaScript objects by values. So
no chart holds a user's or a model's text in those places: data rows hold numbers, which index
lists of names that are passed as `params`.
"""

from collections.abc import Sequence
from typing import Any

from heurion.charts.labels import short_labels
from heurion.charts.saving import INK, Spec

WIDTH = 820
BLUE, RED, GOLD, GREY = "#2b6cb0", "#d7263d", "#f2c230", "#9aa5b1"
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),  # Okabe and Ito's
    *("#6b4c9a", "#8c6d31", "#7f7f7f", "#a6b727", "#17335c", "#f4a6a0"),
)


LINE_ENDS = {"x2": {"field": "x2"}, "y2": {"field": "y2"}}
"""The encoding of where lines end."""
HALO = {"stroke": "white", "strokeWidth": 3, "strokeJoin": "round"}
"""The style of a copy behind a label, which keeps it legible over lines."""


def layer(mark: Spec, rows: Sequence[Spec] | None = None, **encoding: Spec) -> Spec:
    """Returns a layer that draws a mark for each of these rows, or else for the chart's own."""
    data = {} if rows is None else {"data": {"values": rows}}
    return data | {"mark": mark, "encoding": encoding}


def params(**values: Any) -> list[Spec]:
    """Returns a specification's `params`, which expressions can refer to by name."""
    return [{"name": name, "value": value} for name, value in values.items()]


def labels(**names: Sequence[object]) -> list[Spec]:
    """Returns `params` that hold lists of names, shortened for an axis or a legend."""
    return params(**{key: short_labels(each) for key, each in names.items()})


def number(field: str, title: str | None = None, **more: Any) -> Spec:
    """Returns the encoding of a numeric field."""
    return {"field": field, "type": "quantitative", **more} | ({"title": title} if title else {})


def pixels(field: str) -> Spec:
    """Returns the encoding of a position or size that is already in pixels."""
    return {"field": field, "type": "quantitative", "scale": None}


def named(names: str) -> Spec:
    """Returns the options of an axis or legend over indices into the param `names`."""
    return {"labelExpr": f"{names}[datum.value]", "labelLimit": 0, "title": None}


def bands(field: str, names: str, **axis: Any) -> Spec:
    """Returns an encoding with a labelled band for each index into the param `names`."""
    style = {"ticks": False, "domain": False, "labelPadding": 8, "labelFontSize": 12}
    return {"field": field, "type": "ordinal", "axis": named(names) | style | axis}


def columns(**values: Any) -> Spec:
    """Returns data given by column, which takes a fraction of the space of rows."""
    return {"data": {"values": [values]}, "transform": [{"flatten": list(values)}]}


def tooltip(**lines: str) -> Spec:
    """Returns a mark's `tooltip`, given an expression for each heading."""
    entries = (f"'{key.replace('_', ' ')}': {value}" for key, value in lines.items())
    return {"expr": f"{{{', '.join(entries)}}}"}


def zero_line(channel: str, title: str | None = None, **style: Any) -> Spec:
    """Returns a layer with a line where the channel "x" or "y" is zero."""
    mark = {"type": "rule", "color": INK, **style}
    return layer(mark, [{"zero": 0}], **{channel: number("zero", title)})


def colour_by(field: str, names: str, shown: Sequence[int], **legend: Any) -> Spec:
    """Returns a colour encoding in which an index has the same colour in every chart of a page."""
    return {
        "field": field,
        "type": "nominal",
        "scale": {"domain": list(shown), "range": [PALETTE[i % len(PALETTE)] for i in shown]},
        "legend": named(names) | {"columns": 3, **legend},
    }


def key(entries: Sequence[tuple[str, str, str]], **legend: Any) -> Spec:
    """Returns a layer that draws only a legend, from fixed (label, shape, colour) entries."""
    texts, shapes, colours = zip(*entries, strict=True)
    channel = {"field": "key", "type": "nominal", "legend": {"title": None, **legend}}
    shape = channel | {"scale": {"domain": texts, "range": shapes}}
    fill = channel | {"scale": {"domain": texts, "range": colours}}
    mark = {"type": "point", "size": 110, "opacity": 1, "stroke": None}
    return layer(mark, [], shape=shape, fill=fill)
