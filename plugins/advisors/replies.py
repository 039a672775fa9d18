"""Reads alphas and betas out of a model's reply."""

import json
import re

from heurion import Source
from heurion.plugins.advisors.weights import Weights

_MARKUP = re.compile(r"""[\\{}$`"']|\*\*|^[ \t]*(?:[-*]|\d+\.)[ \t]""", re.MULTILINE)
_ASSIGNMENT = re.compile(
    r"""
    (?P<summed>\+\s?)?
    (?<![a-z])(?P<name>alpha|beta|\u03b1|\u03b2)[_ ]?(?P<index>\d{1,3})
    [ \t]{0,9}(?:\([^()\n]{0,40}\))?[ \t]{0,9}[=:|][ \t]{0,9}
    (?P<value>-?(?>\d{1,9}(?:[.,]\d{1,30})?|\.\d{1,30})(?:e[-+]?\d{1,3})?+)
    (?![.,]?\d|[ \t]{0,9}[*/+%^])  # a number that is only the start of a calculation
    """,
    re.VERBOSE | re.IGNORECASE,
)
_GREEK = {"\u03b1": "alpha", "\u03b2": "beta"}


def parse(reply: str, count: int, *, betas: bool | None = True) -> Weights:
    """Returns the weights that a reply gives for `count` features.

    Models repeat and revise values, so the last one counts, and one on a line of its own counts
    before one in prose. With `betas=None`, a reply may give all betas or none. Raises a
    `ValueError` with a reason that the model can be told.
    """
    in_prose, alone = {}, {}
    for line in _MARKUP.sub("", reply).splitlines():
        for match in _ASSIGNMENT.finditer(line):
            if not match["summed"]:
                name = match["name"].lower()
                key = f"{_GREEK.get(name, name)}_{int(match['index'])}"
                in_prose[key] = float(match["value"].replace(",", "."))
                if len(line) < 100 and line.strip(" \t|,;.") == match[0]:
                    alone[key] = in_prose[key]
    values = in_prose | alone
    if betas is None:
        betas = any(key.startswith("beta") for key in values)
    names = answer_names(count, betas)
    if missing := [name for name in names if name not in values]:
        raise ValueError(f"it gives no number for {', '.join(missing)}")
    if (surplus := f"alpha_{count + 1}") in values:
        raise ValueError(f"it gives {surplus}, but there are only {count} features")
    numbers = tuple(values[name] for name in names)
    return Weights(numbers[:count], numbers[count:])


def answer_names(count: int, betas: bool) -> list[str]:
    """Returns the names that a reply must give values to, such as `alpha_1`."""
    kinds = ("alpha", "beta") if betas else ("alpha",)
    return [f"{kind}_{number}" for kind in kinds for number in range(1, count + 1)]


def recorded_text(source: Source) -> str:
    """Returns a reply that was saved as text, or as the JSON body of a chat completion."""
    try:
        body = json.loads(source.text)
    except (ValueError, RecursionError):
        return source.text
    match body:
        case {"choices": [{"message": {"content": str(text)}}, *_]}:
            return text
        case {"error": error}:
            raise source.error(f"this records an error, not a reply: {str(error)[:300]!r}")
    return source.text
