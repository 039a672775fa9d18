"""`heurion evolve`."""

from pathlib import Path
from typing import Any

import click

import heurion
from heurion.cli import common
from heurion.errors import InputError
from heurion.pipeline import Settings


@common.folder_command
@click.argument("files", type=common.PATH, nargs=-1)
def evolve(pipeline: Path, files: tuple[Path, ...], **arguments: Any) -> None:
    """Evolve rules for a solver with a language model.

    PIPELINE is a TOML file with an [llm] table. In its place, give several instance files, the
    oldest first, to breed a dispatching rule for shops like them. The winner is DIR/best.py.
    """
    from heurion.cli.evolve_output import live_progress, summary

    given = [pipeline, *files] if files or not _is_pipeline(pipeline) else pipeline
    with live_progress() as watch:
        evolution = heurion.evolve(given, **arguments, watch=watch)
    print(summary(evolution, arguments["out"]))


def _is_pipeline(path: Path) -> bool:
    try:
        return path.suffix.lower() == ".toml" or bool(Settings.read(path))
    except InputError:
        return False
