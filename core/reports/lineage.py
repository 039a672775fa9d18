"""The charts and tables of an evolution."""

from collections import Counter, defaultdict

import numpy as np

from heurion.charts import specs
from heurion.charts.saving import INK, MUTED, Spec
from heurion.charts.specs import BLUE, GREY, RED, WIDTH, layer, number
from heurion.evolution import Candidate, Evolution, fitness_of
from heurion.reports.advice import shorten
from heurion.reports.sampling import spread
from heurion.reports.tables import Column, Row, Table

PALE = "#cbd2d9"
GAIN = "+z.2f"
STATUSES = ("evaluated", "dropped", "duplicate", "invalid")
MAX_LABELS = 40
LABEL_BAND, THIN_BAND, THIN_BANDS_HEIGHT = 15, 3, 240
"""In the lineage: the pixels for a labelled rule, and at most for one other and for all others."""
FITNESS = "Gain over the starting rule (%)"


def _scored(evolution: Evolution) -> list[Candidate]:
    """Returns the candidates that have a fitness."""
    return [c for c in evolution.candidates if c.status in ("evaluated", "dropped")]


def fitness_chart(evolution: Evolution) -> Spec:
    """Draws each rule as a dot, with lines for the population's best and mean fitness."""
    generations = [{"x": g.number, "best": g.best, "mean": g.mean} for g in evolution.generations]
    rules = [
        {"x": c.generation, "rule": c.number, "y": c.fitness, "dropped": c.status == "dropped"}
        for c in _scored(evolution)
    ]
    dot = {"type": "circle", "size": 36, "color": {"expr": f"datum.dropped ? '{PALE}' : '{MUTED}'"}}
    hover = specs.tooltip(Rule="datum.rule", Gain="format(datum.y, '+.2f') + '%'")
    legend = [
        ("Best", "circle", RED),
        ("Population mean", "circle", BLUE),
        ("A rule", "circle", MUTED),
        ("Dropped early", "circle", PALE),
    ]
    dot |= {"opacity": 1, "tooltip": hover}
    layers = [specs.zero_line("y", strokeDash=[4, 3])]
    layers.append(layer(dot, rules, x=_generations(evolution), y=_gains(evolution)))
    for field, colour in (("mean", BLUE), ("best", RED)):
        line = {"type": "line", "color": colour, "point": {"color": colour}}
        layers.append(layer(line, generations, x=number("x"), y=number(field)))
    return {"width": WIDTH, "height": 300, "layer": [*layers, specs.key(legend)]}


def lineage_chart(evolution: Evolution) -> Spec:
    """Draws the family tree, with darker lines among the best rule and its ancestors."""
    by_generation = defaultdict(list)
    for candidate in _scored(evolution):
        by_generation[candidate.generation].append(candidate)
    ranking = sorted(_scored(evolution), key=lambda candidate: -fitness_of(candidate))
    ancestry = [candidate.number for candidate in evolution.lineage(evolution.best)]
    labelled = {0, *spread(ancestry, MAX_LABELS)}
    # Each labelled rule has a band of the chart's height to itself, so no two labels can overlap.
    thin = min(THIN_BAND, THIN_BANDS_HEIGHT / len(ranking))
    bands = np.array([LABEL_BAND if c.number in labelled else thin for c in ranking])
    heights = dict(zip((c.number for c in ranking), bands.cumsum() - bands / 2, strict=True))
    origins = list(dict.fromkeys(c.origin for own in by_generation.values() for c in own))
    rules: dict[int, Spec] = {}
    for generation, own in by_generation.items():
        # A rule's parent may be of its own generation, so each step has a column of its own.
        steps = list(dict.fromkeys(candidate.origin for candidate in own))
        for candidate in own:
            rules[candidate.number] = {
                "rule": candidate.number,
                "x": generation + 0.6 * (steps.index(candidate.origin) + 0.5) / len(steps) - 0.3,
                "y": round(heights[candidate.number], 1),
                "gain": candidate.fitness,
                "origin": origins.index(candidate.origin),
                "ancestor": candidate.number in ancestry,
                "labelled": candidate.number in labelled,
            }
    links = [
        rule | {"x2": rules[parent]["x"], "y2": rules[parent]["y"]}
        for child, rule in rules.items()
        for parent in evolution.candidates[child].parents
        if parent in rules
    ]
    links.sort(key=lambda link: link["ancestor"])  # so that the dark lines lie on top
    scale = {"reverse": True, "nice": False, "domain": [-LABEL_BAND, bands.sum() + LABEL_BAND]}
    y = number("y", scale=scale, axis={"title": "The fittest on top", "values": []})
    gain = "format(datum.gain, '+.2f') + '%'"
    hover = specs.tooltip(Rule="datum.rule", Origin="origins[datum.origin]", Gain=gain)
    line = {"type": "rule", "color": {"expr": f"datum.ancestor ? '{INK}' : '{GREY}'"}}
    line |= {"strokeWidth": {"expr": "datum.ancestor ? 1 : 0.4"}}
    dot = {"type": "circle", "opacity": 1, "size": {"expr": "datum.ancestor ? 110 : 36"}}
    role = f"(datum.rule == {evolution.best.number} ? ' (best)' : datum.rule ? '' : ' (start)')"
    label = {"type": "text", "align": "left", "dx": 9, "fontWeight": "bold"}
    label["text"] = {"expr": f"datum.rule + {role} + ': ' + {gain}"}
    place = {"x": number("x"), "y": number("y")}
    colour = specs.colour_by("origin", "origins", range(len(origins)))
    texts = [{"mark": label | specs.HALO}, {"mark": label}]
    return {
        "width": WIDTH,
        "height": bands.sum() + 2 * LABEL_BAND,
        "params": specs.params(origins=origins),
        "data": {"values": list(rules.values())},
        "layer": [
            layer(line, links, x=_generations(evolution), y=y, **specs.LINE_ENDS),
            layer(dot | {"tooltip": hover}, None, **place, color=colour),
            {"transform": [{"filter": "datum.labelled"}], "encoding": place, "layer": texts},
        ],
    }


