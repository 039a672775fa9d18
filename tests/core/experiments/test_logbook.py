import json

import numpy as np
import pytest
from support import knapsack

import heurion
from heurion.experiments.logbook import MAX_STOPS, Logbook, distances, signature, unpack

REGISTRY = heurion.Registry([knapsack.__file__])
ITEMS = np.random.default_rng(1).integers(1, 100, (2, 300))


def logged(settings=None):
    logbook = Logbook()
    result = heurion.solve(
        ITEMS,
        problem="knapsack",
        iterations=150,
        threads=1,
        settings={"solver.decoder": "batch-prefix"} | (settings or {}),
        watch=logbook.watch,
        registry=REGISTRY,
    )
    return result, logbook


@pytest.mark.parametrize("size", [8, 32, 5000])
@pytest.mark.parametrize("shared", [0, 0.5, 1])
def test_signatures_estimate_the_jaccard_distance(size, shared):
    estimates = []
    for first in range(0, 200_000, 10_000):
        one = np.arange(first, first + size)
        pair = [signature(one), signature(one[::-1] + int(size * (1 - shared)))]
        estimates.append(distances(np.array(pair))[0, 1])
    assert np.mean(estimates) == pytest.approx(1 - shared / (2 - shared), abs=0.05)


def test_a_long_trajectory_is_thinned_but_keeps_its_ends():
    result, logbook = logged()
    entries = logbook.entries(with_prior=True)
    objectives = [objective for objective, _ in entries["trajectory"]]
    assert MAX_STOPS // 2 <= len(objectives) <= MAX_STOPS < len(result.trace)
    assert objectives == sorted(set(objectives))
    assert (objectives[0], objectives[-1]) == (result.trace[0][2], result.objective)
    assert entries["selected"] == result.solution
    assert len(json.dumps(entries["trajectory"])) < 4000


def test_the_prior_and_features_are_kept_only_on_request():
    _, logbook = logged({"advisor.name": "random"})
    assert "prior" not in logbook.entries(with_prior=False)
    features = logbook.entries(with_prior=True)["features"]
    assert unpack(features["value"]) == pytest.approx(ITEMS[0] / ITEMS[0].max(), abs=0.05)


def test_a_solution_that_is_no_list_of_items_does_not_fail_the_run(monkeypatch):
    _, logbook = logged()
    monkeypatch.setattr(heurion.Problem, "selected", lambda *_: np.asarray({}, np.intp))
    assert logbook.entries(with_prior=False) == {"format": 1}
