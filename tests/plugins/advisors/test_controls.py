import json

import numpy as np
import pytest
from support.knapsack import INSTANCE, registry, solve

from heurion import InputError
from heurion.contracts.clock import Clock
from heurion.pipeline import Pipeline, Settings
from heurion.solving.runner import consult


def advice(seed=1, rules=None, **advisor):
    settings = Settings.of({"problem.name": "knapsack", "advisor": advisor, "rules": rules})
    return consult(Pipeline.resolve(settings, registry()), INSTANCE, seed, Clock())[0]


def test_random_advice_follows_the_seed_and_is_redrawn_only_if_dynamic():
    static, dynamic = advice(name="random"), advice(2, name="random", dynamic=True)
    assert static.record["alpha"] != dynamic.record["alpha"]
    assert static.redraw is None
    rng = np.random.default_rng(0)
    assert not np.array_equal(dynamic.redraw(rng), dynamic.redraw(rng))


def test_a_recorded_reply_gives_what_its_numbers_give(tmp_path):
    text = "alpha_1=0.9\nalpha_2=0.1\nbeta_1=1\nbeta_2=0"
    expected = advice(name="fixed", alphas=[0.9, 0.1], betas=[1, 0]).prior
    for content in (text, json.dumps({"choices": [{"message": {"content": text}}]})):
        (tmp_path / "reply").write_text(content)
        assert np.array_equal(advice(name="fixed", reply=tmp_path / "reply").prior, expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either"),
        ({"alphas": [1, 1], "reply": "x"}, "either"),
        ({"alphas": [1]}, "2 features: value, weight"),
        ({"alphas": [1, 1], "betas": [1]}, "2 features"),
        ({"alphas": [1, -1]}, "alpha_2 is -1"),
    ],
)
def test_fixed_refuses_what_does_not_fit(options, message):
    with pytest.raises(InputError, match=message):
        advice(name="fixed", **options)


def test_tuning_learns_that_value_matters_more_than_weight():
    tuned = {"name": "tuned", "trials": 12}
    result = solve({"advisor": tuned, "solver.name": "direct"})
    assert result.advice["alpha"][0] > 0.7


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("5 * value / weight", lambda v, w: v / w / (v / w).max()),
        ("-weight", lambda v, w: (w.max() - w) / np.ptp(w)),
        ("0", lambda v, w: np.ones(60)),
        ("1e308 if value > 0.5 else -1e308", lambda v, w: 1.0 * (v > v.max() / 2)),
    ],
)
def test_a_rules_prior_is_proportional_to_its_score(tmp_path, expression, expected):
    (tmp_path / "rule.py").write_text(f"def item_score(value, weight):\n    return {expression}")
    given = advice(name="rule", rules={"item_score": tmp_path / "rule.py"})
    assert given.prior == pytest.approx(expected(*INSTANCE))


def test_the_rule_advisor_needs_a_rule():
    with pytest.raises(InputError, match=r"set rules\.item_score"):
        advice(name="rule")
