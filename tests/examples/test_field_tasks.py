"""The examples of bin packing and of tours: the published rules, and the recorded evolutions."""

import lzma
import runpy
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("numba")

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def packing():
    return runpy.run_path(EXAMPLES / "bin-packing" / "packing.py")


@pytest.fixture(scope="module")
def tours():
    return runpy.run_path(EXAMPLES / "tsp" / "tours.py")


def test_funsearchs_rule_packs_as_it_does_among_one_bin_per_item(packing):
    items = packing["instance"](1, 600)
    space, expected = np.full(len(items), 100), []
    for item in items:
        fitting = np.flatnonzero(space >= item)
        room = space[fitting]
        size = (room - 100) ** 2 / item + room**2 / item**2 + room**2 / item**3
        expected.append(fitting[np.diff(np.where(room > item, -size, size), prepend=0).argmax()])
        space[expected[-1]] -= item
    rule = packing["SLOT"].builtin("funsearch")
    assert packing["pack"](rule.native(), items).tolist() == expected


def test_reevos_rule_builds_the_tour_that_it_does_from_a_distance_matrix(tours):
    x, y = tours["instance"](1, 30)
    matrix = np.hypot(x - x[:, None], y - y[:, None])
    expected, left = [0], set(range(1, 30))

    def score(city):
        onward = matrix[city, list(left - {city})] if len(left) > 1 else np.zeros(1)
        terms = matrix[expected[-1], city], onward.mean(), onward.std(), matrix[0, city]
        return np.dot([0.4, -0.25, 0.25, -0.1], terms)

    while left:
        expected.append(min(left, key=score))
        left.remove(expected[-1])
    assert tours["build"](tours["SLOT"].builtin("reevo").native(), x, y).tolist() == expected


@pytest.mark.parametrize(("example", "folder"), [("packing", "bin-packing"), ("tours", "tsp")])
def test_replaying_the_record_yields_the_shipped_rule(example, folder, request, tmp_path):
    script, record = request.getfixturevalue(example), EXAMPLES / folder
    stored = lzma.decompress((record / "evaluations.jsonl.xz").read_bytes())
    (tmp_path / "evaluations.jsonl").write_bytes(stored)
    replay = {"llm.name": "replay", "llm.record": str(record / "replies.jsonl.xz")}
    [text] = script["evolve"](tmp_path, replay).best.code.values()
    assert (tmp_path / "evaluations.jsonl").read_bytes() == stored, "the record lacks some runs"
    assert script["SLOT"].compile(text).program == script["SLOT"].builtin("evolved").program
