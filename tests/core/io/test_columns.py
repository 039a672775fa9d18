from decimal import Decimal

import pytest

from heurion import InputError, Source
from heurion.io.cells import cell_error
from heurion.io.columns import find_table
from heurion.io.headers import Titles, split_unit, words
from heurion.io.numbers import Numbers

TITLES = Titles({"instance": "file, name", "best": "best known, ub"})


def read(text):
    return find_table(Source("best.csv", text.encode()), TITLES, ("instance", "best"))


def test_a_table_is_found_below_its_title_and_read_by_role():
    header = "UB;File No.;Best-Known (h)"
    found = read(f"Table 3, draft\n{header}\n9;a;1.200\n{header}\n9;b;2,5\n9;c;-")
    assert found["instance"].read() == ["a", "b", "c"]
    assert found["best"].numbers() == [1200, Decimal("2.5"), None]


def test_a_bad_cell_is_named_with_its_line():
    with pytest.raises(InputError, match=r"line 3: best '1,200' could have decimals or thousands"):
        read("instance;best\na;1\nb;1,200\n")["best"].numbers()


@pytest.mark.parametrize(
    ("text", "value"),
    [("1 234,5", "1234.5"), ("1,234.5", "1234.5"), ("0,125", "0.125"), ("1e-3", "0.001")],
)
def test_numbers_that_can_be_read_only_one_way(text, value):
    assert Numbers().read(text) == Decimal(value)


def test_titles_are_split_into_words_and_a_unit():
    assert words("FromNodeId_2") == ("from", "node", "id", "2")
    assert split_unit("Run (min/pc)") == ("Run", "min/pc")
    assert split_unit("setup_minutes") == ("setup", "minutes")


def test_errors_of_formulas_are_known_in_any_language():
    assert all(map(cell_error, ["#N/B", "#¡REF!", "Err:502", "#DIV/0!", "#Н/Д", "1.2e+18", "#NV"]))  # noqa: RUF001
    assert not any(map(cell_error, ["#ai", "#AI", "#12", "E5", "#wow!"]))
