# The weights of NS4S: Eq. 2, and the update by a rule in line 7 of Algorithm 1.

cimport cython
from libc.stdint cimport int32_t, int64_t

from heurion.plugins.shop_search.kernel._graph cimport Graph, node_t
from heurion.rules._evaluator cimport Evaluator


@cython.final
cdef class Weights:
    cdef Graph graph
    cdef Evaluator rule
    cdef bint active  # false for a rule that leaves all weights at 0
    cdef int32_t job_length  # the mean number of operations per job
    cdef readonly double[::1] weight
    cdef double[::1] span      # N of Eq. 2
    cdef double[::1] moved_at  # so that `t` is `iteration - moved_at`, and ages by itself
    cdef node_t[::1] weighted  # scratch space for `update_all`

    # Sets all weights to 0.
    cdef void reset(self) noexcept nogil
    # Runs the rule for these operations.
    cdef void update(
        self, const node_t* nodes, int32_t count, node_t moved, int64_t iteration,
        const double* outcome,
    ) noexcept nogil
    # Runs the rule for the moved operation, and for all that have a weight.
    cdef void update_all(
        self, node_t moved, int64_t iteration, const double* outcome
    ) noexcept nogil

    cdef inline double penalty(self, node_t node, int64_t iteration, double draw) noexcept nogil:
        """Returns W(i) of Eq. 2, where `draw`, from [0, 1), decides rand(N)."""
        cdef double lifetime = 1 + <int32_t>(draw * self.span[node])
        return max(1 - (iteration - self.moved_at[node]) / lifetime, 0.0) * self.weight[node]
