"""The files that hold shops and plans. `shop/files.py` chooses among these readers and writers.

from_tables: shops in CSV files, workbooks and data frames. Its `read` runs these in turn:
    tables/: finds the tables on the sheets, gives their columns roles, and reads their numbers.
    joining/: joins those tables into one `Shop`, and takes out what has been done already.
cells/: what one cell means, be it a date, a name or a word such as `done`.
plans/: a plan as a CSV file or a workbook, and back.
benchmarks, benchmark_text, _flexible: the text files in which benchmarks are published.
pyjobshop: PyJobShop's models and solutions.
options: the problem's options for tables and for replanning.
template: the workbook that `heurion template` writes.

Heurion's own JSON form of a shop is in `shop/document.py`.
"""
