"""Writes a Vega-Lite specification as a picture or a page."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from heurion.errors import HeurionError, InputError, require
from heurion.io import write_atomically

Spec = dict[str, Any]

FORMATS = (".html", ".svg", ".png", ".pdf")
PNG_SCALE = 2
INK, MUTED, FAINT = "#1f2933", "#616e7c", "#e4e7eb"
_GUIDE = {"labelColor": INK, "labelFontSize": 12}
_GUIDE |= {"titleColor": INK, "titleFontSize": 12, "titleFontWeight": "normal"}
"""The style of text that axes and legends share."""
_LINES = {"domainColor": MUTED, "tickColor": MUTED, "gridColor": FAINT}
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
    "axis": _GUIDE | _LINES | {"labelFontSize": 11, "titlePadding": 8},
    "legend": _GUIDE | {"orient": "top", "labelLimit": 280, "columnPadding": 14, "offset": 8},
}
# XML has no way to hold most control characters. The first branch skips an escaped backslash.
_CONTROL = re.compile(r"(\\\\)|\\u00[01].|\\[bf]|[\ud800-\udfff\ufffe\uffff]")
_LINKED_IMAGE = re.compile(r'<image [^>]*href="(?!data:|")')


def require_chart_format(path: Path) -> None:
    """Raises an error if `save_chart` could not write this kind of file."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"a chart's name must end in one of {', '.join(FORMATS)}", path)
    for module in ("vl_convert", "jinja2"):
        require(module, "charts")


def save_chart(spec: Spec, path: Path) -> None:
    """Writes the chart in the format that the path's ending names."""
    suffix = path.suffix.lower()
    if suffix == ".html":
        from heurion.charts.page import render

        write_atomically(path, render("heurion.charts", "chart.html", title=path.stem, spec=spec))
    else:
        write_atomically(path, _picture(spec, suffix))


def _picture(spec: Spec, suffix: str) -> Any:
    """Returns the text of an SVG file, or the bytes of a PNG or PDF file."""
    try:
        with _offline_converter() as (vl_convert, options):
            svg = vl_convert.vegalite_to_svg(to_json(spec), config=THEME, **options)
            if _LINKED_IMAGE.search(svg):  # version 1 would fetch it, whatever the options say
                raise ValueError("an image must be given as a data: URL")
            if suffix == ".png":
                return vl_convert.svg_to_png(svg, scale=PNG_SCALE)
            return vl_convert.svg_to_pdf(svg) if suffix == ".pdf" else svg
    except (ValueError, PermissionError) as error:
        raise HeurionError(f"the chart cannot be drawn: {error}") from None


@contextmanager
def _offline_converter() -> Iterator[tuple[Any, dict[str, Any]]]:
    """Yields vl-convert, forbidden to fetch anything, and the options that a conversion needs.

    Version 1 takes the list of allowed addresses with each call. Version 2 keeps it for the whole
    process, where the user's own charts may rely on it.
    """
    library = require("vl_convert", "charts")
    if not hasattr(library, "configure"):
        yield library, {"allowed_base_urls": []}
        return
    allowed = library.get_config()["allowed_base_urls"]
    library.configure(allowed_base_urls=[])
    try:
        yield library, {}
    finally:
        library.configure(allowed_base_urls=allowed)


def to_json(data: Any) -> str:
    """Returns JSON that is also safe inside a `<script>` element. Arrays become lists."""
    text = json.dumps(
        data, ensure_ascii=False, separators=(",", ":"), default=lambda array: array.tolist()
    )
    return _CONTROL.sub(lambda match: match[1] or "\ufffd", text).replace("<", "\\u003c")
