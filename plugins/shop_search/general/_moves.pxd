# Finds the moves that may shorten a critical path.
#
# An operation's *overshoot* is by how much the longest path through it passes the deadlines of the
# network's latest starts. It is 0 for a critical operation, and a move that lowers it gains.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from heurion.plugins.shop_search.general._network cimport Move, Network
from heurion.plugins.shop_search.kernel._selector cimport Selector
from heurion.plugins.shop_search.kernel._tabu cimport TabuList
from heurion.problems.shop._timing cimport tick_t

cdef enum:
    BY_JOB = 2  # beside MACHINE and WORKER, what can link two operations of a path


cdef struct Step:  # one operation of a critical path, which is listed backwards
    int32_t op
    int32_t link   # to the operation before it in time; BY_JOB for the earliest
    int32_t first  # the steps that begin and end its block, which one resource links
    int32_t last


cdef struct Opening:  # a resource, as seen by the operation that is being moved
    int64_t visit  # it is out of date unless this is the current one
    tick_t least_overshoot  # of any place on it, without the operation's duration
    int32_t first  # the last node that frees the resource before the operation's job is ready


@cython.final
cdef class Moves:
    cdef Network network
    cdef TabuList tabu
    cdef const int32_t[::1] option_crew, first_member, member
    cdef int64_t iteration
    cdef int64_t work
    cdef double time_weight  # the cost of a tick of overshoot, beside the side costs
    cdef double work_weight  # how many ticks of overshoot a tick more of duration counts as
    cdef double aspiration  # a tabu move is allowed if its overshoot is below this

    cdef Step[::1] path
    cdef int32_t length

    cdef Selector selector
    cdef Move best  # the selector's choice

    # While an operation is lifted out: by how much the nodes after it on its resources end earlier,
    # and those before it may start later.
    cdef tick_t[::1] relief, grace
    cdef int32_t[::1] eased
    cdef int32_t eased_count
    cdef tick_t remaining  # the overshoot of the paths through those nodes
    cdef int32_t tabu_before[2]  # by side, the ranks that the operation may not pass
    cdef int32_t tabu_after[2]
    cdef Opening[::1] openings  # by resource
    cdef int64_t visit

    # Lists a critical path backwards from an operation. Ties are broken at random.
    cdef void trace(self, int32_t op) noexcept nogil
    # Offers the selector every place for the operation of this step that could shorten the path.
    # `step` is -1 for an operation on no path. With `elsewhere`, only other options and workers.
    cdef void scan(self, int32_t op, int32_t step, bint elsewhere) noexcept nogil
    # Takes an operation out of its sequences, and fills `relief`, `grace` and what goes with them.
    cdef void lift(self, int32_t op) noexcept nogil
    # Where the lifted operation could begin on a resource, and the least that it would overshoot.
    cdef const Opening* opening(self, int32_t op, int32_t resource, int side) noexcept nogil
    # Offers the places for the lifted operation with one option and one worker.
    cdef void scan_places(self, Move* move, int32_t step) noexcept nogil
    # Whether the path would still run through the moved operation, and be no shorter.
    cdef bint keeps_path(self, const Move* move, int32_t step) noexcept nogil
    # Fills in the move that takes `op` just past `other`, on the resources that it has. Returns
    # false if that might close a cycle, or if it is tabu.
    cdef bint pass_over(self, Move* move, int32_t op, int32_t other) noexcept nogil
