"""Small shops as planners write them, and short ways to read and plan them."""

import io

import numpy as np
import openpyxl

from heurion import InputError, Source
from heurion.problems.shop import GeneralShop

OPERATIONS = """\
job,operation,machine,duration
Gear,10,Saw,2.5
Gear,20,Fräse,4
Gear,20,Lathe,5.25
Shaft,10,Saw,1
Shaft,20,Lathe,3
"""

WORKSHOP = """\
job,operation,machine,duration,family
A,1,Saw,2,steel
A,2,Paint,3,red
B,1,Saw,1.5,brass
B,2,Paint,2,white
B,2,Dip,6,white
C,1,Saw,2,steel
C,2,Paint,1,red

job,release
C,4

machine,available,family
Paint,1,white

machine,from,to,setup
Saw,*,*,0.5
Paint,red,white,4
Paint,white,red,1
"""


def source(content, name="shop.txt"):
    return Source(name, content.encode() if isinstance(content, str) else content)


def read(content, name="shop.txt", **options):
    return GeneralShop(**options).read(source(content, name))


def refusal(content, name="shop.txt", **options):
    try:
        read(content, name, **options)
    except InputError as error:
        return str(error)
    raise AssertionError("the file was accepted")


def rows(shop):
    """(job, operation, machine, duration) for each option, in the user's terms."""
    owners = np.repeat(np.arange(shop.operations), np.diff(shop.first_option))
    return [
        (
            shop.labels.jobs[shop.job[o]],
            shop.labels.operations[o],
            shop.labels.machines[m],
            shop.labels.show(d),
        )
        for o, m, d in zip(owners, shop.machine, shop.duration.tolist(), strict=True)
    ]


def setups(shop):
    """The setups that take time, by machine, family before and family after."""
    return {
        (
            shop.labels.machines[m],
            shop.labels.families[a],
            shop.labels.families[b],
        ): shop.labels.show(int(shop.setup[m, a, b]))
        for m, a, b in np.argwhere(shop.setup)
    }


def workbook(merged=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, table in sheets.items():
        sheet = book.create_sheet(name)
        for row in table:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def solution(*records):
    fields = ("job", "operation", "machine", "start", "end")
    return {"operations": [dict(zip(fields, record, strict=True)) for record in records]}
