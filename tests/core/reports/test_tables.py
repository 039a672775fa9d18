import csv
import io
import shutil
import subprocess

import pytest

from heurion.reports.tables import Column, Table

COLUMNS = [Column("=Name_1"), Column("Gap (%)", ".2f")]


def text(rows, suffix, **more):
    return Table("t", COLUMNS, rows, **more).files[suffix].decode()


def test_csv_keeps_digits_and_signs_but_no_formula():
    rows = [["=1+1", -1 / 3], [" @x", None], ['a,"b"\nc', 2]]
    assert list(csv.reader(io.StringIO(text(rows, "csv")))) == [
        ["'=Name_1", "Gap (%)"],
        ["'=1+1", str(-1 / 3)],
        ["' @x", ""],
        ['a,"b"\nc', "2"],
    ]


def test_markdown_keeps_a_name_in_its_cell():
    lines = text([["a|b\n<i>[x](y)", 1]], "md", bold=frozenset({(0, 1)})).splitlines()
    assert lines[1:] == ["| --- | ---: |", r"| a\|b \<i\>\[x\](y) | **1.00** |"]


def test_latex_runs_no_command_from_a_name():
    lines = text([[r"[\input{x}&$^^5c", 1]], "tex").splitlines()
    assert lines[3] == r"=Name\_1 & Gap (\%) \\"
    circumflex = r"\textasciicircum{}"
    assert lines[5] == r"{[}\textbackslash{}input\{x\}\&\$" + 2 * circumflex + r"5c & 1.00 \\"


def test_long_latex_tables_break_across_pages():
    assert r"\begin{longtable}{lr}" in text([["a", 1]] * 41, "tex")


def test_csv_beyond_ascii_has_the_mark_that_excel_needs():
    assert text([["Fräse", 1]], "csv").startswith("\ufeff")


def test_latex_spells_out_symbols_and_joins_no_signs():
    row = text([["\u03b1--é", -1]], "tex").splitlines()[5]
    assert row == r"\ensuremath{\alpha}-{}-\'e & $-$1.00 \\"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on the PATH")
def test_latex_compiles_and_fits_the_page(tmp_path):
    names = [
        "[a",
        "*a",
        r"\end{x}&$^~#%_",
        '!` "<|>',
        "Łódź ą € °",
        "\u03b2 ≤ 1 → \u211d",
        "word " * 80,
    ]
    packages, table = text([[name, -1] for name in names], "tex").removeprefix("% ").split("\n", 1)
    document = rf"\documentclass{{article}}{packages}\begin{{document}}{table}\end{{document}}"
    (tmp_path / "t.tex").write_text(document)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "t"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert rb"Overfull \hbox" not in log


def test_a_long_latex_heading_is_stacked_above_its_numbers():
    table = Table("t", [Column("Mean [gap]", ".1f")], [[1]])
    assert rb"\shortstack[r]{Mean\\{[}gap]} \\" in table.files["tex"]