def _generations(evolution: Evolution) -> Spec:
    """Returns the encoding of the horizontal axis."""
    last = max(candidate.generation for candidate in evolution.candidates)
    axis = {"title": "Generation", "values": list(range(0, last + 1, last // 25 + 1))}
    scale = {"domain": [-0.5, last + 0.5], "nice": False}
    return number("x", scale=scale, axis=axis | {"grid": False, "format": "d"})


def _gains(evolution: Evolution) -> Spec:
    """Returns the encoding of fitness. Very poor rules are clamped, or they would flatten it."""
    gains = sorted(map(fitness_of, _scored(evolution)))
    usual = min(0, gains[len(gains) // 4], *(g.mean for g in evolution.generations))
    floor = usual - (gains[-1] - usual)
    scale = {"domainMin": floor, "clamp": True} if gains[0] < floor < 0 else {}
    return number("y", scale=scale, axis={"title": FITNESS, "tickCount": 6})


def generations(evolution: Evolution) -> Table:
    """Returns a row for each generation, with its fitness and the fates of its rules."""
    counts = Counter((c.generation, str(c.status)) for c in evolution.candidates[1:])
    columns = [Column("Generation", "d"), Column("Best (%)", GAIN), Column("Mean (%)", GAIN)]
    rows = [
        [g.number, g.best, g.mean, *(counts[g.number, status] for status in STATUSES)]
        for g in evolution.generations
    ]
    return Table("generations", columns + [Column(s.capitalize(), "d") for s in STATUSES], rows)


def suggestions(evolution: Evolution) -> Table:
    """Returns a row for each suggestion, with the change in fitness that followed it."""

    rows = []
    for each in evolution.suggestions:
        before = evolution.candidates[each.about].fitness
        after = None if each.tried_in is None else evolution.candidates[each.tried_in].fitness
        row: Row = {
            Column("Generation", "d"): each.generation,
            Column("For rule", "d"): each.about,
            Column("Tried in", "d"): each.tried_in,
            Column("Change (%)", GAIN): None if before is None or after is None else after - before,
            Column("Label"): each.label,
            Column("Suggestion"): shorten(each.text),
        }
        rows.append(row)
    good = [(row, 4) for row, each in enumerate(evolution.suggestions) if each.label == "good"]
    return Table.of("suggestions", rows, good)


def rules(evolution: Evolution) -> Table:
    """Returns a row for each rule, valid or not."""
    rows: list[Row] = [
        {
            Column("Rule", "d"): c.number,
            Column("Generation", "d"): c.generation,
            Column("Origin"): c.origin,
            Column("Parents"): " and ".join(map(str, c.parents)),
            Column("Status"): c.status,
            Column("Training (%)", GAIN): c.fitness,
            Column("Validation (%)", GAIN): c.validation,
            Column("Error"): c.error and shorten(c.error),
        }
        for c in evolution.candidates
    ]
    return Table.of("rules", rows)
