"""The search trajectory network (Ochoa, Malan and Blum, 2021): the BRKGA paper's Figure 7."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import attrs
import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from heurion.charts import specs
from heurion.charts.labels import short_labels
from heurion.charts.layout import TIP, Floats, arrow_layers, arrows, place
from heurion.charts.saving import INK, Spec
from heurion.charts.specs import GOLD, GREY, PALETTE, RED, WIDTH, layer, pixels
from heurion.experiments import Run
from heurion.experiments.comparison import Case, Comparison
from heurion.experiments.logbook import distances, logbook_of
from heurion.reports.sampling import spread

MAX_CASES, MAX_RUNS, RUNS_PER_VARIANT = 12, 40, 10
CLUSTER_SHARE, MIN_CLUSTERS = 0.2, 30
HEIGHT = 560
UNRELATED = 8
"""How many steps apart two solutions with nothing in common are drawn, at most."""
START = "Start", "square", GOLD
END = "End", "triangle-up", INK
BEST = "Best of these runs", "circle", RED
SHARED = "Visited by several variants", "circle", GREY
"""The kinds of node, each with its label, shape and colour."""


@attrs.frozen
class Network:
    """The paths of runs through nodes, each of which is a cluster of similar solutions."""

    paths: list[tuple[int, list[int]]]
    """Each run's variant, and the nodes that it went through."""
    objectives: list[float]
    """The best objective in each node."""
    apart: Floats
    """The mean distance between the solutions of two nodes."""


def networks(comparison: Comparison) -> dict[str, Spec]:
    """Returns a figure for each of a sample of the cases whose runs logged their solutions."""
    traced = [case for case in comparison.cases if any(map(_trajectory, case.all_runs))]
    found = ((case, cluster(case, comparison.variants)) for case in spread(traced, MAX_CASES))
    return {case.name: _chart(net, case, comparison.variants) for case, net in found if net}


def _trajectory(run: Run) -> list[tuple[float, str]]:
    """Returns the objective and the signature of each solution that the run logged."""
    return [(objective, mark) for objective, mark in logbook_of(run).get("trajectory", ())]


def cluster(case: Case, variants: Sequence[str]) -> Network | None:
    """Clusters the solutions agglomeratively, as the paper does, into a fifth as many nodes.

    Returns None if there are fewer than two distinct solutions.
    """
    each = max(1, min(RUNS_PER_VARIANT, MAX_RUNS // len(case.runs)))
    walks = [
        (variants.index(variant), _trajectory(run))
        for variant, runs in list(case.runs.items())[:MAX_RUNS]
        for run in runs[:each]
    ]
    marks = list(dict.fromkeys(mark for _, walk in walks for _, mark in walk))
    if len(marks) < 2:
        return None
    apart = distances(np.array([list(bytes.fromhex(mark)) for mark in marks], np.uint8))
    count = max(MIN_CLUSTERS, round(CLUSTER_SHARE * len(marks)))
    clusters = fcluster(linkage(squareform(apart), "average"), count, "maxclust")
    row = {mark: index for index, mark in enumerate(marks)}
    best = min((objective for _, walk in walks for objective, _ in walk), key=case.gap)
    # A cluster's best solutions get a node of their own, or all its runs would seem to reach them.
    nodes: dict[tuple[int, bool], int] = {}
    stops = {
        (objective, mark): nodes.setdefault((clusters[row[mark]], objective == best), len(nodes))
        for _, walk in walks
        for objective, mark in walk
    }
    members = np.zeros((len(marks), len(nodes)))
    objectives: list[list[float]] = [[] for _ in nodes]
    for (objective, mark), node in stops.items():
        members[row[mark], node] = 1
        objectives[node].append(objective)
    members /= members.sum(axis=0)
    paths = [(variant, [stops[stop] for stop in walk]) for variant, walk in walks if walk]
    least = [min(values, key=case.gap) for values in objectives]
    return Network(paths, least, members.T @ apart @ members)


def _chart(network: Network, case: Case, variants: Sequence[str]) -> Spec:
    moves = {(variant, *step) for variant, path in network.paths for step in pairwise(path)}
    steps = sorted((variant, tail, head) for variant, tail, head in moves if tail != head)
    owners, tails, heads = ([step[column] for step in steps] for column in range(3))
    lengths = 1 + UNRELATED * network.apart
    lengths[tails, heads] = 1
    np.fill_diagonal(lengths, 0)
    points = place(lengths, WIDTH, HEIGHT)

    visitors: list[list[int]] = [[] for _ in network.objectives]
    for variant, path in network.paths:
        for node in set(path):
            visitors[node].append(variant)
    looks = [
        SHARED[1:] if len(set(seen)) > 1 else ("circle", PALETTE[seen[0] % len(PALETTE)])
        for seen in visitors
    ]
    best = min(network.objectives, key=case.gap)
    for kind, nodes in (
        (END, [path[-1] for _, path in network.paths]),
        (START, [path[0] for _, path in network.paths]),
        (BEST, [node for node, value in enumerate(network.objectives) if value == best]),
    ):
        for node in nodes:
            looks[node] = kind[1:]
    runs = [len(seen) for seen in visitors]
    sizes = 70 + 45 * np.array(runs, float)

    hover = specs.tooltip(Best_objective="datum.objective", Runs="datum.runs")
    shown = sorted({variant for variant, _ in network.paths})
    aside = [3 * sum(other[1:] == step[1:] for other in steps[:i]) for i, step in enumerate(steps)]
    placed = arrows(points, np.sqrt(sizes) / 2 + TIP, tails, heads, aside)
    colour = specs.colour_by("variant", "variants", shown, symbolOpacity=1)
    lines = specs.columns(variant=owners, **placed)
    lines |= {"encoding": {"color": colour}, "layer": arrow_layers(opacity=0.75)}
    style = {"shape": {"expr": "datum.look[0]"}, "fill": {"expr": "datum.look[1]"}}
    dot = {"type": "point", "opacity": 1, "stroke": INK, "strokeWidth": 0.6, "tooltip": hover}
    x, y = points.T
    dots = specs.columns(x=x, y=y, size=sizes, look=looks, objective=network.objectives, runs=runs)
    dots |= layer(dot | style, x=pixels("x"), y=pixels("y"), size=pixels("size"))
    return {
        "width": WIDTH,
        "height": HEIGHT,
        "title": {"text": {"expr": "heading"}, "fontSize": 12, "fontWeight": "normal"},
        "params": specs.labels(variants=variants)
        + specs.params(heading=_heading(network, best, variants)),
        "layer": [lines, dots, specs.key([START, END, BEST, SHARED], orient="bottom")],
    }


def _heading(network: Network, best: float, variants: Sequence[str]) -> list[str]:
    """Returns lines that say whose runs reached the best objective."""
    runs = Counter(variant for variant, _ in network.paths)
    reached = Counter(v for v, path in network.paths if network.objectives[path[-1]] == best)
    names = short_labels(variants)
    lines = (f"{count} of {runs[v]} runs of {names[v]}" for v, count in reached.items())
    return [f"The best of these runs, {best:.10g}, was reached by", *lines]
