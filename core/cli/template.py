"""`heurion template`."""

from pathlib import Path

import click

from heurion.cli import common
from heurion.cli.common import PATH
from heurion.errors import InputError
from heurion.io import write_atomically
from heurion.pipeline import Registry


@click.command()
@click.argument("file", type=PATH)
@click.option("--problem", metavar="NAME", help="Needed where several problems have a template.")
@common.registry
def template(file: Path, problem: str | None, registry: Registry) -> None:
    """Write a small workbook that explains itself and solves.

    FILE is the new workbook, such as shop.xlsx.
    """
    offered = {name: cls for name, cls in registry["problem"].items() if cls.offers("template")}
    chosen = [cls for name, cls in offered.items() if problem in (None, name)]
    if len(chosen) != 1:
        raise InputError(f"choose a template with --problem: {', '.join(offered)}")
    if file.suffix.lower() != ".xlsx":
        raise InputError("a template is a workbook, so its name must end in .xlsx", file)
    if file.exists():
        raise InputError("this file exists, and a template never replaces one", file)
    write_atomically(file, chosen[0].template() or b"")
    print(f"Wrote {file}. Its first sheet says how to fill it in and solve it.")
