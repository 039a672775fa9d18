"""Rules that compare the candidates at hand, against NumPy running the same text."""

import attrs
import numpy as np
import pytest

from heurion import InputError, Output, Slot
from heurion.rules import describe_language

INPUTS, OUTPUTS = dict.fromkeys("xyk", ""), (Output("score", ""),)
SLOT = Slot("pick", "", INPUTS, OUTPUTS, candidates="the bins", pairs=True)


def shift(x, places=1, fill=0):
    return np.array([x[i - places] if 0 <= i - places < len(x) else fill for i in range(len(x))])


NUMPY = {"np": np, "shift": shift, "rank": lambda x: (x[None, :] < x[:, None]).sum(axis=1)}


@pytest.mark.parametrize(
    "body",
    [
        "return max(x) - min(y) * sum(x) + len(x)",
        "return (x - x.mean()) / (np.std(y) + 1) + np.var(x) + x.size",
        "return rank(x) + 100 * rank(-y)",
        "return np.cumsum(x) + shift(y) + shift(x, -2, 7) + np.arange(len(x))",
        "return np.median(x) + np.percentile(y, 30) + np.quantile(x, 1)",
        "return y[np.argmin(x)] + x[np.argmax(y)] + x[0] + 3 * y[-1]",
        "return np.any(x > 3) + 2 * np.all(y > -5)",
        "m = x >= x[0]; return np.mean(y[m]) + y[m].max() + np.median(y[m]) + len(x[m]) + x",
        "m = x >= x[0]; return np.argmin(y[m]) + sum((x[m] * y[m])[y[m] > 0])",
        "s = np.zeros_like(x, dtype=float); m = (x > 0) & ~(y > 0); s[m] = x[m]; return s",
        "s = x.copy(); s[y > 0] += rank(x[y > 0]) + np.cumsum(y[y > 0]); return s",
        "s = x * k; s[1:] -= s[:-1]; return s",
        "s = x * k; s[:-1] -= 2 * s[1:]; return s",
        "s = x + y; s[np.argmax(y)] = 99; s[-1] += 1; return s",
    ],
)
@pytest.mark.parametrize("count", [1, 2, 7, 200])
def test_a_rule_means_what_it_means_in_numpy(body, count):
    text, scope = f"def f(x, y, k): {body}", dict(NUMPY)
    exec(text, scope)
    x, y = np.random.default_rng(count).integers(-5, 6, (2, 3, count)).astype(float)
    expected = [np.broadcast_to(scope["f"](*row, 2.5), count) for row in zip(x, y, strict=True)]
    assert SLOT.compile(text)(x=x, y=y, k=2.5) == pytest.approx(np.array(expected, float))


@pytest.mark.parametrize("name", ["max", "min", "sum", "mean", "std", "median", "len", "argmin"])
def test_a_summary_of_no_candidate_is_zero(name):
    rule = SLOT.compile(f"def f(x): return {name}(x[x > 9])")
    assert rule(x=[1, 2]).tolist() == [0, 0]
    assert rule(x=[]).size == 0


@pytest.mark.parametrize("count", [1, 2, 90])
def test_summaries_of_the_others_match_a_loop_over_them(count):
    rule = SLOT.compile(
        """
def f(x, y):
    d = hypot(x - others(x), y - others(y))
    nearest = min(d)
    beyond = min(d[d > nearest]) + sum(1 if others(x) > x else d) + max(others(nearest))
    return mean(d) - 3 * std(d) + 5 * nearest + beyond + x
"""
    )
    x, y = np.random.default_rng(count).random((2, count))
    rest = [np.arange(count) != i for i in range(count)]
    distances = [np.hypot(x - x[i], y - y[i])[rest[i]] for i in range(count)]
    expected = x.copy()
    for i, d in enumerate(distances if count > 1 else []):
        nearest = np.array([row.min() for row in distances])
        expected[i] += d.mean() - 3 * d.std() + 5 * d.min() + min(d[d > d.min()], default=0)
        expected[i] += np.where(x[rest[i]] > x[i], 1, d).sum() + nearest[rest[i]].max()
    assert rule(x=x, y=y) == pytest.approx(expected)
    with pytest.raises(InputError, match="cannot use others"):
        attrs.evolve(SLOT, pairs=False).compile(rule.text)


def test_values_that_are_not_numbers_or_infinite_do_no_harm():
    x = [np.nan, np.inf, -1, 2]
    assert SLOT.compile("def f(x): return rank(x)")(x=x).tolist() == [1, 3, 0, 2]
    assert SLOT.compile("def f(x): return shift(x, x, 5)")(x=x).tolist()[:3] == [5, 5, 2]


def test_a_comparison_inside_an_if_still_goes_over_all_candidates():
    rule = SLOT.compile("def f(x):\n    if x < 3:\n        return max(x)\n    return 0")
    assert rule(x=[1, 2, 9]).tolist() == [9, 9, 0]


@pytest.mark.parametrize("expression", ["max(x)", "x.mean()", "rank(x)", "shift(x)", "x[0]"])
def test_a_slot_whose_solver_passes_one_candidate_at_a_time_refuses(expression):
    alone = Slot("tenure", "", INPUTS, OUTPUTS)
    with pytest.raises(InputError, match=r"line 1: .*'tenure' sees one candidate at a time"):
        alone.compile(f"def f(x): return {expression}")
    assert "rank" in describe_language([SLOT])
    assert "rank" not in describe_language([alone])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return x[x > 0]", "one number per candidate"),
        ("return sum(x[x > 0] + y[y > 0])", "different selections"),
        ("x[x > 0] = y[y > 0]", "select different candidates"),
        ("return others(x)", "one number per candidate"),
        ("return median(others(x))", "go over others"),
        ("return x[y]", "an index must be"),
        ("return x[x > 0][0]", "cannot be indexed"),
        ("return sum(x[2:])", "only slices"),
        ("return sum(v for v in x)", "only a list or a constant range"),
        ("return sum(i for i in range(len(x)))", "constant whole number"),
    ],
)
def test_what_numpy_would_read_otherwise_is_refused(body, cause):
    with pytest.raises(InputError, match=cause):
        SLOT.compile(f"def f(x, y): {body}")
