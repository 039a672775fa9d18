"""What the user has said about a shop's tables, and what reading them has to say in return."""

import shlex
from collections.abc import Iterable

from heurion.io.headers import key, split_unit, words
from heurion.problems.shop.formats.cells.faults import Faults
from heurion.problems.shop.formats.tables.schema import USUAL, Schema


class Notes:
    """Holds the user's titles and `problem.ignore`, and collects faults and remarks."""

    def __init__(self, schema: Schema = USUAL, ignore: Iterable[str] = ()) -> None:
        self.schema, self.faults = schema, Faults()
        self._ignored = [name for several in ignore for name in several.split(",") if name]
        self.remarks: list[str] = []
        """For the summary: how something was understood."""
        self.unused: list[str] = []
        """For the summary: the sheets, columns, lines and names that were passed over."""

    def ignores(self, title: str) -> bool:
        """Tells whether the user wants the column or sheet with this title passed over."""
        return not {key(title), key(split_unit(title)[0])}.isdisjoint(map(key, self._ignored))

    def waiver(self, *titles: str) -> str:
        """Returns the option that passes over these columns or sheets as well."""
        names = {"_".join(words(name)) for name in (*self._ignored, *titles)}
        return f"--set problem.ignore={','.join(sorted(names))}"


def mapping(role: str, title: str) -> str:
    """Returns the option that gives the column with this title a role, and perhaps a unit."""
    return f"--set {shlex.quote(f'problem.columns.{role}={title}')}"
