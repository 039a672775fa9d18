"""Fills a template to give one HTML file that needs nothing else."""

from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
import vl_convert
from markupsafe import Markup

from heurion.charts.saving import THEME, to_json


def render(template: str, **context: Any) -> bytes:
    return _environment().get_template(template).render(context).encode(errors="replace")


@cache
def _environment() -> jinja2.Environment:
    assets = files("heurion.charts") / "assets"
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (assets / name).read_text("utf-8")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["json"] = lambda data: Markup(to_json(data))
    vega = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
    environment.globals.update(theme=THEME, vega=Markup(vega))
    return environment
