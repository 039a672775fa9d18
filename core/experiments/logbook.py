"""What a run in an experiment notes for the report, beyond its result.

Workers import this module, so it needs none of the packages that draw.
"""

import base64
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from heurion.batch.records import Run
from heurion.contracts import Search

FORMAT = 1
MAX_STOPS = 24
BUCKETS = 64


class Logbook:
    """Pass `watch` to the run, and store what `entries` returns after it.

    During the search it only holds on to a few solutions, so it takes none of the search's time.
    """

    def __init__(self) -> None:
        self._stops: list[tuple[float, Any]] = []
        self._improvements = 0
        self._stride = 1

    def watch(self, search: Search) -> None:
        """Follows the improvements of a search."""
        self._search = search
        search.on_improvement = self._visit

    def _visit(self, objective: float, solution: Any) -> None:
        if self._improvements % self._stride == 0:
            self._stops.append((objective, solution))
            if len(self._stops) == MAX_STOPS:
                del self._stops[1::2]
                self._stride *= 2
        self._improvements += 1

    def entries(self, *, with_prior: bool) -> dict[str, Any]:
        """Returns the trajectory (4 kB) and the chosen items, as JSON data.

        `with_prior` adds the prior and the features, at 6 bytes per item and column.
        """
        search = self._search
        problem, instance = search.problem, search.instance
        entries: dict[str, Any] = {"format": FORMAT}
        # The default `selected` fails where a solution is no list of items. The run still counts.
        with suppress(TypeError, ValueError):
            entries["trajectory"] = self._trajectory()
            if problem.offers("features"):
                entries["selected"] = np.ravel(problem.selected(instance, search.solution)).tolist()
        if with_prior and (advice := search.advice):
            entries["prior"] = pack(advice.prior)
            entries["features"] = {name: pack(column) for name, column in advice.features.items()}
        return entries

    def _trajectory(self) -> list[tuple[float, str]]:
        """Returns (objective, signature) of evenly spaced improvements, up to the last one."""
        search, stops = self._search, self._stops
        if search.objective is not None and stops[-1][0] != search.objective:
            stops = [*stops, (search.objective, search.solution)]
        trajectory = []
        for objective, solution in stops:
            parts = np.asarray(search.problem.parts(search.instance, solution))
            if parts.size:
                shown = search.problem.display(search.instance, np.asarray(objective).item())
                trajectory.append((shown, signature(parts).tobytes().hex()))
        return trajectory


def logbook_of(run: Run) -> dict[str, Any]:
    """Returns the entries that were stored with a run, or none if their format is unknown."""
    entries: dict[str, Any] = run.notes.get("logbook", {})
    return entries if entries.get("format") == FORMAT else {}


def signature(parts: NDArray[Any]) -> NDArray[np.uint8]:
    """Returns a solution's one-permutation MinHash (Li, Owen and Zhang, 2012), given its parts.

    That is one byte of each bucket's least hash, or zero for an empty bucket.
    """
    hashes = parts.astype(np.uint64).ravel() + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):  # SplitMix64
        hashes = (hashes ^ (hashes >> np.uint64(shift))) * np.uint64(factor)
    empty = np.iinfo(np.uint64).max
    least = np.full(BUCKETS, empty, np.uint64)
    np.minimum.at(least, (hashes >> np.uint64(32)).astype(np.intp) % BUCKETS, hashes)
    return np.where(least == empty, 0, least % 255 + 1).astype(np.uint8)


def distances(signatures: NDArray[np.uint8]) -> NDArray[np.float64]:
    """Estimates the Jaccard distance between the solutions behind each two rows."""
    differing = np.zeros((len(signatures),) * 2, np.uint8)
    used = np.zeros_like(differing)
    for bucket in signatures.T:
        differing += bucket[:, None] != bucket
        used += (bucket[:, None] | bucket) != 0
    return differing / np.maximum(used, 1).astype(np.float64)


def pack(column: ArrayLike) -> str:
    """Returns a column as single-precision numbers in base 64."""
    return base64.b64encode(np.asarray(column, "<f4").tobytes()).decode()


def unpack(text: str) -> NDArray[np.float64]:
    """Returns the column that `pack` encoded."""
    return np.frombuffer(base64.b64decode(text), "<f4").astype(np.float64)
