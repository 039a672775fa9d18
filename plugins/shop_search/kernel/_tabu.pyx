"""The tabu list. Its contract is in the .pxd."""

cimport cython

import numpy as np


@cython.final
cdef class TabuList:
    def __init__(self, options):
        self.arcs = np.zeros(1 << SLOT_BITS, "i4, i4, i8")
        self.option_expiry = np.zeros(options, np.int64)
