"""Plans as files for people.

table: the plan's one table, which is written as CSV and read back from CSV or xlsx.
workbook: that table with the sheets Orders, Changes, Machine lists and Load.
"""
