"""The solver `local-search`."""

import itertools
import math

import numpy as np

from heurion.contracts import Metaheuristic, Search
from heurion.contracts.decoder import decode_and_offer
from heurion.contracts.user_function import UserFunction
from heurion.errors import HeurionError
from heurion.plugins.local_search._annealer import WrongDelta
from heurion.plugins.local_search.chain import Chain, best_of
from heurion.plugins.local_search.control import MOVES_PER_ITERATION
from heurion.plugins.local_search.decoder import PlainDecoder
from heurion.plugins.local_search.shrinking import ShrinkingChain
from heurion.plugins.local_search.spaces import Best, KeySpace, SolutionSpace, Space

NOTED_VARIANTS = 5


class LocalSearch(Metaheuristic):
    """Simulated annealing that learns which moves pay and how hot to run, so it has no options.

    It moves the items of a permutation, subset or assignment problem, or the keys of any decoder.
    An iteration is 100 moves.
    """

    name = "local-search"
    uses_decoder = True

    def solve(self, search: Search) -> None:
        decoder = search.decoder
        assert decoder is not None
        if not decoder.size(search):
            decode_and_offer(search, decoder, np.empty(0), None)
            return
        is_plain = isinstance(decoder, PlainDecoder)
        chains = _chains(SolutionSpace(search) if is_plain else KeySpace(search, decoder))
        try:
            if len(chains) == 1:  # on this thread, Ctrl-C reaches a cost in Python at once
                chains[0].run(chains)
            else:
                waiting = chains.copy()
                search.parallel(lambda _: waiting.pop().run(chains) if waiting else None)
        except WrongDelta as error:
            name, cause = error.args
            raise UserFunction(search.problem, name, search.instance).error(cause) from None
        finally:
            search.notes |= _notes(chains)
        if not search.levels and 0 < (violation := best_of(chains).violation) < math.inf:
            raise HeurionError(
                f"no feasible solution was found; the nearest has a violation of {violation:.15g}"
            )


def _chains(space: Space) -> list[Chain]:
    """Returns a chain for each thread that can be used, all at the best of the space's starts."""
    search, best = space.search, _best_start(space)
    iterations = search.iteration_limit and max(search.iteration_limit - search.iterations, 1)
    count = min(search.threads, iterations or search.threads) if space.is_compiled else 1
    shares = [(iterations + at) // count if iterations else math.inf for at in range(count)]
    kind = ShrinkingChain if space.counts_groups else Chain
    return [kind(space, best, share * MOVES_PER_ITERATION) for share in shares]


def _best_start(space: Space) -> Best:
    """Evaluates and offers the starts one by one, since a later one may take long to build."""
    starts = space.starts()
    first = next(starts)
    annealer = space.annealer(first, space.search.rng)  # which compiles what later starts need
    for start in itertools.chain([first], starts):
        annealer.start_from(start)
        space.offer(best := Best.of(annealer))
        if space.search.done and best.violation == 0:
            break
    return best


def _notes(chains: list[Chain]) -> dict[str, object]:
    """Returns the number of evaluations, and the moves that were used most at the end."""
    tried, names = chains[0].control.tried, chains[0].annealer.moves.names
    most = [at for at in (-tried).argsort()[:NOTED_VARIANTS] if tried[at]]
    return {
        "evaluations": sum(chain.annealer.evaluations for chain in chains),
        "moves": {names[at]: round(float(tried[at] / tried.sum()), 2) for at in most},
    }
