"""Places the nodes of a small network on a page."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from heurion.charts.saving import Spec
from heurion.charts.specs import LINE_ENDS, layer, pixels

Floats = NDArray[np.float64]

ROUNDS = 80
MARGIN = 20
TIP = 4
"""How far an arrow's head reaches beyond the end of its line."""


def place(lengths: Floats, width: int, height: int) -> Floats:
    """Returns pixel positions whose distances follow the shortest paths, by stress majorization.

    `lengths` holds the length of each edge, and zero where there is none. NetworkX's Kamada-Kawai
    layout minimises the same stress, but takes about 25 times as long on 500 nodes.
    """
    size = len(lengths)
    if size == 1:
        return np.array([[width / 2, height / 2]])
    apart = shortest_path(lengths, directed=False)
    reachable = np.isfinite(apart)
    apart[~reachable] = 0.7 * apart[reachable].max() + 1
    centring = np.eye(size) - 1 / size
    spreads, axes = np.linalg.eigh(-centring @ apart**2 @ centring / 2)  # classical scaling
    points = axes[:, :-3:-1] * np.sqrt(spreads[:-3:-1].clip(0))
    points += np.random.default_rng(0).normal(0, 0.05, points.shape)  # separates equal positions
    weights = np.divide(1, apart**2, out=np.zeros_like(apart), where=apart > 0)
    inverse = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / size)
    for _ in range(ROUNDS):
        pull = weights * apart / np.maximum(cdist(points, points), 1e-9)
        points = inverse @ (pull.sum(axis=1)[:, None] * points - pull @ points)
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    frame = np.array([width, height])
    points *= (frame - 2 * MARGIN) / np.maximum(np.ptp(points, axis=0), 1)
    return np.asarray(np.round(points + frame / 2, 1))


def arrows(
    points: Floats, radii: Floats, tails: list[int], heads: list[int], aside: ArrayLike = 0
) -> dict[str, Floats]:
    """Returns the columns for `arrow_layers`: lines that stop one radius short of their heads.

    Each line is moved sideways by `aside` pixels, so that several can join the same nodes.
    """
    start, way = points[tails], points[heads] - points[tails]
    length = np.maximum(np.hypot(*way.T), 1e-9)
    start = start + way[:, ::-1] * [-1, 1] * (np.asarray(aside) / length)[:, None]
    end = start + way * (1 - radii[heads] / length).clip(0)[:, None]
    angle = np.degrees(np.arctan2(way[:, 0], -way[:, 1]))
    values = np.round([*start.T, *end.T, angle], 1)
    return dict(zip(("x", "y", "x2", "y2", "angle"), values, strict=True))


def arrow_layers(**style: object) -> list[Spec]:
    """Returns two layers that draw the columns of `arrows`: the lines, and their tips."""
    head = {"type": "point", "shape": "M0,-1L.7,1L-.7,1Z", "filled": True, "size": 46}
    return [
        layer({"type": "rule", **style}, None, x=pixels("x"), y=pixels("y"), **LINE_ENDS),
        layer(head | style, x=pixels("x2"), y=pixels("y2"), angle=pixels("angle")),
    ]
