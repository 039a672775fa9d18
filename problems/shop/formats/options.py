"""The options of a shop problem that say how its tables and its earlier plan are read."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import attrs

from heurion.contracts import option


@attrs.frozen
class FileOptions:
    """A base class of the shop problems."""

    orders: Path | None = option(None, "A table of orders, if the instance does not hold one.")
    jobs: Path | None = option(None, "A table of jobs, with their releases, due dates or families.")
    routings: Path | None = option(None, "A table of each part's steps.")
    machines: Path | None = option(None, "A table of machines.")
    setups: Path | None = option(None, "A table of setup times by family and machine.")
    shifts: Path | None = option(None, "A table of the calendars' weekly hours.")
    exceptions: Path | None = option(None, "A table of downtime, holidays and extra shifts.")
    operators: Path | None = option(None, "A table of operators.")
    progress: Path | None = option(None, "A table of what is done, running or pinned.")
    columns: Mapping[str, str] | None = option(
        None, "Your own titles by column, as in `problem.columns.job=Auftrag`."
    )
    ignore: tuple[str, ...] = option((), "Columns and sheets to plan without.")
    dates: Literal["day-first", "month-first"] | None = option(
        None, "How to read a date such as 03/04/2027, where no other date shows it."
    )
    now: float | str | None = option(
        None, "When the plan begins: a local time such as `2027-03-22 06:00`, or a number."
    )
    freeze: float | str | None = option(
        None, "With `--start`: what begins before this time stays, and the rest waits for it."
    )
    replan: Literal["repair", "retime", "improve"] | None = option(
        None,
        "With `--start`: mend the plan with few changes (the default), only give its sequences new"
        " times, or search for the best plan from there.",
    )

    def side_tables(self) -> dict[Path, str]:
        """Returns the files of further tables, each with the name of its option."""
        fields = attrs.fields(FileOptions)
        values = {field.name: getattr(self, field.name) for field in fields}
        return {path: name for name, path in values.items() if isinstance(path, Path)}

    @property
    def day_first(self) -> bool | None:
        """Whether dates begin with the day, if the user has said so."""
        return None if self.dates is None else self.dates == "day-first"
