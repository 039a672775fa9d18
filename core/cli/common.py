"""Options that several commands share. Each arrives as the argument of that name in Python."""

from collections.abc import Callable
from pathlib import Path

import click

from heurion.io import say
from heurion.pipeline import Registry, Settings, installed

PATH = click.Path(path_type=Path, readable=False)
"""Unchecked, since whatever opens it has the better message."""


def _load(files: tuple[Path, ...]) -> Registry:
    loaded = Registry(files) if files else installed()
    for failure in loaded.failures:
        say(failure)
    return loaded


settings = click.option(
    "--set",
    "settings",
    metavar="KEY=VALUE",
    multiple=True,
    callback=lambda _context, _option, assignments: Settings.parse(assignments),
    help="Overrides a dotted key of the pipeline; a list is [a,b].",
)
registry = click.option(
    "--plugin",
    "registry",
    type=PATH,
    metavar="FILE",
    multiple=True,
    callback=lambda _context, _option, files: _load(files),
    help="Loads a plugin from a Python file.",
)


def folder_command(function: Callable[..., None]) -> click.Command:
    """Makes a command with the options that `run` and `evolve` share."""
    pipeline = click.Argument(["pipeline"], type=PATH)
    out = click.Option(
        ["--out"], type=PATH, metavar="DIR", required=True, help="The folder to fill or resume."
    )
    jobs = click.Option(
        ["--jobs"], type=int, metavar="N", help="Runs at once; by default, all that fit the cores."
    )
    scheduler = click.Option(["--scheduler"], metavar="ADDRESS", help="Runs on this Dask cluster.")
    return click.command(params=[pipeline, out, jobs, scheduler])(settings(registry(function)))
