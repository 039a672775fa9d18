import re

from hypothesis import given
from hypothesis import strategies as st

from heurion.io.spreadsheets import inert, unguarded


@given(st.text("=+-@'; \t\na1", max_size=8))
def test_no_cell_begins_a_formula_and_the_text_can_be_had_back(text):
    assert not any(re.match(r"\s*[-=+@]", cell) for cell in inert(text).split(";"))
    assert unguarded(inert(text)) == text


def test_numbers_and_plain_names_pass():
    assert [inert(value) for value in (-3, 1.5, "A-1", "'t Hof")] == [-3, 1.5, "A-1", "'t Hof"]
