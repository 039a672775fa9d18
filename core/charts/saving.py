"""Writes a Vega-Lite specification as a picture or a page.

Two keys under a specification's `usermeta` are ours. `interactive` lists the `datasets` that only
zooming reveals, which a picture leaves out. `hint` is a line on how to use the chart in a page.
"""

import json
import re
from pathlib import Path
from typing import Any

from heurion.errors import HeurionError, InputError, require
from heurion.io.files import write_atomically

Spec = dict[str, Any]

FORMATS = (".html", ".svg", ".png", ".pdf")
PNG_SCALE = 2
INK, MUTED, FAINT = "#1f2933", "#616e7c", "#e4e7eb"
THEME = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "background": "white",
    "padding": 10,
    "view": {"stroke": None},
    "title": {
        "anchor": "start",
        "color": INK,
        "fontSize": 15,
        "offset": 12,
        "subtitleColor": MUTED,
        "subtitleFontSize": 12,
        "subtitlePadding": 5,
    },
    "axis": {
        "domainColor": MUTED,
        "tickColor": MUTED,
        "gridColor": FAINT,
        "labelColor": INK,
        "labelFontSize": 11,
        "titleColor": INK,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titlePadding": 8,
    },
    "legend": {
        "orient": "top",
        "labelColor": INK,
        "labelFontSize": 12,
        "labelLimit": 280,
        "titleColor": INK,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "columnPadding": 14,
        "offset": 8,
    },
}
# XML has no way to hold most control characters. The first branch steps over a plain backslash.
_CONTROL = re.compile(r"(\\\\)|\\u00[01].|\\[bf]|[\ud800-\udfff\ufffe\uffff]")


def require_chart_format(path: Path) -> None:
    """Fails, before any search, if `save_chart` could not write this kind of file."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"a chart's name must end in one of {', '.join(FORMATS)}", path)
    require_extra()


def require_extra() -> None:
    for module in ("vl_convert", "jinja2", "pylatexenc"):
        require(module, "charts")


def save_chart(spec: Spec, path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix == ".html":
        from heurion.charts.page import render

        write_atomically(path, render("chart.html", title=path.stem, spec=spec))
    else:
        write_atomically(path, _picture(spec, suffix))


def _picture(spec: Spec, suffix: str) -> str | bytes:
    import vl_convert

    if hidden := spec.get("usermeta", {}).get("interactive"):
        spec = spec | {"datasets": spec["datasets"] | {name: [] for name in hidden}}
    try:
        svg = vl_convert.vegalite_to_svg(to_json(spec), config=THEME, allowed_base_urls=[])
    except ValueError as error:
        raise HeurionError(f"the chart cannot be drawn: {error}") from None
    if suffix == ".png":
        return vl_convert.svg_to_png(svg, scale=PNG_SCALE)
    return vl_convert.svg_to_pdf(svg) if suffix == ".pdf" else svg


def to_json(data: Any) -> str:
    """JSON that is also safe inside a `<script>` element."""
    text = json.dumps(
        data, ensure_ascii=False, separators=(",", ":"), default=lambda array: array.tolist()
    )
    return _CONTROL.sub(lambda match: match[1] or "\ufffd", text).replace("<", "\\u003c")
