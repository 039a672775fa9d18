"""The line that follows a search on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from heurion.contracts import Search


@contextmanager
def live_progress() -> Iterator[Callable[[Search], None] | None]:
    """Yields the `watch` argument of `heurion.solve`, or None where stderr is no terminal."""
    if not sys.stderr.isatty():
        yield None
        return

    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    searches: list[Search] = []
    with Live(
        get_renderable=lambda: Text(status_line(searches[0]) if searches else "reading"),
        console=Console(stderr=True),
        refresh_per_second=8,
        transient=True,
    ):
        yield searches.append


def status_line(search: Search) -> str:
    """Returns the best value, the bound and what is left of the budget."""
    if search.objective is None:
        return "preparing"
    values = {"best": search.objective, "bound": search.bound}
    parts = [
        f"{name} {search.problem.display(search.instance, value)}"
        for name, value in values.items()
        if value is not None
    ]
    if search.time_limit is None:
        return "   ".join([*parts, f"{search.progress:.0%} of the iterations"])
    return "   ".join([*parts, f"{max(0, search.time_limit - search.clock.elapsed):.1f} s left"])
