import math
import pickle
import random

import numpy as np
import pytest

from heurion import InputError, Output, Slot

SLOT = Slot("test", "", dict.fromkeys("xyz", ""), (Output("x", ""), Output("y", "")))


def value(expression, x=0.0, y=0.0):
    return SLOT.compile(f"def f(x, y): return {expression}")(x=x, y=y)[0]


def random_expression(rng, depth):
    if depth == 0:
        return rng.choice(["x", "y", "z", "w", "0", "1", "2.5", "-3"])
    form = rng.choice(
        [
            *(
                f"(A {operator} B)"
                for operator in ("+", "-", "*", "<", ">=", "==", "!=", "and", "or")
            ),
            *(
                "(A if B else C)",
                "(A < B <= C)",
                "(not A)",
                "(-A)",
                "(A // 2)",
                "(A % -3)",
                "(A) ** 2",
            ),
            *("min(A, B, C)", "max(A, B)", "abs(A)", "round(A)", "int(A)", "math.floor(A / 4)"),
            *("helper(A, b=B)", "((A > 0) & (B < 1))", "((A > 0) | (B < 1))", "(A in (B, 1))"),
            *("sum(v * u for v, u in zip([A, B], WEIGHTS))", "max([A, B])", "[A, B][-1]"),
        ]
    )
    for letter in "ABC":
        form = form.replace(letter, random_expression(rng, depth - 1))
    return form


def random_block(rng, depth, in_loop=False):
    lines = []
    for _ in range(rng.randint(1, 3)):
        expression, roll = random_expression(rng, 2), rng.random()
        if roll < 0.4 and depth:
            for header in [f"if {expression}:", "elif y > z:", "else:"][: rng.randint(1, 3)]:
                lines += [header, *(f"    {x}" for x in random_block(rng, depth - 1, in_loop))]
        elif roll < 0.5 and depth:
            lines.append(f"for {rng.choice('wz')} in {rng.choice(['range(3)', '(x, y)', '[]'])}:")
            lines += [f"    {line}" for line in random_block(rng, depth - 1, True)]
        elif roll > 0.8 and in_loop:
            lines.append(rng.choice(["break", "continue"]))
        elif roll < 0.6:
            lines.append(f"return {expression}, w")
        else:
            lines.append(f"{rng.choice('wxz')} {rng.choice(['=', '+='])} {expression}")
    return lines


HELPER = """
WEIGHTS = [2, -1]
def helper(a, b, c=1):
    for i, weight in enumerate(WEIGHTS):
        if a > b + i:
            return weight
    return a - c
"""


@pytest.mark.parametrize("seed", range(200))
def test_random_rules_mean_what_they_mean_in_python(seed):
    lines = ["w = 1", *random_block(random.Random(seed), 3), "return z, w"]
    text = HELPER + "def f(x, y, z):\n" + "\n".join(f"    {line}" for line in lines)
    scope = {"math": math}
    exec(text, scope)
    x, y, z = np.random.default_rng(seed).integers(-3, 4, (3, 70)).astype(float)
    expected = [scope["f"](*row) for row in zip(x.tolist(), y.tolist(), z.tolist(), strict=True)]
    outputs = SLOT.compile(text)(x=x, y=y, z=z).T
    assert outputs == pytest.approx(np.array(expected, float))


@pytest.mark.parametrize(
    "expression",
    ["1 / x", "1 // x", "1 % x", "log(x)", "sqrt(x - 1)", "x ** -1", "(x - 1) ** 0.5", "inf - inf"],
)
def test_what_mathematics_leaves_undefined_is_zero(expression):
    assert value(expression) == 0


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("np.clip(x, 0, 3)", 3),
        ("math.log(x, 2) + log2(x) + log10(100)", 8),
        ("np.where(x > 1, np.sign(-x), 5)", -1),
        ("round(x / 3, 1)", 2.7),
        ("min(x, float('inf'), math.pi)", math.pi),
        ("np.square(x) + hypot(3, 4) + np.clip(x, None, 1) + sigmoid(0) + expm1(0)", 70.5),
        ("atan2(x, x) + arctan(1) + tan(0) + isinf(x) + 2 * isfinite(x)", math.pi / 2 + 2),
        ("mean([x, 4]) + std([x, 4]) + len([x, 4]) + any([0, x]) + all([0, x])", 11),
        ("exp(log1p(x)) + tanh(0) + cos(0) + ceil(0.2)", 11),
    ],
)
def test_functions(expression, expected):
    assert value(expression, x=8) == pytest.approx(expected)


def test_harmless_habits_of_models_are_accepted():
    rule = SLOT.compile(
        '''
import math
import numpy as np
from math import sqrt

RATE = 2

def update(x: float, y: float, floor_value=1.0) -> tuple[float, float]:
    """A docstring."""
    a, b = x, y
    total: float = sqrt(a) * RATE
    total += floor_value
    return (total, b) if b else total
'''
    )
    assert rule(x=9, y=0).tolist() == [7, 0]


