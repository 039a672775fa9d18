"""Costs that Numba compiles. Each compilation takes a moment, so the tests share them."""

from typing import NamedTuple

import numpy as np
import pytest
from support.costs import Tardiness, solve, table, varied

from heurion import InputError

numba = pytest.importorskip("numba")


class Jobs(NamedTuple):
    table: np.ndarray
    trap: int
    """The job that makes the cost read out of range when it comes first."""


@numba.njit
def cell(table, row, column):
    return table[row, column]


@numba.njit
def cost(jobs, order):
    end = total = 0
    for job in order:
        end += cell(jobs.table, job, 0)
        total += jobs.table[job, 1] * max(end - 2 * jobs.table[job, 2], 0)
    return total + 0 * cell(jobs.table, 10**9 * (order[0] == jobs.trap), 0)


Compiled = varied(Tardiness, cost=cost, size=lambda _, jobs: len(jobs.table))


def test_it_takes_the_same_course_as_in_python():
    instance = table(20)
    in_python = varied(Compiled, cost=lambda jobs, order: Tardiness.cost(jobs.table, order))
    compiled, plain = (solve(problem, Jobs(instance, -1)) for problem in (Compiled, in_python))
    assert (compiled.solution, compiled.notes) == (plain.solution, plain.notes)


def test_a_compiled_delta_is_given_its_move():
    @numba.njit
    def shift_delta(jobs, order, i, j, k):
        return 1e6 + 100 * i + 10 * j + k

    with pytest.raises(InputError, match=r"shift_delta gives 1000(.)(.)(.) for i=\1, j=\2, k=\3"):
        solve(varied(Compiled, shift_delta=shift_delta), Jobs(table(9), -1))


def test_threads_share_the_iterations():
    one, three = (solve(Compiled, Jobs(table(9), -1), 100, threads=threads) for threads in (1, 3))
    assert (three.objective, three.iterations) == (one.objective, 100)


def test_an_index_out_of_range_in_a_helper_gives_a_message():
    with pytest.raises(InputError, match=r"test_numba.py, line \d+: .*cost failed: IndexError"):
        solve(Compiled, Jobs(table(9), 5), 100, threads=2)


def test_a_cost_may_not_write_to_the_instance_that_all_threads_share():
    @numba.njit
    def scribble(table, order):
        table[0, 0] = 0
        return 0

    with pytest.raises(InputError, match="read-only; change a copy"):
        solve(varied(Tardiness, cost=scribble), table(3))


def test_what_numba_cannot_compile_gives_a_message():
    @numba.njit
    def too_clever(table, order):
        return len(table.tolist())

    with pytest.raises(InputError, match=r"(?s)cannot be compiled by Numba.*tolist"):
        solve(varied(Tardiness, cost=too_clever), table(3))
