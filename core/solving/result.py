"""The outcome of a run, and its file."""

from typing import Any, Literal

import attrs

from heurion.io import Source, StrPath, write_atomically
from heurion.io.stored import Format, to_json


@attrs.frozen(kw_only=True)
class Result:
    """A solution that has passed its problem's checker, with all that is needed to repeat it."""

    problem: str
    objective: float
    bound: float | None = None
    status: Literal["optimal", "feasible"] = "feasible"
    """Like `objective` and `bound`, it is that of the first level."""
    levels: tuple[float, ...] = attrs.field(default=(), repr=False)
    """`objective`, and then any further levels as the problem's checker gives them."""
    objectives: dict[str, float] = attrs.field(factory=dict, repr=False)
    """Every measure that the problem reports, by name."""
    estimate: dict[str, float] | None = attrs.field(default=None, repr=False)
    """`low`, `high` and `confidence`, if the objective was measured on random samples."""
    remarks: dict[str, str] = attrs.field(factory=dict, repr=False)
    """The problem's own lines for the summary, by their labels."""
    seconds: float = 0.0
    iterations: int = attrs.field(default=0, repr=False)
    seed: int | None = attrs.field(default=None, repr=False)
    threads: int | None = attrs.field(default=None, repr=False)
    instance: dict[str, Any] = attrs.field(factory=dict, repr=False)
    """Its `name`, `sha256` and `summary`; in `files`, the digests of the options' files."""
    pipeline: dict[str, Any] = attrs.field(factory=dict, repr=False)
    rules: dict[str, str] = attrs.field(factory=dict, repr=False)
    """The text of each slot's rule."""
    advice: dict[str, Any] | None = attrs.field(default=None, repr=False)
    usage: dict[str, Any] | None = attrs.field(default=None, repr=False)
    """Calls to a model, and their tokens."""
    notes: dict[str, Any] = attrs.field(factory=dict, repr=False)
    versions: dict[str, str] = attrs.field(factory=dict, repr=False)
    trace: list[list[float]] = attrs.field(factory=list, repr=False)
    """[seconds, iterations, objective] of improvements."""
    solution: Any = attrs.field(repr=False)

    def to_json(self) -> str:
        """Returns the result file, with one line per field, so that its head is easy to read."""
        lines = (f'"{key}": {to_json(value)}' for key, value in RESULT.fields(self).items())
        return "{\n" + ",\n".join(lines) + "\n}\n"

    def save(self, path: StrPath) -> None:
        """Writes the result file."""
        write_atomically(path, self.to_json())

    @staticmethod
    def load(path: StrPath) -> "Result":
        """Reads a result file. Raises `InputError` if it is none."""
        return RESULT.read(Source.open(path))


RESULT = Format(Result, "a result file")
