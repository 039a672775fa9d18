"""Calling rules from code that Numba compiles."""

import numpy as np
import pytest

from heurion import Output, Slot

numba = pytest.importorskip("numba")

INPUTS = dict.fromkeys("xk", "")
SLOT = Slot("pick", "", INPUTS, (Output("score", "", -50, 50),), candidates="all")


@numba.njit
def call(rule, x, k):
    return rule.apply(x, k)


def test_every_rule_gives_what_python_gets_and_the_caller_is_compiled_once():
    x = np.random.default_rng(0).integers(-9, 10, 300)
    for body in ["x", "3", "rank(x) - k * std(x)", "x * (inf - inf)", "k / x + 0.5"]:
        rule = SLOT.compile(f"def f(x, k): return {body}")
        for count in (0, 1, 300):
            assert call(rule.native(), x[:count], 2.0).tolist() == rule(x=x[:count], k=2).tolist()
    assert len(call.signatures) == 1


def test_numbers_give_a_number_for_each_output():
    pair = Slot("pair", "", INPUTS, (Output("x", ""), Output("k", "")))
    assert call(pair.compile("def f(x, k): return x * k").native(), 3.0, 2.0).tolist() == [6, 2]
    assert call(SLOT.compile("def f(x, k): return x * k").native(), 3.0, 2.0) == 6


@pytest.mark.parametrize("kind", [np.float32, bool])
def test_other_types_and_strides_are_read(kind):
    x = np.arange(6).astype(kind)[::-2]
    assert call(SLOT.compile("def f(x, k): return x + k").native(), x, 1).tolist() == list(x + 1)


def test_arrays_of_different_lengths_or_too_few_inputs_are_refused():
    with pytest.raises(ValueError, match="differ in length"):
        call(SLOT.compile("def f(x): return x").native(), np.ones(2), np.ones(3))
    wider = Slot("pick", "", dict.fromkeys("xkz", ""), SLOT.outputs)
    with pytest.raises(ValueError, match="each of the slot's inputs"):
        call(wider.compile("def f(z): return z").native(), np.ones(2), np.ones(2))
