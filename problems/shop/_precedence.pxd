# The arcs of `precedence.Precedence`, for kernels.

cimport cython
from libc.stdint cimport int32_t, int64_t


@cython.final
cdef class Arcs:
    # One `Neighbors`: the arcs of `op` are those from `first[op]` up to `first[op + 1]`.
    cdef const int32_t[::1] first
    cdef const int32_t[::1] operation  # at each arc's other end
    cdef const int64_t[::1] lag
