"""`experiment.json`: which runs a folder holds, and what they were computed from."""

import json
from pathlib import Path
from typing import Any, Self

import attrs

from heurion.errors import InputError
from heurion.io.files import Source, write_atomically

FORMAT = 1
NAME = "experiment.json"
INSTANCE = "the instance"
"""Its key among a cell's inputs."""


@attrs.frozen(kw_only=True)
class Labels:
    instance: str
    """The instance's short name, unique in the folder."""
    variant: str
    grid: dict[str, Any]
    """The value for each dotted key of `[grid]`."""

    @property
    def case(self) -> str:
        """What variants are compared on: an instance at one point of the grid."""
        values = (f"{key.rpartition('.')[2]}={value}" for key, value in self.grid.items())
        return " ".join([self.instance, *values])

    @property
    def label(self) -> str:
        return f"{self.case} {self.variant}"


@attrs.frozen(kw_only=True)
class Cell(Labels):
    """The runs of one variant on one instance at one point of the grid: one for each seed."""

    seeds: list[int]
    folder: str
    maximize: bool
    best_known: float | None = None
    inputs: dict[str, Any] = attrs.field(factory=dict)
    """Every setting by its dotted key, with a digest in the place of each file."""

    @property
    def labels(self) -> dict[str, Any]:
        return {"instance": self.instance, "variant": self.variant, "grid": self.grid}

    def result_file(self, seed: int) -> Path:
        return Path(self.folder, f"seed-{seed}.json")

    def error_file(self, seed: int) -> Path:
        return Path(self.folder, f"seed-{seed}.error.txt")


@attrs.frozen
class Manifest:
    cells: tuple[Cell, ...] = ()

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (folder / NAME).is_file():
            raise InputError(f"this is not a folder of `heurion run`: it has no {NAME}", folder)
        source = Source.open(folder / NAME)
        try:
            fields = json.loads(source.data)
            if (found := fields["format"]) == FORMAT:
                return cls(tuple(Cell(**cell) for cell in fields["cells"]))
        except (ValueError, TypeError, KeyError) as error:
            raise source.error(f"the file is damaged: {error}") from None
        raise source.error(f"format {found!r} needs a newer Heurion")

    def instances(self) -> dict[str, str]:
        """The digest of each instance, by its name."""
        return {cell.instance: cell.inputs[INSTANCE].removeprefix("sha256:") for cell in self.cells}

    def save(self, folder: Path) -> None:
        lines = ",\n".join(json.dumps(attrs.asdict(cell)) for cell in self.cells)
        write_atomically(folder / NAME, f'{{"format": {FORMAT}, "cells": [\n{lines}\n]}}\n')
