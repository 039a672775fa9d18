"""Each example reads its format and reaches the optimum of a tiny instance, as a plugin file."""

from pathlib import Path

import pytest

import heurion

numba = pytest.importorskip("numba")

FOLDER = Path(__file__).parents[2] / "examples" / "new-problems"
SQUARE = "EDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 4\n3 0 4\n4 3 0\n5 3 2\nEOF\n"
PENTAGON = "c a cycle\np edge 5 5\ne 1 2\ne 2 3\ne 3 4\ne 4 5\ne 5 1\n"


@pytest.fixture(autouse=True)
def uncompiled(monkeypatch):
    """Compiling all of them would take ten seconds."""
    monkeypatch.setattr(numba, "njit", lambda function: function)


def solve(folder, problem, text):
    (path := folder / "instance.txt").write_text(text)
    registry = heurion.Registry([FOLDER / f"{problem.removesuffix('-hinted')}.py"])
    return heurion.solve(path, problem=problem, iterations=10, registry=registry)


@pytest.mark.parametrize(
    ("problem", "text", "optimum"),
    [
        ("flowshop", "3 2\n0 5 1 1\n0 1 1 5\n0 3 1 3\n", 10),
        ("tsp-hinted", SQUARE, 14),
        ("qap", "3\n0 1 2\n1 0 3\n2 3 0\n0 1 5\n1 0 9\n5 9 0\n", 2 * (9 + 2 * 5 + 3)),
        ("cover", "3 3\n2 2 3\n2 1 3\n2 1 3\n2 2 3\n", 3),
        ("colouring", PENTAGON, 3),
    ],
)
def test_it_reaches_the_optimum(tmp_path, problem, text, optimum):
    assert solve(tmp_path, problem, text).objective == optimum


def test_a_file_that_a_short_reader_trips_over_is_named(tmp_path):
    message = r"instance.txt: FlowShop.read \(flowshop.py, line \d+\) failed on this: ValueError"
    with pytest.raises(heurion.InputError, match=message):
        solve(tmp_path, "flowshop", "3 2\n0 5 1")
