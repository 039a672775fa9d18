"""Evaluate(P) for each kind of decoder. Every new best solution is offered to the search."""

import math
import threading
from abc import ABC, abstractmethod
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter
from typing import Any

import numpy as np

from heurion.contracts import BatchDecoder, CompiledDecoder, Decoder
from heurion.contracts._binding import Binding
from heurion.contracts.decoder import Vector
from heurion.contracts.search import Search
from heurion.plugins.brkga._islands import Islands

SECONDS_WORTH_A_THREAD = 0.0003
"""Waking a thread for less work than this costs more than it saves."""


class Decoding(ABC):
    def __init__(self, search: Search) -> None:
        self.search = search
        self.sign = -1 if search.problem.maximize else 1
        self.record = math.inf
        """The lowest cost so far: the objective, negated where that is maximized."""

    @abstractmethod
    def evaluate(self, islands: Islands, prior: Vector | None) -> bool:
        """Breeds and scores the newcomers. False if the search ended before it was through."""

    def close(self) -> None:  # noqa: B027
        pass

    @property
    def over(self) -> bool:
        """However small the budget, the first population is decoded until there is a solution."""
        return self.search.done and self.search.objective is not None

    def offer(self, objective: float, solution: Any) -> None:
        self.record = min(self.record, self.sign * objective)
        self.search.offer(objective, solution)


class OneAtATime(Decoding):
    def __init__(self, search: Search, decoder: Decoder) -> None:
        super().__init__(search)
        self.decoder = decoder

    def evaluate(self, islands: Islands, prior: Vector | None) -> bool:
        rows, keys = islands.breed_all().tolist(), islands.rows
        objectives, next_look = [], 0.0
        for row in rows:
            if (now := perf_counter()) > next_look:  # cheaper than asking the search each time
                if self.over:
                    return False
                next_look = now + 0.001
            objectives.append(self.score(keys[row], prior))
        islands.assess(np.array(objectives, dtype=float))
        return True

    def score(self, keys: Vector, prior: Vector | None) -> float:
        search = self.search
        solution = self.decoder.decode(search, keys, prior)
        if solution is None:
            return math.nan
        objective = search.problem.check(search.instance, solution)
        if self.sign * objective < self.record:
            # A view of the keys would change when their row is reused.
            is_view = isinstance(solution, np.ndarray) and np.may_share_memory(solution, keys)
            self.offer(objective, solution.copy() if is_view else solution)
        return objective


class Batched(OneAtATime):
    decoder: BatchDecoder

    def evaluate(self, islands: Islands, prior: Vector | None) -> bool:
        rows = islands.breed_all()
        keys = islands.rows[rows]
        objectives = np.ascontiguousarray(self.decoder.evaluate(self.search, keys, prior), float)
        islands.assess(objectives)
        islands.rows[rows] = keys
        costs = np.fmin(self.sign * objectives, math.inf)  # NaN ranks last
        if costs[best := costs.argmin()] < self.record:
            self.score(keys[best], prior)
        return True


class Compiled(Decoding):
    """Shares each generation among as many threads as its work is worth."""

    def __init__(self, search: Search, decoder: CompiledDecoder) -> None:
        super().__init__(search)
        self.decoder = decoder
        self.lanes: list[Binding] = []
        self.pool = ThreadPoolExecutor(search.threads)
        self.lock = threading.Lock()
        self.work = math.inf
        """The seconds that one thread would have taken for the last generation."""

    def evaluate(self, islands: Islands, prior: Vector | None) -> bool:
        worth = self.work / SECONDS_WORTH_A_THREAD
        count = max(1, int(min(self.search.threads, islands.pending, worth)))
        while len(self.lanes) < count:
            self.lanes.append(Binding(self.decoder.kernel(self.search), self.decoder.name))
        try:
            others = [
                self.pool.submit(self.share, islands, prior, lane, count)
                for lane in range(1, count)
            ]
            began = perf_counter()
            through = self.share(islands, prior, 0, count)
            self.work = (perf_counter() - began) * count
            for other in others:
                through &= other.result()
        except BaseException:
            self.search.stop()
            raise
        return through

    def share(self, islands: Islands, prior: Vector | None, lane: int, stride: int) -> bool:
        decoder, newcomer = self.lanes[lane], lane
        while True:
            newcomer, cost = islands.decode(decoder, prior, newcomer, stride, self.record)
            if cost < self.record:
                objective = self.sign * (int(cost) if cost.is_integer() else cost)
                solution = decoder.kernel.solution() if self.search.improves(objective) else None
                with self.lock:
                    self.offer(objective, solution)
            if newcomer >= islands.pending:
                return True
            if self.over:
                return False

    def close(self) -> None:
        self.pool.shutdown()


def decoding_for(search: Search, decoder: Decoder) -> Decoding:
    if isinstance(decoder, CompiledDecoder):
        return Compiled(search, decoder)
    return (Batched if isinstance(decoder, BatchDecoder) else OneAtATime)(search, decoder)