def test_helpers_lists_and_dictionaries_are_written_out():
    rule = SLOT.compile(
        """
def rule(x, y):
    weights = {"near": 2, "far": 3}
    def scaled(a):
        return a * factor
    factor = weights["far"]
    twice = lambda a: 2 * a
    terms = []
    for name, weight in weights.items():
        terms.append(weight * x)
    low, high = ordered(x, y)
    return sum(terms) + scaled(low), twice(high)

def ordered(a, b):
    return (a, b) if a < b else (b, a)
"""
    )
    assert rule(x=10, y=1).tolist() == [53, 20]


def test_a_helper_sees_the_names_that_it_would_see_in_python():
    rule = SLOT.compile(
        """
def rule(x):
    w = 2
    times = lambda a: a * w
    total = sum(times(x) for w in (5, 7))
    if times(1) == 2:
        w = 100
        total += 1
    return total + times(x)
"""
    )
    assert rule(x=1, y=0)[0] == 105


def test_an_omitted_output_passes_its_input_through():
    assert SLOT.compile("def f(): return 1")(y=5).tolist() == [1, 5]


def test_outputs_are_clipped():
    slot = Slot("test", "", {"x": ""}, (Output("out", "", 0, 10),))
    assert slot.compile("def f(x): return x")(x=[-1, 5, np.inf, np.nan]).tolist() == [0, 5, 10, 0]


def test_names_comments_and_dead_code_do_not_make_a_new_program():
    first = SLOT.compile("def f(x, z):\n    unused = z * 3\n    a = x + 1  # note\n    return a")
    assert first.program == SLOT.compile("def g(x): return x + 1").program
    assert first.reads == ["x", "y"]
    assert pickle.loads(pickle.dumps(first)).program == first.program


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("while True: pass", "outside the rule language"),
        ("return x()", "x is a number, not a function"),
        ("import os", "outside the rule language"),
        ("from math import log as exp", "outside the rule language"),
        ("return x.__class__", "outside the rule language"),
        ("return [x][1]", "has no item 1"),
        ("return 'text'", "a number is needed"),
        ("return x > 0 & x < 3", "each in brackets"),
        ("for i in range(x): pass", "constant whole number"),
        ("for i in range(1e300): pass", "too long"),
        ("break", "outside the rule language"),
        ("return (lambda: 1)()", "outside the rule language"),
        ("return np.random.rand()", "outside the rule language"),
        ("return open('secret')", "unknown function 'open'"),
        ("return f(x)", "unknown function 'f'"),
        ("return sqrt(x, x)", "cannot take 2"),
        ("return y", "list it as a parameter"),
        ("return w", "'w' is not a parameter"),
        ("return 1, 2, 3", "must return x, y"),
        ("return x +", "invalid syntax"),
    ],
)
def test_text_outside_the_language_is_refused_with_its_line(body, cause):
    with pytest.raises(InputError, match=rf"rule\.py, line 2: .*{cause}"):
        SLOT.compile(f"def f(x):\n    {body}\n    return x", "rule.py")


DOUBLING = "def g0(x): return x\n" + "".join(
    f"def g{i + 1}(x): return g{i}(x) + g{i}(x + 1)\n" for i in range(30)
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "one function"),
        ("def f(xx): return 1", "did you mean 'x'"),
        ("def f(x):\n    if x: return 1", "without returning"),
        ("def f(x):\n    if x: a = 1\n    return a", "every path"),
        ("def g(a): return g(a)\ndef f(x): return g(x)", "may not call itself"),
        ("def g(a): return a\ndef f(x): return g(x, x)", r"takes \(a\)"),
        ("def f(x):\n for i in range(999):\n  for j in range(999): x += j\n return x", "too long"),
        ("def f(x, y):\n" + " x, y = (x, x), (y, y)\n" * 60 + " z = x if 1 else y", "too long"),
        (DOUBLING, "too long"),
        ("def f(x): return x" + " " * 30_000, "characters"),
        ("def f(x): return {0x" + "f" * 9000 + "}", "outside"),
        ("def f(x):\n    " + "x=" * 4000 + "1\n    return x", "outside"),
        ("def f(x): return " + "-" * 5000 + "x", "nest"),
        ("def f(x): return " + "+".join("x" * 500), "nest"),
    ],
    ids=lambda text: text[:20],
)
def test_malformed_rules_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        SLOT.compile(text)


def test_a_builtin_rule_that_does_not_exist_is_named(tmp_path):
    (tmp_path / "first.py").write_text("def f(): return 1")
    slot = Slot("f", "", {}, (Output("score", ""),), folder=tmp_path)
    assert slot.builtin("first")() == 1
    with pytest.raises(InputError, match="did you mean 'first'"):
        slot.builtin("frist")
