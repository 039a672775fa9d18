import csv
import io
from pathlib import Path

import openpyxl
import pytest
from support.planning import WORKSHOP, read, solution, source

from heurion import InputError
from heurion.io import xlsx
from heurion.problems.shop import SetupJobShop, build_shop

PROBLEM = SetupJobShop()
NAMES = [
    "=1+1",
    "+a",
    "-a",
    "@a",
    "'=a",
    "a;=b",
    "#12",
    "007",
    "Fräse",
    'a "b", c',
    "Total",
    "Job",
    "a_x000D_b",
]


def written(shop, suffix):
    first = (shop.labels.jobs[0], shop.labels.operations[0], shop.labels.machines[0], 0, 0)
    _, schedule = PROBLEM.resume(shop, solution(first))
    return schedule, PROBLEM.exporter(Path(f"plan{suffix}"))(shop, schedule)


@pytest.mark.parametrize("suffix", [".csv", ".XLSX"])
def test_a_plan_reads_back(suffix):
    awkward = build_shop({name: [(name, 0.1), ("Machine", 0), ("M", 1.125)] for name in NAMES})
    for shop in (awkward, read(WORKSHOP)):
        schedule, content = written(shop, suffix)
        again = PROBLEM.load(shop, source(content))
        assert PROBLEM.check(shop, again) == PROBLEM.check(shop, schedule)
        assert again.start.tolist() == schedule.start.tolist()


def test_no_name_acts_as_a_formula():
    shop = build_shop({name: [(name, 1)] for name in NAMES})
    table = csv.reader(io.StringIO(written(shop, ".csv")[1].decode("utf-8-sig")))
    assert not [cell for row in table for cell in row if cell[0] in "=+-@" or ";=" in cell]
    sheet = openpyxl.load_workbook(io.BytesIO(written(shop, ".xlsx")[1])).active
    assert {(cell.value, cell.data_type) for cell in sheet["A"][1:]} >= {
        (n, "s") for n in NAMES[:-1]
    }


def test_a_plan_shows_decimals_exactly_and_each_setup():
    shop = build_shop({"A": [("M", 0.1)], "B": [("M", 0.2)]}, setups={("A", "B"): 2})
    assert written(shop, ".csv")[1] == (
        b"job,operation,machine,start,end,setup\r\nA,0,M,0,0.1,0\r\nB,0,M,2.1,2.3,2\r\n"
    )


def test_a_long_plan_continues_on_further_sheets(monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 4)
    schedule, content = written(shop := read(WORKSHOP), ".xlsx")
    assert openpyxl.load_workbook(io.BytesIO(content)).sheetnames[:2] == ["Plan", "Plan 2"]
    assert PROBLEM.load(shop, source(content)).start.tolist() == schedule.start.tolist()


def test_an_edited_plan_needs_no_ends_and_may_have_notes():
    shop = build_shop({"A": [("M", 2)]})
    edited = "Monday\nStart;Job;Operation;Machine;Note\n1,5;A;0;M;late\n"
    assert PROBLEM.check(shop, PROBLEM.load(shop, source(edited))) == 3.5


def test_an_edited_plan_may_spell_names_in_other_capitals():
    shop = build_shop({"Gear": [("Saw", 2)]})
    assert PROBLEM.load(shop, source("job,op,machine,start\nGEAR,0.0,saw,1")).start == [1]


def test_the_table_of_operations_is_no_plan():
    with pytest.raises(InputError, match="neither a result file"):
        PROBLEM.resume(read(WORKSHOP), source(WORKSHOP))
