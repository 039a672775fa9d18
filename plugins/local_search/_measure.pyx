"""One way to call costs: in Python, compiled by Numba, or through a compiled decoder."""

cimport cython
from libc.math cimport INFINITY, NAN, isinf, isnan
from libc.stdint cimport uintptr_t

from heurion.contracts._binding cimport Binding

from functools import partial

from heurion.contracts.decoder import offer_decoded


cdef class Function:
    """Calls `python` with the first `arity` numbers of a move."""

    def __init__(self, python, arity=0):
        self.python, self.arity = python, arity

    def use_native(self, uintptr_t address, uintptr_t arguments, owner):
        """Takes the addresses of a `Native` and of its first argument, and what owns those."""
        self.native, self.arguments, self.owner = <Native>address, <void*>arguments, owner

    cdef double call(self, index i, index j, index k) except? NAN nogil:
        cdef double value = self.native(self.arguments, i, j, k) if self.native else NAN
        return self.call_python(i, j, k) if isnan(value) else value

    cdef double call_python(self, index i, index j, index k) except? NAN with gil:
        return self.python(*(i, j, k)[:self.arity]) if self.arity else self.python()


@cython.final
cdef class DecoderFunction(Function):
    """The fitness of `keys`. Each new best is offered to the search, while the decoder holds it."""

    cdef Binding binding
    cdef double[::1] keys
    cdef const double[::1] prior
    cdef double sign, lowest

    def __init__(self, search, decoder, keys, prior):
        self.binding = Binding(decoder.kernel(search), decoder.name)
        self.python = partial(offer_decoded, search, decoder, self.binding.kernel)
        self.keys, self.prior = keys, prior
        self.sign, self.lowest = -1 if search.problem.maximize else 1, INFINITY

    cdef double call(self, index i, index j, index k) except? NAN nogil:
        cdef const double* prior = NULL if self.prior is None else &self.prior[0]
        cdef double fitness = self.binding.decode(self.binding.state, &self.keys[0], prior)
        if self.sign * fitness < self.lowest:
            self.lowest = self.sign * fitness
            with gil:
                self.python(fitness)
        return fitness


@cython.final
cdef class Measure:
    """A function of the whole solution, and its deltas by kind of move."""

    def __init__(self, name, full, sign, *, reversal=None, shift=None, swap=None, change=None):
        self.name, self.full, self.sign = name, full, sign
        self.reversal, self.shift, self.swap, self.change = reversal, shift, swap, change
        self.has_deltas = any((reversal, shift, swap, change))

    cdef double of_trial(self) except? NAN nogil:
        cdef double value = self.full.call(0, 0, 0)
        return INFINITY if isnan(value) or isinf(value) else self.sign * value
