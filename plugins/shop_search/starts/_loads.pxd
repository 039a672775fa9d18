# Simulated annealing on the machines' loads: their durations and setups, with no waiting for jobs.
#
# That is the makespan itself where each job is one operation, and a relaxation of it elsewhere. A
# move is judged from its own operations alone, so its cost does not grow with the shop.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from heurion.problems.shop._timing cimport tick_t


cdef struct Run:  # the operations of `sequence` from `first` up to `stop`, which may be none
    int32_t machine, first, stop


@cython.final
cdef class LoadAnnealer:
    cdef object shop
    cdef bint has_setups
    cdef int32_t operations
    cdef const int32_t[::1] first_option, option_machine
    cdef const tick_t[::1] option_duration
    cdef const int32_t[::1] by_speed  # each operation's options, the quickest first
    cdef const tick_t[:, :, ::1] setups
    cdef const tick_t[::1] outside    # what the shop's boundaries add to a machine that has work
    cdef const int32_t[::1] family    # of the operations, then of each machine's source and sink
    cdef const int32_t[:, ::1] near   # by family, those from which it is set up most quickly
    cdef const int32_t[::1] first_member, members  # the operations of each family

    # Each machine has a stretch of `sequence`: its source, its operations, its sink, and room.
    cdef int32_t[::1] sequence, source, sink
    cdef int32_t[::1] place, option  # by operation; `place` is its index in `sequence`
    cdef tick_t[::1] load
    cdef int32_t[::1] best_place, best_option
    cdef readonly tick_t best_makespan  # the greatest load of the best solution
    cdef int32_t overloaded  # how many machines have a load of `best_makespan` or more

    cdef double temperature, hottest, coldest
    # The price of load rises along a ramp, from 0 at a machine's `level` to 1 a `width` above it.
    # Discounts act as Lagrange multipliers: they grow until a machine is as full as the fullest.
    cdef double[::1] level, discount
    cdef double width, widest, narrowest
    cdef uint64_t random
    cdef int64_t work  # the operations that moves have read or shifted
    cdef int32_t[::1] carried  # scratch space for the operations that move

    # Updates the discounts, and moves the ramps to the present makespan.
    cdef void set_levels(self) noexcept nogil
    # Draws a move, and makes it if the Metropolis test accepts it.
    cdef void try_move(self) noexcept nogil
    # Returns the empty run at which to put an operation: after a similar one, or anywhere.
    cdef Run destination(self, int32_t op) noexcept nogil
    # Returns a random operation after which this one needs a short setup.
    cdef int32_t similar(self, int32_t op) noexcept nogil
    # Returns the first index from `index` on at which a batch of one family begins, or the sink.
    cdef int32_t batch_end(self, int32_t machine, int32_t index) noexcept nogil

    # Tries to exchange two runs on different machines.
    cdef void try_exchange(self, Run one, Run other) noexcept nogil
    # Tries to move a run to another index of its machine.
    cdef void try_shift(self, Run run, int32_t index) noexcept nogil
    # Tries to reverse a run.
    cdef void try_reversal(self, Run run) noexcept nogil
    # Returns the time that `run` takes in the place of `slot`, with the setups at both its ends.
    cdef tick_t time_in(self, Run run, Run slot) noexcept nogil
    # Returns the operation's quickest option on a machine, or -1.
    cdef int32_t option_on(self, int32_t op, int32_t machine) noexcept nogil
    # Returns how much the cost rises if a machine's load changes by so much.
    cdef double rise(self, int32_t machine, tick_t change) noexcept nogil
    # The Metropolis test.
    cdef bint accepts(self, double rise) noexcept nogil

    # Replaces a run by `count` operations.
    cdef void splice(self, Run run, const int32_t* ops, int32_t count) noexcept nogil
    # Changes a machine's load.
    cdef void add_load(self, int32_t machine, tick_t change) noexcept nogil
    # Returns the greatest load.
    cdef tick_t makespan(self) noexcept nogil
    # Stores the current solution as the best.
    cdef void save_best(self) noexcept nogil

    cdef inline tick_t setup(self, int32_t machine, int32_t first, int32_t second) noexcept nogil:
        """Returns the setup between the operations at two indices of `sequence`."""
        if not self.has_setups:
            return 0
        return self.setups[
            machine, self.family[self.sequence[first]], self.family[self.sequence[second]]
        ]

    cdef inline bint begins_batch(self, int32_t index) noexcept nogil:
        """Returns whether the operation at this index differs in family from the one before."""
        return self.family[self.sequence[index]] != self.family[self.sequence[index - 1]]
