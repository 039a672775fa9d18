import pytest

from heurion.batch.gaps import divisor, gap, gap_of_levels


def test_a_gap_is_the_relative_percentage_deviation():
    assert gap(110, 100, divisor(100, beside=[110, 900]), maximize=False) == 10
    assert gap(-110, -100, divisor(-100), maximize=True) == 10


@pytest.mark.parametrize("reference", [0, 1e-9, 1, -1])
def test_a_reference_near_zero_gives_way_to_the_problems_scale_or_the_values_beside_it(reference):
    assert divisor(reference, 50, [200, 400]) == 50
    assert divisor(reference, 0, [200, 400]) == 400


def test_the_first_level_that_differs_decides():
    assert gap_of_levels([11, 50], [10, 100], 10, maximize=False) == 10
    assert gap_of_levels([0, 50], [0, 100], 0, maximize=False) == -5
    assert gap_of_levels([0, 0, 3], [0, 0, 0], 0, maximize=False) == pytest.approx(1)
    assert gap_of_levels([0, 7], [0, 7], 0, maximize=True) == 0
