"""Fills a template to give one HTML file that needs nothing else."""

from functools import cache
from typing import Any

import jinja2
import vl_convert
from markupsafe import Markup

from heurion.charts.saving import THEME, to_json


def render(package: str, template: str, **context: Any) -> bytes:
    """Fills a template from a package's `assets` folder, which may build on those of the charts."""
    return _environment(package).get_template(template).render(context).encode(errors="replace")


@cache
def _environment(package: str) -> jinja2.Environment:
    loaders = [jinja2.PackageLoader(name, "assets") for name in (package, "heurion.charts")]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["json"] = lambda data: Markup(to_json(data))
    vega = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
    environment.globals.update(theme=THEME, vega=Markup(vega))
    return environment
