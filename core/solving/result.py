"""The outcome of a run, and its file."""

import json
from collections.abc import Mapping
from typing import Any, Literal, Self

import attrs

from heurion.io.files import Source, StrPath, write_atomically

FORMAT = 1


@attrs.frozen(kw_only=True)
class Result:
    """A solution that has passed its problem's checker, with all that is needed to repeat it."""

    problem: str
    objective: float
    bound: float | None = None
    status: Literal["optimal", "feasible"] = "feasible"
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
        """One line a field, so that the head of a large file can be read."""
        fields = {"format": FORMAT, **attrs.asdict(self, recurse=False)}
        lines = (f'"{key}": {_encode(value)}' for key, value in fields.items())
        return "{\n" + ",\n".join(lines) + "\n}\n"

    def save(self, path: StrPath) -> None:
        write_atomically(path, self.to_json())

    @classmethod
    def load(cls, path: StrPath) -> Self:
        return cls.parse(Source.open(path))

    @classmethod
    def parse(cls, source: Source) -> Self:
        try:
            fields = json.loads(source.data)
        except (ValueError, RecursionError) as error:
            raise source.error(f"this is not a result file: {error}") from None
        for key in ("format", "problem", "objective", "solution"):
            if not isinstance(fields, dict) or key not in fields:
                raise source.error(f"this is not a result file: it has no {key!r}")
        if fields["format"] != FORMAT:
            raise source.error(f"format {fields['format']!r} needs a newer Heurion")
        if not isinstance(fields.get("pipeline", {}), dict):
            raise source.error("this is not a result file: its 'pipeline' is no table")
        return cls(**{key: fields[key] for key in attrs.fields_dict(cls) if key in fields})


def _encode(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=plain)


def plain(value: Any) -> Any:
    """The `default` of `json.dumps`: for numpy's types, paths and labels of any type."""
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)
