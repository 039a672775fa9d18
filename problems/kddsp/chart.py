"""What each chosen node adds, and the network itself where it is small enough to read."""

import numpy as np
from numpy.typing import NDArray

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
from heurion.problems.kddsp.checker import hops
from heurion.problems.kddsp.graph import Network, Nodes
from heurion.problems.kddsp.shortlist import marginal_gains

MAX_NODES, MAX_ARCS, MAX_ARROWS = 500, 4000, 600
MAX_LABELS, MAX_BARS = 64, 400
HEIGHT = 560
ROLES = (
    ("Chosen", "circle", RED),
    ("Reached", "circle", BLUE),
    ("Not reached", "circle", "#b8c0ca"),
)


def coverage_chart(instance: Network, solution: Nodes) -> Spec:
    graph = instance.graph
    nodes, gains = marginal_gains(instance, np.asarray(solution, np.int32))
    reached = int(gains.sum())
    panels = _coverage(instance, nodes, gains)
    if len(graph) <= MAX_NODES and graph.arcs <= MAX_ARCS * (1 if graph.directed else 2):
        panels.append(_network(instance, nodes))
    return {
        "title": {
            "text": f"{reached:,} of {len(graph):,} nodes reached ({reached / len(graph):.1%})",
            "subtitle": f"{len(nodes):,} chosen, d = {instance.d}",
        },
        "params": params(chosen=[str(graph.labels[node]) for node in nodes[:MAX_LABELS]]),
        "vconcat": panels,
        "spacing": 14,
    }


def _coverage(instance: Network, nodes: Nodes, gains: NDArray[np.int64]) -> list[Spec]:
    labelled, count = len(nodes) <= MAX_LABELS, len(nodes)
    # The first nodes add the most, so a long list is drawn, and thinned, on a logarithmic axis.
    long = count > MAX_BARS
    ranks = (np.geomspace(1, count, MAX_BARS).round() - 1 if long else np.arange(count)).astype(int)
    ranks, half = np.unique(ranks), 0.4 if labelled else 0.5
    data = columns(
        rank=ranks + 1,
        left=(np.append(0, ranks[:-1] + 1) + 1 - half).round(2),
        right=(ranks + 1 + half).round(2),
        node=[str(instance.graph.labels[node]) for node in nodes[ranks]],
        gain=gains[ranks],
        share=(gains.cumsum()[ranks] / len(instance.graph)).round(5),
    )
    hover = tooltip(Node="datum.node", Adds="datum.gain", Reached="format(datum.share, '.1%')")
    scale: Spec = {"domain": [0.9 - half, count + half + 0.1], "nice": False, "zero": False}
    scale["type"] = "log" if long else "linear"
    axis = {"title": "Chosen nodes, each adding the most to those before it", "grid": False}
    if labelled:
        axis |= {"labelExpr": "chosen[datum.value - 1]", "values": (ranks + 1).tolist()}
        axis |= {
            "labelAngle": -60 * (count > 8),
            "labelOverlap": False,
            "labelFlush": False,
            "labelLimit": 100,
        }
    percent = {"format": "%", "tickCount": 4, "minExtent": 40}
    total = data | {
        "width": WIDTH,
        "height": 130,
        "mark": {"type": "line", "color": INK, "strokeWidth": 1.5, "tooltip": hover}
        | {"point": {"color": INK, "size": 24 if labelled else 4}},
        "encoding": {
            "x": number("rank", scale=scale, axis=None),
            "y": number("share", "Reached so far", axis=percent, scale={"domain": [0, 1]}),
        },
    }
    counts: Spec = {"tickMinStep": 1, "tickCount": 5, "minExtent": 40}
    steep = count > 0 and gains[0] > 100 * max(np.median(gains), 1)
    if steep:
        counts = {"values": [0, *(10**power for power in range(8))], "minExtent": 40}
    added = data | {
        "width": WIDTH,
        "height": 200,
        "mark": {"type": "rect", "color": BLUE, "tooltip": hover},
        "encoding": {
            "x": number("left", scale=scale, axis=axis),
            "x2": {"field": "right"},
            "y": number(
                "gain", "Nodes added", axis=counts, scale={"type": "symlog"} if steep else {}
            ),
            "y2": {"datum": 0},
        },
    }
    return [total, added]


def _network(instance: Network, chosen: Nodes) -> Spec:
    graph = instance.graph
    tails = np.repeat(np.arange(len(graph)), graph.successors.degrees)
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
        pointed = graph.directed and len(ends[0]) <= MAX_ARROWS
        arcs.append(columns(**arrows(points, radii, *ends)) | {"layer": [lines, *[tips] * pointed]})
    order = np.argsort(-role, kind="stable")  # the chosen on top
    dots = columns(
        x=points[order, 0],
        y=points[order, 1],
        size=sizes[order],
        colour=[ROLES[each][2] for each in role[order]],
        node=[str(graph.labels[node]) for node in order],
        hops=away[order],
    )
    hover = tooltip(Node="datum.node", Hops="datum.hops < 0 ? 'not reached' : datum.hops")
    dot = {"type": "circle", "opacity": 1, "stroke": "white", "strokeWidth": 0.8}
    dot |= {"color": {"expr": "datum.colour"}}
    label = {"type": "text", "text": {"expr": "datum.node"}, "dy": -13, "limit": 120}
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
            | {"layer": [circles, *labels * (len(chosen) <= MAX_LABELS)]},
            key(ROLES, orient="bottom"),
        ],
    }
