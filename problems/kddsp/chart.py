"""Reach against k or spend, the top picks by name, and the network if it is small."""

import numpy as np

from heurion.charts.labels import short_labels
from heurion.charts.layout import TIP, arrow_layers, arrows, place
from heurion.charts.saving import INK, Spec
from heurion.charts.specs import (
    BLUE,
    GREY,
    RED,
    WIDTH,
    columns,
    key,
    number,
    params,
    pixels,
    tooltip,
)
from heurion.problems.kddsp._simulation import hops
from heurion.problems.kddsp.graph import Nodes
from heurion.problems.kddsp.network import Network
from heurion.problems.kddsp.shortlist import Shortlist

MAX_NODES, MAX_ARCS, MAX_ARROWS = 500, 4000, 600
MAX_LABELS, MAX_BARS, MAX_POINTS = 64, 25, 300
HEIGHT = 560
ROLES = (
    ("Chosen", "circle", RED),
    ("Reached", "circle", BLUE),
    ("Not reached", "circle", "#b8c0ca"),
)


def coverage_chart(instance: Network, solution: Nodes) -> Spec:
    """Returns the chart of a solution, whose first nodes show what a smaller limit would reach."""
    graph, shortlist = instance.graph, Shortlist.of(instance, solution)
    table, what = shortlist.columns(), "Value" if instance.values else "Nodes"
    panels = [_curve(shortlist, table, what), _top_picks(shortlist, table, what)]
    if len(graph) <= MAX_NODES and graph.arcs <= MAX_ARCS * (1 if graph.directed else 2):
        panels.append(_network(instance, shortlist.nodes))
    last = {title: column[-1] if column else 0 for title, column in table.items()}
    whole = f"{instance.shown(instance.weights.sum()):,.10g}"
    whole += " in value" if instance.values else " nodes"
    verb = "expected to be reached" if instance.is_cascade else "reached"
    facts = [f"{len(solution):,} chosen"]
    if "spend" in last:
        facts.append(f"spend {last['spend']:,.10g}")
    if instance.d < len(graph) or not instance.is_cascade:
        facts.append(f"d = {instance.d}")
    return {
        "title": {
            "text": f"{last['total']:,.10g} of {whole} {verb} ({last['share']:.1%})",
            "subtitle": ", ".join(facts),
        },
        "params": params(
            chosen=short_labels([graph.labels[n] for n in shortlist.nodes[:MAX_BARS]], 24)
        ),
        "vconcat": panels,
        "spacing": 20,
    }


def _curve(shortlist: Shortlist, table: dict[str, list[float]], what: str) -> Spec:
    """The first nodes add the most, so a long list is thinned towards its end."""
    count, labels = len(shortlist.nodes), shortlist.network.graph.labels
    rows = np.arange(count)
    if count > MAX_POINTS:
        rows = np.unique(np.geomspace(1, count, MAX_POINTS).round().astype(int)) - 1
    data = columns(
        node=["none", *(str(labels[node]) for node in shortlist.nodes[rows])],
        **{title: [0, *np.take(column, rows).tolist()] for title, column in table.items()},
    )
    by_spend = shortlist.network.budget is not None
    hover = {"Picks": "datum.k", "Last": "datum.node", "Adds": "datum.adds"}
    hover |= {"Spend": "datum.spend"} if "spend" in table else {}
    hover |= {"Reached": "datum.total", "Share": "format(datum.share, '.1%')"}
    x = (
        number("spend", "Spend")
        if by_spend
        else number("k", "Nodes picked (k)", axis={"tickMinStep": 1})
    )
    return data | {
        "width": WIDTH,
        "height": 220,
        "mark": {"type": "line", "color": INK, "strokeWidth": 1.5, "tooltip": tooltip(**hover)}
        | {"point": {"color": INK, "size": 24 if count <= MAX_LABELS else 6}},
        "encoding": {"x": x, "y": number("total", f"{what} reached", axis={"tickCount": 5})},
    }


