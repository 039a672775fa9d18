"""From sheets of text to tables whose columns are understood.

A table has a *kind*, such as orders or shifts, and each of its columns a *role*, such as `due`.
The modules, in the order in which they act:

schema: the kinds, the roles and their usual titles.
sheets, frames: find each table by its header, in a file or in Python's data. The rows and columns
    of text are those of `heurion.io`: a `Sheet` has `Table`s, and a `Table` has `Column`s.
contents: decides which of those tables describe the shop.
layouts: turns a wide layout, such as a matrix, into the long table of operations.
roles: gives each column its role, which makes a `Table` a `ShopTable`.
unused: stops the run if a column with no role could change the plan.
timescale: turns dates and lengths of time into ticks.

`reading.Reading` runs all from `contents` on, and holds the outcome for `formats/joining`.
It is also the `notes.Notes` in which they all leave their faults and remarks.
"""
