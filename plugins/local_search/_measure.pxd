cimport cython
from libc.math cimport NAN

ctypedef Py_ssize_t index

# A compiled function of a solution, which it finds in `arguments`, and of a move's positions or
# items. It returns NaN to have the Python version called instead, which then raises the error.
ctypedef double (*Native)(void* arguments, index i, index j, index k) noexcept nogil


cdef class Function:
    # A cost, violation or delta, in Python or compiled. It is bound to one array of a `Moves`.
    cdef Native native  # NULL for a function in Python
    cdef void* arguments
    cdef object python  # takes the first `arity` of i, j and k
    cdef object owner  # keeps `native` and `arguments` alive
    cdef int arity

    # Returns the function's value. It takes the GIL only for a function in Python.
    cdef double call(self, index i, index j, index k) except? NAN nogil

    # Calls the Python version.
    cdef double call_python(self, index i, index j, index k) except? NAN with gil


@cython.final
cdef class Measure:
    # The cost or the violation, with the deltas that the user has given for it.
    cdef str name  # of the user's function
    cdef Function full  # of the trial solution
    cdef Function reversal, shift, swap, change  # of the current solution; each may be None
    cdef double sign  # -1 turns a value that is maximized into a cost
    cdef bint has_deltas
    cdef double value  # that of the current solution, with the sign applied
    cdef double largest  # the largest value that a delta was added to, which bounds the rounding

    # Returns the trial solution's value, with the sign applied. Forbidden ones get +infinity.
    cdef double of_trial(self) except? NAN nogil
