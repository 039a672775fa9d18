import io
import zipfile

import pytest
import xlsxwriter
from support.planning import source, workbook

from heurion import InputError
from heurion.io import workbooks
from heurion.io.cells import UNCOMPUTED
from heurion.io.tables import sheets


def cells(content, **how):
    return [list(sheet.rows()) for sheet in sheets(source(content), **how)]


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_the_delimiter_is_found(delimiter):
    text = 'a,b\n\n x ,"y z"\n,\nu,v'.replace(",", delimiter)
    assert cells(text) == [[(1, ["a", "b"]), (3, ["x", "y z"]), (5, ["u", "v"])]]


def test_the_header_decides_between_semicolons_and_decimal_commas():
    found = cells("Week 3, draft\nname;time\nx;1,5\n", is_header=lambda line: "name" in line)
    assert found[0][-1] == (3, ["x", "1,5"])


def test_lines_are_counted_past_a_cell_of_several():
    assert cells('a,b\n"x\ny",1\nz,2\n')[0][-1] == (4, ["z", "2"])


def test_an_open_quote_does_not_swallow_rows():
    with pytest.raises(InputError, match="line 2: a quotation mark"):
        cells('a,b\nx,"1\ny,2\n')


def test_a_workbook_gives_what_a_spreadsheet_shows():
    content = workbook(one=[[], [" a ", None, 0.1 + 0.2, 3.0]], two=[["=1+1"]])
    assert cells(content) == [[(2, ["a", "", "0.3", "3"])], [(1, [UNCOMPUTED])]]


def test_a_merged_cell_holds_for_its_rows_but_fills_no_empty_one():
    content = workbook(merged=["A1:B1", "B2:B4"], one=[["title"], [1, "x"], [], [2], [3]])
    assert cells(content) == [[(1, ["title"]), (2, ["1", "x"]), (4, ["2", "x"]), (5, ["3"])]]


def test_a_computed_formula_gives_its_value():
    content, computed = workbook(one=[["=1+1"]]), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(computed, "w") as new:
        for name in old.namelist():
            part = old.read(name)
            new.writestr(name, part.replace(b"<v />", b"<v>2</v>").replace(b"<v/>", b"<v>2</v>"))
    assert cells(computed.getvalue()) == [[(1, ["2"])]]


def test_a_damaged_or_inflating_workbook_is_refused(monkeypatch):
    content = workbook(one=[["a"]])
    with pytest.raises(InputError, match="cannot read this as a workbook"):
        cells(content[:-99])
    monkeypatch.setattr(workbooks, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="exceeds the limit"):
        cells(content)


@pytest.mark.parametrize(("limit", "size"), [("MAX_CELLS", 6), ("MAX_ROWS", 2)])
def test_an_oversized_sheet_is_refused_before_its_rows_are_read(monkeypatch, limit, size):
    content = source(workbook(one=[["a", None, "c"], [None, None, "z"]]))
    monkeypatch.setattr(workbooks, limit, size)
    assert len(list(sheets(content)[0].rows())) == 2
    monkeypatch.setattr(workbooks, limit, size - 1)
    with pytest.raises(InputError, match="exceeds the limit"):
        sheets(content)


def test_a_file_with_no_delimiter_has_one_column():
    assert cells("node\nAna Lee\nBo\n", is_header=lambda line: line == "node") == [
        [(1, ["node"]), (2, ["Ana Lee"]), (3, ["Bo"])]
    ]


def test_what_a_workbook_keeps_beside_its_values_is_not_lost():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Saw\r\n", "a_x000D_", "=60*3"])
        sheet.write_formula(0, 3, "=1+1", value=2)
        sheet.write_formula(0, 4, "=1/0", value="#DIV/0!")
        sheet.write(1, 0, 2, book.add_format({"num_format": '0 "h"'}))
        sheet.write(1, 1, 30, book.add_format({"num_format": r"0\ \m\i\n"}))
        sheet.write(1, 2, 5, book.add_format({"num_format": '0 "kg"'}))
        sheet.write(1, 3, 1.5, book.add_format({"num_format": "[h]:mm"}))
        sheet.set_row(1, options={"hidden": True})
    [sheet] = sheets(source(content.getvalue()))
    assert sheet.hidden == {2}
    assert [row for _, row in sheet.rows()] == [
        ["Saw", "a_x000D_", UNCOMPUTED, "2", "#DIV/0!"],
        ["2 h", "30 min", "5", "36:00:00"],
    ]


@pytest.mark.parametrize(
    ("part", "old", "new"),
    [
        ("xl/worksheets/sheet1.xml", b'r="B1"', b"r = 'XFD99999'"),
        ("xl/styles.xml", b"</cellXfs>", b"<xf/>" * 600_000 + b"</cellXfs>"),
        ("xl/worksheets/sheet1.xml", b"</row>", b"</row>" + b"<row/>" * 2**20),
        ("xl/workbook.xml", b"</sheets>", b'<sheet name="x" r:id="rId1"/>' * 1000 + b"</sheets>"),
    ],
    ids=["far cell", "styles", "rows", "sheets"],
)
def test_a_small_workbook_that_would_fill_the_memory_is_refused(part, old, new):
    content = io.BytesIO()
    small = zipfile.ZipFile(io.BytesIO(workbook(one=[[1, 2]])))
    with zipfile.ZipFile(content, "w") as large:
        for name in small.namelist():
            large.writestr(name, small.read(name).replace(old, new, name == part))
    with pytest.raises(InputError, match="exceeds the limit"):
        cells(content.getvalue())
