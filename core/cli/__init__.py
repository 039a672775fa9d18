"""The command line: one module a command, each a thin shell around a Python call."""

import atexit
import gc
import io
import sys

import click

from heurion.cli import check, evolve, plugins, report, run, solve
from heurion.errors import HeurionError, InputError
from heurion.io.terminal import printable

app = click.Group(
    help="Fast metaheuristics that language models advise and improve.",
    commands=[solve.solve, run.run, report.report, evolve.evolve, check.check, plugins.plugins],
)
click.version_option(package_name="heurion")(app)


def main() -> None:
    atexit.register(gc.freeze)  # the last collection would take a tenth of a short command
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe has a narrow code page
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(app(prog_name="heurion", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:  # Ctrl-C, which click would report with status 1
        sys.exit(130)
    except (HeurionError, OSError) as error:
        print(printable(f"heurion: {error}"), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
