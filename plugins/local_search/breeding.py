"""A start for the search on a decoder's keys, from the first generations of BRKGA.

Selection finds keys whose neighbours are good too, while annealing lets all keys drift that do not
matter yet. Annealing is the better of the two at the last few moves.
"""

import math
from collections.abc import Iterator, Sequence

from heurion.contracts import Decoder, Search
from heurion.contracts.decoder import Vector
from heurion.plugins.brkga.generations import Generations
from heurion.plugins.brkga.solvers import DiverseBrkga
from heurion.plugins.local_search.control import MOVES_PER_ITERATION

BRED_SHARE = 0.7
"""The most of the budget that breeding may take."""
MIN_GENERATIONS = 20
"""With time for fewer, all of the budget goes to annealing."""
PATIENCE = 60
"""Breeding ends after this many generations without a gain."""
MAX_KEYS = 100_000
"""With more, the population would take over 300 MB."""


def bred_keys(
    search: Search, decoder: Decoder, starts: Sequence[Vector], decode_seconds: float
) -> Iterator[Vector]:
    """Yields the best keys of a BRKGA that has these starts, if the budget suffices for one."""
    parameters = DiverseBrkga(restart=0)
    by_iterations = (search.iteration_limit or math.inf) * MOVES_PER_ITERATION
    by_time = (search.time_limit or math.inf) / max(decode_seconds, 1e-9)
    generations_allowed = BRED_SHARE * min(by_iterations, by_time) / parameters.population
    if generations_allowed < MIN_GENERATIONS or decoder.size(search) > MAX_KEYS:
        return
    with Generations(parameters, search, decoder, search.advice, starts) as generations:
        stalled = spent = 0
        while stalled < PATIENCE and search.progress < BRED_SHARE and not search.done:
            before = generations.objective
            generations.step()
            stalled = stalled + 1 if generations.objective == before else 0
            search.spend(generations.decodes // MOVES_PER_ITERATION - spent)
            spent = generations.decodes // MOVES_PER_ITERATION
        if generations.decodes:
            yield generations.islands.members(0)[0][0]
