"""`experiment.json`: which runs a folder holds, and what they were computed from."""

import json
import re
from pathlib import Path
from typing import Any

import attrs

from heurion.batch.fingerprint import DIGEST, Inputs, digest
from heurion.batch.locking import EXPERIMENT_FILE
from heurion.errors import InputError
from heurion.io import Format, Source, write_atomically

INSTANCE = "the instance"
"""The key of the instance's digest among a cell's inputs."""
MAX_FOLDER_NAME = 120


@attrs.frozen(kw_only=True)
class Labels:
    """What tells the runs of an experiment apart, besides their seeds."""

    instance: str
    """The instance's short name, unique in the folder."""
    variant: str
    grid: dict[str, Any]
    """The value for each dotted key of `[grid]`."""

    @property
    def point(self) -> str:
        """The instance and the grid's values, in words."""
        values = (f"{key.rpartition('.')[2]}={value}" for key, value in self.grid.items())
        return " ".join([self.instance, *values])

    @property
    def label(self) -> str:
        """The instance, the grid's values and the variant, in words."""
        return f"{self.point} {self.variant}"


@attrs.frozen(kw_only=True)
class Cell(Labels):
    """The runs of one variant on one instance at one point of the grid: one for each seed."""

    seeds: list[int]
    folder: str
    maximize: bool
    best_known: float | None = None
    inputs: Inputs = attrs.field(factory=dict)

    @property
    def labels(self) -> dict[str, Any]:
        """The fields of `Labels`, to be passed on as keywords."""
        return {"instance": self.instance, "variant": self.variant, "grid": self.grid}

    @property
    def sha256(self) -> str:
        """The digest of the instance."""
        return str(self.inputs[INSTANCE]).removeprefix(DIGEST)

    def result_file(self, seed: int) -> Path:
        """Returns the path of a run's result within the experiment's folder."""
        return Path(self.folder, f"seed-{seed}.json")

    def error_file(self, seed: int) -> Path:
        """Returns the path of the file that says why a run failed."""
        return Path(self.folder, f"seed-{seed}.error.txt")


@attrs.frozen
class Manifest:
    """The cells of an experiment, in the order of its table."""

    cells: tuple[Cell, ...]

    @staticmethod
    def load(folder: Path) -> "Manifest":
        """Reads the manifest of a folder. Raises `InputError` if it has none."""
        if not (folder / EXPERIMENT_FILE).is_file():
            cause = f"this is not a folder of `heurion run`: it has no {EXPERIMENT_FILE}"
            raise InputError(cause, folder)
        return _FORMAT.read(Source.open(folder / EXPERIMENT_FILE))

    def save(self, folder: Path) -> None:
        """Writes the manifest, with one line per cell."""
        lines = ",\n".join(json.dumps(attrs.asdict(cell)) for cell in self.cells)
        text = f'{{"format": {_FORMAT.version}, "cells": [\n{lines}\n]}}\n'
        write_atomically(folder / EXPERIMENT_FILE, text)


_FORMAT = Format(Manifest, "the manifest of an experiment")


def cell_folder(instance: str, variant: str, grid: dict[str, Any]) -> str:
    """Returns where a cell's results are kept within the experiment's folder."""
    values = (f"{key}={file_name(str(grid[key]))}" for key in sorted(grid))
    leaf = ",".join([file_name(variant), *values])
    if len(leaf) > MAX_FOLDER_NAME:
        leaf = file_name(leaf)
    return "/".join(["runs", *map(file_name, instance.split("/")), leaf])


def file_name(text: str) -> str:
    """Returns a name that is safe and distinct on any file system, even one that ignores case."""
    is_device = re.match(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", text)  # on Windows
    if re.fullmatch(r"[a-z0-9_]([a-z0-9_.-]{0,78}[a-z0-9_])?", text) and not is_device:
        return text
    readable = re.sub(r"[^A-Za-z0-9_-]+", "_", text)[:60]
    return f"{readable}~{digest(text)[:8]}"
