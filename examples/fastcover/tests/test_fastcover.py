import numpy as np
import pytest
from heurion_fastcover.advisor import FastCover
from heurion_fastcover.model import arcs_of, predict, random_weights
from heurion_fastcover.train import loss

import heurion
from heurion.problems.kddsp import KdDSP


def test_the_gradient_agrees_with_finite_differences():
    rng = np.random.default_rng(0)
    arcs = arcs_of(KdDSP(nodes=40).generate(rng).graph)
    weights = {name: w + rng.normal(0, 0.1, w.shape) for name, w in random_weights(rng).items()}
    chances, gradient = predict(weights, arcs)
    value, slopes = loss(chances, arcs)
    for name, found in gradient(slopes).items():
        step = rng.normal(0, 1e-7, found.shape)
        moved, _ = loss(predict(weights | {name: weights[name] + step}, arcs)[0], arcs)
        assert moved - value == pytest.approx((found * step).sum(), rel=1e-3), name


def test_the_shipped_prior_beats_the_degree_on_an_unseen_graph():
    network = KdDSP(nodes=2000, k=60, d=2).generate(np.random.default_rng(99))
    options = {"iterations": 1, "registry": heurion.Registry([FastCover])}
    by_prior = {"solver": {"name": "direct", "decoder": "key"}, "advisor.name": "fastcover"}
    by_degree = {"solver": {"name": "direct", "decoder": "degree"}}
    ours, theirs = (heurion.solve(network, settings=s, **options) for s in (by_prior, by_degree))
    assert ours.objective > theirs.objective
