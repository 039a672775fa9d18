# Picks the move with the lowest score from a stream of moves, whatever the score measures.
#
# Equal scores have equal chances. A tabu move is picked, at random, only if all moves are tabu.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint64_t

from heurion.solving._random cimport random_below


cdef struct Selector:
    uint64_t random     # the state of the generator that breaks ties
    double score        # the lowest score of a move that is not tabu
    int32_t ties        # how many moves had that score
    int32_t tabu_moves  # how many tabu moves were seen


cdef inline void reset(Selector* selector) noexcept nogil:
    """Begins a new choice."""
    selector.score, selector.ties, selector.tabu_moves = INFINITY, 0, 0


cdef inline bint wins(Selector* selector, double score, bint tabu) noexcept nogil:
    """Returns whether this move replaces the choice so far."""
    if tabu:
        selector.tabu_moves += 1
        return selector.ties == 0 and random_below(&selector.random, selector.tabu_moves) == 0
    if score < selector.score:
        selector.score, selector.ties = score, 1
        return True
    if score > selector.score:
        return False
    selector.ties += 1
    return random_below(&selector.random, selector.ties) == 0


cdef inline bint found(const Selector* selector) noexcept nogil:
    """Returns whether any move has won since `reset`."""
    return selector.ties or selector.tabu_moves
