"""Evaluate(P) for each kind of decoder. Every new best solution is offered to the search."""

import math
import threading
from abc import ABC, abstractmethod
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter

import numpy as np

from heurion.contracts import BatchDecoder, CompiledDecoder, Decoder, Search, Vector
from heurion.contracts._binding import Binding
from heurion.contracts.decoder import decode_and_offer, offer_decoded
from heurion.plugins.brkga._islands import Islands

MIN_SECONDS_PER_THREAD = 0.0003
"""Waking a thread for less work than this costs more than it saves."""


class Evaluation(ABC):
    """Decodes the new individuals of each generation, and keeps track of the best."""

    def __init__(self, search: Search, decoder: Decoder) -> None:
        self.search, self.decoder = search, decoder
        self.pool = ThreadPoolExecutor(search.threads)
        """It starts threads only when it is given work, which only a compiled decoder does."""
        self.sign = -1 if search.problem.maximize else 1
        self.best_cost = math.inf
        """The lowest cost so far. A cost is a fitness, negated where the problem maximizes."""

    @abstractmethod
    def evaluate(self, islands: Islands, prior: Vector | None) -> bool:
        """Breeds and scores the new individuals. Returns False if the search ended first."""

    @property
    def should_stop(self) -> bool:
        """However small the budget, the first population is decoded until there is a solution."""
        return self.search.done and self.search.objective is not None


class PythonEvaluation(Evaluation):
    """Calls `decode` and the problem's checker for each individual."""

    def evaluate(self, islands: Islands, prior: Vector | None) -> bool:
        """Scores the newcomers in turn, for as long as the search goes on."""
        rows, keys = islands.breed_all().tolist(), islands.rows
        objectives, next_look = [], 0.0
        for row in rows:
            if (now := perf_counter()) > next_look:  # cheaper than asking the search each time
                if self.should_stop:
                    return False
                next_look = now + 0.001
            objectives.append(self.score(keys[row], prior))
        islands.set_objectives(np.array(objectives, dtype=float))
        return True

    def score(self, keys: Vector, prior: Vector | None) -> float:
        """Returns the fitness of these keys, or NaN if they stand for no solution."""
        fitness = decode_and_offer(self.search, self.decoder, keys, prior)
        self.best_cost = min(self.best_cost, self.sign * fitness)  # which passes over NaN
        return fitness


class BatchEvaluation(PythonEvaluation):
    """Scores a generation in one call, and decodes only an individual that is a new best."""

    decoder: BatchDecoder

    def evaluate(self, islands: Islands, prior: Vector | None) -> bool:
        """Scores all newcomers at once, and keeps any keys that the decoder rewrote."""
        rows = islands.breed_all()
        keys = islands.rows[rows]
        objectives = np.ascontiguousarray(self.decoder.evaluate(self.search, keys, prior), float)
        islands.set_objectives(objectives)
        islands.rows[rows] = keys
        costs = np.fmin(self.sign * objectives, math.inf)  # NaN ranks last
        if costs[best := costs.argmin()] < self.best_cost:
            self.score(keys[best], prior)
            self.best_cost = costs[best]  # in the decoder's terms, which may blend several levels
        return True


class CompiledEvaluation(Evaluation):
    """Shares each generation among as many threads as its work is worth."""

    decoder: CompiledDecoder

    def __init__(self, search: Search, decoder: CompiledDecoder) -> None:
        super().__init__(search, decoder)
        self.bindings: list[Binding] = []
        """The decoder's state for each thread."""
        self.lock = threading.Lock()
        self.serial_seconds = math.inf
        """The time that one thread would have taken for the last generation."""

    def evaluate(self, islands: Islands, prior: Vector | None) -> bool:
        """Breeds and scores the newcomers without the GIL, on one thread or several."""
        worthwhile = self.serial_seconds / MIN_SECONDS_PER_THREAD
        threads = max(1, int(min(self.search.threads, islands.pending, worthwhile)))
        while len(self.bindings) < threads:
            self.bindings.append(Binding(self.decoder.kernel(self.search), self.decoder.name))
        try:
            others = [
                self.pool.submit(self._decode_share, islands, prior, thread, threads)
                for thread in range(1, threads)
            ]
            began = perf_counter()
            finished = self._decode_share(islands, prior, 0, threads)
            self.serial_seconds = (perf_counter() - began) * threads
            return all([finished, *(other.result() for other in others)])
        except BaseException:
            self.search.stop()
            raise

    def _decode_share(self, islands: Islands, prior: Vector | None, thread: int, of: int) -> bool:
        """Decodes one thread's share of the generation. Returns False if the search ended first."""
        binding, newcomer = self.bindings[thread], thread
        while True:
            newcomer, cost = islands.decode(binding, prior, newcomer, of, self.best_cost)
            if cost < self.best_cost:
                with self.lock:
                    self.best_cost = min(self.best_cost, cost)
                offer_decoded(self.search, self.decoder, binding.kernel, self.sign * cost)
            if newcomer >= islands.pending or self.should_stop:
                return newcomer >= islands.pending


def evaluation_for(search: Search, decoder: Decoder) -> Evaluation:
    """Returns the fastest way to call this decoder."""
    if isinstance(decoder, CompiledDecoder):
        return CompiledEvaluation(search, decoder)
    kind = BatchEvaluation if isinstance(decoder, BatchDecoder) else PythonEvaluation
    return kind(search, decoder)