def _top_picks(shortlist: Shortlist, table: dict[str, list[float]], what: str) -> Spec:
    count, labels = min(len(shortlist.nodes), MAX_BARS), shortlist.network.graph.labels
    data = columns(
        node=[str(labels[node]) for node in shortlist.nodes[:count]],
        **{title: column[:count] for title, column in table.items()},
    )
    hover = {"Node": "datum.node", "Adds": "datum.adds"}
    hover |= {"Cost": "datum.cost"} if "cost" in table else {}
    names = {"labelExpr": "chosen[datum.value - 1]", "labelLimit": 0, "title": None, "ticks": False}
    which = f"each of the first {count} picks" if count < len(shortlist.nodes) else "each pick"
    return data | {
        "width": WIDTH,
        "height": 16 * max(count, 1),
        "mark": {"type": "bar", "color": BLUE, "tooltip": tooltip(**hover)},
        "encoding": {
            "x": number(
                "adds", f"{what} that {which} adds to those above it", axis={"tickCount": 6}
            ),
            "y": {"field": "k", "type": "ordinal", "axis": names},
        },
    }


def _network(instance: Network, chosen: Nodes) -> Spec:
    graph = instance.graph
    tails = graph.successors.sources
    heads = graph.successors.targets
    drawn = tails != heads if graph.directed else tails < heads
    tails, heads = tails[drawn], heads[drawn]
    lengths = np.zeros((len(graph), len(graph)))
    lengths[tails, heads] = 1
    points = place(lengths, WIDTH, HEIGHT)
    away = hops(instance, chosen)
    role = np.select([away == 0, away > 0], [0, 1], 2)
    sizes = np.where(role == 0, 170, 80 if len(graph) <= 150 else 40)

    radii = (np.sqrt(sizes) / 2 + TIP) * graph.directed
    # The arcs along which influence first arrives stand out.
    step = away[heads] - away[tails] if graph.directed else np.abs(away[heads] - away[tails])
    carries = (away[tails] >= 0) & (away[heads] >= 0) & (step == 1)
    faint = 0.5 if len(tails) <= MAX_ARROWS else 0.12
    arcs = []
    for among, colour, opacity in ((~carries, GREY, faint), (carries, BLUE, 0.55)):
        ends = tails[among].tolist(), heads[among].tolist()
        lines, tips = arrow_layers(color=colour, opacity=opacity)
        layers = [lines, tips] if graph.directed and len(ends[0]) <= MAX_ARROWS else [lines]
        arcs.append(columns(**arrows(points, radii, *ends)) | {"layer": layers})
    order = np.argsort(-role, kind="stable")  # the chosen on top
    dots = columns(
        x=points[order, 0],
        y=points[order, 1],
        size=sizes[order],
        colour=[ROLES[each][2] for each in role[order]],
        node=[str(graph.labels[node]) for node in order],
        label=short_labels([graph.labels[node] for node in order], 20),
        hops=away[order],
    )
    hover = tooltip(Node="datum.node", Hops="datum.hops < 0 ? 'not reached' : datum.hops")
    dot = {"type": "circle", "opacity": 1, "stroke": "white", "strokeWidth": 0.8}
    dot |= {"color": {"expr": "datum.colour"}}
    label = {"type": "text", "text": {"expr": "datum.label"}, "dy": -13}
    labels = [
        {
            "transform": [{"filter": "datum.hops == 0"}],
            "mark": label | {"fontWeight": "bold"} | look,
        }
        for look in ({"stroke": "white", "strokeWidth": 3, "strokeJoin": "round"}, {"color": INK})
    ]
    circles = {"mark": dot | {"tooltip": hover}, "encoding": {"size": pixels("size")}}
    return {
        "width": WIDTH,
        "height": HEIGHT,
        "layer": [
            *arcs,
            dots
            | {"encoding": {"x": pixels("x"), "y": pixels("y")}}
            | {"layer": [circles, *labels] if len(chosen) <= MAX_LABELS else [circles]},
            key(
                (ROLES[0], ("Within reach", *ROLES[1][1:]), ROLES[2])
                if instance.is_cascade
                else ROLES,
                orient="bottom",
            ),
        ],
    }
