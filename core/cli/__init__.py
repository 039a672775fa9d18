"""The command line: one module per command, each a thin shell around a Python call."""

import atexit
import gc
import signal
import sys

import click

from heurion.cli import check, evolve, plugins, report, run, solve, template
from heurion.cli.process import prepare_streams, stop_signals_as_interrupts
from heurion.errors import HeurionError, InputError
from heurion.io import say

app = click.Group(
    help="Fast metaheuristics that language models advise and improve.",
    commands=[
        solve.solve,
        run.run,
        report.report,
        evolve.evolve,
        check.check,
        template.template,
        plugins.plugins,
    ],
)
click.version_option(package_name="heurion")(app)


def main() -> None:
    """Runs the command in `sys.argv`, and exits with its status."""
    atexit.register(gc.freeze)  # the last collection would take a tenth of a short command
    prepare_streams()
    with stop_signals_as_interrupts() as received:
        try:
            sys.exit(app(prog_name="heurion", standalone_mode=False) or 0)
        except click.ClickException as error:
            error.show()
            sys.exit(error.exit_code)
        except click.Abort:  # Ctrl-C, which click would report with status 1
            sys.exit(128 + (received[0] if received else signal.SIGINT))
        except (HeurionError, OSError) as error:
            say(error)
            sys.exit(2 if isinstance(error, InputError) else 1)
