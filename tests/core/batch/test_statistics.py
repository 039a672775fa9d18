from itertools import product

import numpy as np
import pytest
from scipy import stats

from heurion.batch.statistics import Paired, holm, signed_rank


@pytest.mark.parametrize("size", [2, 7, 30, 150])
def test_tests_and_interval_agree_with_scipy(size):
    values = np.random.default_rng(size).normal(0.3, 1, size)
    paired, t_test = Paired.of(values), stats.ttest_1samp(values, 0)
    wilcoxon = stats.wilcoxon(values, method="exact" if size <= 100 else "approx")
    assert (paired.low, paired.high) == pytest.approx(tuple(t_test.confidence_interval()))
    assert (paired.t_test, paired.wilcoxon) == pytest.approx((t_test.pvalue, wilcoxon.pvalue))


@pytest.mark.parametrize("seed", range(8))
def test_signed_rank_with_ties_is_the_share_of_sign_patterns_as_extreme(seed):
    values = np.random.default_rng(seed).integers(-2, 4, 10).astype(float)
    nonzero = values[values != 0]
    ranks = stats.rankdata(np.abs(nonzero))
    sums = np.array(list(product((-1, 1), repeat=len(ranks)))) @ ranks
    assert signed_rank(values) == pytest.approx(np.mean(abs(sums) >= abs(np.sign(nonzero) @ ranks)))


def test_repeats_of_one_difference_are_no_evidence():
    assert Paired.of([-0.3] * 20 + [-0.1 - 0.2]) == Paired(21, 0, 0, pytest.approx(-0.3))


def test_holm_steps_down_and_skips_missing_tests():
    adjusted = holm([0.04, None, 0.01, 0.03, 0.9])
    assert adjusted == pytest.approx([0.09, None, 0.04, 0.09, 0.9])
