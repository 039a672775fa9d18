"""Reach against k or spend, the top picks by name, and the network if it is small."""

import numpy as np

from heurion.charts import specs
from heurion.charts.labels import short_labels
from heurion.charts.layout import TIP, arrow_layers, arrows, place
from heurion.charts.saving import INK, Spec
from heurion.charts.specs import BLUE, GREY, RED, WIDTH, columns, number, pixels, tooltip
from heurion.problems.kddsp._simulation import hops
from heurion.problems.kddsp.graph import Nodes
from heurion.problems.kddsp.network import Network
from heurion.problems.kddsp.shortlist import Shortlist

MAX_NODES, MAX_ARCS, MAX_ARROWS = 500, 4000, 600
MAX_LABELS, MAX_BARS, MAX_POINTS = 64, 25, 300
HEIGHT = 560
COLOURS = RED, BLUE, "#b8c0ca"
"""Of the nodes that are chosen, reached, and not reached."""


def coverage_chart(instance: Network, solution: Nodes) -> Spec:
    """Returns the chart of a solution, whose first nodes show what a smaller limit would reach."""
    graph, shortlist = instance.graph, Shortlist.of(instance, solution)
    table, what = shortlist.columns(), "Value" if instance.values else "Nodes"
    names = [str(graph.labels[node]) for node in shortlist.nodes]
    by_spend = instance.budget is not None
    panels = [_curve(names, table, what, by_spend), _top_picks(names, table, what)]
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
    title = f"{last['total']:,.10g} of {whole} {verb} ({last['share']:.1%})"
    return {
        "title": {"text": title, "subtitle": ", ".join(facts)},
        "params": specs.params(chosen=short_labels(names[:MAX_BARS], 24)),
        "vconcat": panels,
        "spacing": 20,
    }


def _curve(names: list[str], table: dict[str, list[float]], what: str, by_spend: bool) -> Spec:
    """The first nodes add the most, so a long list is thinned towards its end."""
    rows = np.arange(count := len(names))
    if count > MAX_POINTS:
        rows = np.unique(np.geomspace(1, count, MAX_POINTS).round().astype(int)) - 1
    data = columns(
        node=["none", *(names[row] for row in rows)],
        **{title: [0, *np.take(column, rows).tolist()] for title, column in table.items()},
    )
    hover = {"Picks": "datum.k", "Last": "datum.node", "Adds": "datum.adds"}
    hover |= {"Spend": "datum.spend"} if "spend" in table else {}
    hover |= {"Reached": "datum.total", "Share": "format(datum.share, '.1%')"}
    picks = number("k", "Nodes picked (k)", axis={"tickMinStep": 1})
    x = number("spend", "Spend") if by_spend else picks
    return data | {
        "width": WIDTH,
        "height": 220,
        "mark": {"type": "line", "color": INK, "strokeWidth": 1.5, "tooltip": tooltip(**hover)}
        | {"point": {"color": INK, "size": 24 if count <= MAX_LABELS else 6}},
        "encoding": {"x": x, "y": number("total", f"{what} reached", axis={"tickCount": 5})},
    }


def _top_picks(names: list[str], table: dict[str, list[float]], what: str) -> Spec:
    count = min(len(names), MAX_BARS)
    data = columns(node=names[:count], **{title: cells[:count] for title, cells in table.items()})
    hover = {"Node": "datum.node", "Adds": "datum.adds"}
    hover |= {"Cost": "datum.cost"} if "cost" in table else {}
    axis = {"labelExpr": "chosen[datum.value - 1]", "labelLimit": 0, "title": None, "ticks": False}
    which = f"each of the first {count} picks" if count < len(names) else "each pick"
    x = number("adds", f"{what} that {which} adds to those above it", axis={"tickCount": 6})
    return data | {
        "width": WIDTH,
        "height": 16 * max(count, 1),
        "mark": {"type": "bar", "color": BLUE, "tooltip": tooltip(**hover)},
        "encoding": {"x": x, "y": {"field": "k", "type": "ordinal", "axis": axis}},
    }


def _network(instance: Network, chosen: Nodes) -> Spec:
    graph = instance.graph
    tails, heads = graph.successors.sources, graph.successors.targets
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
        colour=[COLOURS[each] for each in role[order]],
        node=[str(graph.labels[node]) for node in order],
        label=short_labels([graph.labels[node] for node in order], 20),
        hops=away[order],
    )
    hover = tooltip(Node="datum.node", Hops="datum.hops < 0 ? 'not reached' : datum.hops")
    dot = {"type": "circle", "opacity": 1, "stroke": "white", "strokeWidth": 0.8}
    dot |= {"color": {"expr": "datum.colour"}}
    label: Spec = {"type": "text", "text": {"expr": "datum.label"}, "dy": -13, "fontWeight": "bold"}
    marks: list[Spec] = [{"mark": dot | {"tooltip": hover}, "encoding": {"size": pixels("size")}}]
    for look in (specs.HALO, {"color": INK}) if len(chosen) <= MAX_LABELS else ():
        marks.append({"transform": [{"filter": "datum.hops == 0"}], "mark": label | look})
    nodes = dots | {"encoding": {"x": pixels("x"), "y": pixels("y")}, "layer": marks}
    roles = "Chosen", "Within reach" if instance.is_cascade else "Reached", "Not reached"
    key = specs.key(list(zip(roles, ["circle"] * 3, COLOURS, strict=True)), orient="bottom")
    return {"width": WIDTH, "height": HEIGHT, "layer": [*arcs, nodes, key]}
