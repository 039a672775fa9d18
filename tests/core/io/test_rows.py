from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from heurion.io.rows import scan


def listed(rows):
    return [rows.values[start:end].tolist() for start, end in pairwise(rows.first)]


@given(st.lists(st.lists(st.integers(-(10**18) + 1, 10**18 - 1), max_size=4)))
def test_rows_come_back_with_their_lines(table):
    rows = scan("\n".join(" \t".join(map(str, row)) for row in table).encode(), limit=10**6)
    assert listed(rows) == [row for row in table if row]
    assert rows.line.tolist() == [line for line, row in enumerate(table, 1) if row]


@pytest.mark.parametrize("bad", ["3 x", "3 4x", "3 1.5", "3 -", "3 " + "9" * 19, "3 4-5"])
def test_it_stops_before_a_line_with_anything_else(bad):
    rows = scan(f"# note\n1 2 % note\n{bad}\n5 6\n".encode(), limit=99)
    assert (listed(rows), rows.stop, rows.stop_line) == ([[1, 2]], 18, 3)


def test_nothing_is_kept_past_the_limit():
    assert not scan(b"1 2\n3\n", limit=3).overflowed
    rows = scan(b"1 2\n3 4\n", limit=3)
    assert rows.overflowed
    assert not len(rows)
