"""The inner loop: simulated annealing over any `Moves`, with counts for the outer loop."""

cimport cython
from cpython.time cimport perf_counter
from libc.math cimport INFINITY, NAN, exp, fabs, isinf, isnan
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from heurion.plugins.local_search._measure cimport Measure
from heurion.plugins.local_search._moves cimport Moves
from heurion.solving._random cimport random_below, random_unit

import numpy as np

cpdef enum:
    WHEEL_SLOTS = 2048
    BIN_SHIFT = 49  # a positive double's bits, shifted by this, number eight bins per doubling

cdef double SLICE_SECONDS = 0.02
cdef double ROUNDING = 1e-12  # a relative change below this is taken for no change
cdef double DELTA_TOLERANCE = 1e-4  # which leaves room for sums in single precision
cdef double HOPELESS = 20  # a rise of this many times the temperature is never accepted
cdef double MAX_PENALTY = 1e30
cdef int64_t VERIFIED_MOVES = 2000


class WrongDelta(Exception):
    """Holds the name of the user's function that is at fault, and what is wrong with it."""


@cython.final
cdef class Annealer:
    """Minimizes the energy, cost + penalty * violation. `violation` may be None.

    Call `start_from` before `run`, since that loads the solution into the moves.
    """

    cdef readonly Moves moves
    cdef Measure cost, violation
    cdef bint is_written  # whether the trial solution holds the proposed move
    cdef bint verifies  # whether each delta is compared with a full evaluation

    # What the outer loop sets.
    cdef public uint8_t[::1] wheel  # the variant for each of `WHEEL_SLOTS` equally likely draws
    cdef public double temperature
    cdef public double penalty  # at first it is so high that only the violation counts
    cdef public double penalty_rise, penalty_fall  # factors for an infeasible and a feasible step

    # What it reads, and lets fade.
    cdef readonly double[::1] tried  # by variant: the moves that were evaluated
    cdef readonly double[::1] gain  # by variant: the sum of reach * squared change, if accepted
    # How many moves would raise the energy by each bin's amount: first those that leave the
    # violation as it is, then the others.
    cdef readonly double[:, ::1] rises
    cdef public double level_moves  # how many left the energy as it was
    cdef readonly int64_t evaluations

    # The best solution is that of least violation, and then of least cost.
    cdef readonly double best_cost, best_violation
    cdef bint is_at_best  # it is copied to `saved` only when the search leaves it
    cdef object saved
    cdef uint8_t[::1] saved_bytes, current_bytes

    def __init__(self, Moves moves not None, Measure cost not None, Measure violation):
        self.moves, self.cost, self.violation, self.verifies = moves, cost, violation, True
        self.wheel = np.zeros(WHEEL_SLOTS, np.uint8)
        self.penalty, self.penalty_rise, self.penalty_fall = MAX_PENALTY, 1, 1
        self.tried, self.gain = np.zeros((2, len(moves.names)))
        self.rises = np.zeros((2, 1 << (63 - BIN_SHIFT)))
        self.forget_best()
        self.saved = moves.current.copy()
        self.saved_bytes = self.saved.view(np.uint8)
        self.current_bytes = moves.current.view(np.uint8)

    @property
    def best(self):
        """A copy of the best solution."""
        return (self.moves.current if self.is_at_best else self.saved).copy()

    def has_delta(self, int32_t variant):
        """Returns whether this variant's moves are scored without a full evaluation."""
        return self.moves.has_delta(self.cost, variant) and (
            self.violation is None or self.moves.has_delta(self.violation, variant)
        )

    def start_from(self, solution):
        """Evaluates a solution in full, and goes on from there."""
        self.leave_best()
        self.moves.load(solution)
        self.cost.value = self.cost.of_trial()
        if self.violation is not None:
            self.violation.value = max(self.violation.of_trial(), 0)
        self.note_best()

    def forget_best(self):
        """Lets the next solution count as the best, whatever it costs."""
        self.best_cost = self.best_violation = INFINITY

    def audit(self):
        """Evaluates the current solution anew, and raises `WrongDelta` if deltas have misled."""
        cdef Measure measure
        cdef double full
        for measure in (self.cost, self.violation):
            if measure is not None and measure.has_deltas:
                full = measure.of_trial() if measure is self.cost else max(measure.of_trial(), 0)
                if differ(measure.value, full, measure.largest):
                    raise WrongDelta(
                        measure.name,
                        f"is {measure.sign * full:.15g} where its deltas add up to"
                        f" {measure.sign * measure.value:.15g}; one is wrong for some rare moves",
                    )
                measure.value = measure.largest = full

    def run(self, int64_t steps):
        """Makes up to this many steps, or fewer if a slice of time ends. Returns how many."""
        cdef int64_t made = 0, next_look = 1
        cdef double deadline = perf_counter() + SLICE_SECONDS
        with nogil:
            while made < steps:
                self.step()
                made += 1
                if made >= next_look:
                    if perf_counter() > deadline:
                        break
                    next_look += 1 + min(made // 4, 255)
        # Deltas are verified for a start, unless that turns out to be slow.
        self.verifies &= made == steps and self.evaluations < VERIFIED_MOVES
        return made

    cdef inline int step(self) except -1 nogil:
        """Proposes a move, and accepts it by the Metropolis rule."""
        cdef int32_t variant = self.wheel[random_below(&self.moves.rng, WHEEL_SLOTS)]
        if not self.moves.propose(variant):
            return 0
        self.is_written = False
        self.tried[variant] += 1
        self.evaluations += 1
        # A guide has the first say (delayed acceptance), but never bars the way to feasibility.
        cdef bint is_feasible = self.violation is None or self.violation.value == 0
        cdef double guide_rise = self.moves.guide_rise() if is_feasible else 0
        if not self.is_accepted(guide_rise, False):
            return 0
        cdef double cost = self.value_after(self.cost, variant), violation = 0
        cdef double rise = change(self.cost.value, cost)
        cdef bint changes_violation = False
        if self.violation is not None:
            self.adjust_penalty()
            # No violation is below 0, so the cost alone may rule the move out.
            if not rise - self.penalty * self.violation.value > HOPELESS * self.temperature:
                violation = max(self.value_after(self.violation, variant), 0)
                changes_violation = violation != self.violation.value
            rise += self.penalty * change(self.violation.value, violation)
        if self.is_accepted(rise, changes_violation):
            rise += guide_rise
            self.gain[variant] += self.accept(cost, violation) * self.squared_heat(rise)
            self.level_moves += rise == 0
        elif self.is_written:
            self.moves.undo()
        return 0

    cdef inline double value_after(self, Measure measure, int32_t variant) except? NAN nogil:
        """Returns the measure's value after the proposed move, by its delta if it has one."""
        cdef double delta
        if not self.moves.has_delta(measure, variant) or isinf(measure.value):
            self.write()
            return measure.of_trial()
        delta = measure.sign * self.moves.delta(measure)
        if isinf(delta) or isnan(delta):
            return INFINITY
        if self.verifies:
            self.verify(measure, delta)
        measure.largest = max(fabs(measure.largest), fabs(measure.value))
        return change(-delta, measure.value)  # a sum that cancels out is exactly 0

    cdef int verify(self, Measure measure, double delta) except -1 with gil:
        """Raises `WrongDelta` unless a full evaluation confirms the proposed move's delta."""
        self.write()
        cdef double full = measure.of_trial()
        if differ(measure.value + delta, full, measure.value):
            name, move = self.moves.describe_delta(measure.name)
            raise WrongDelta(
                name,
                f"gives {measure.sign * delta:.15g} for {move}, but that move brings a change"
                f" of {measure.sign * (full - measure.value):.15g}",
            )
        return 0

    cdef inline void write(self) noexcept nogil:
        if not self.is_written:
            self.moves.write()
            self.is_written = True

    cdef inline void adjust_penalty(self) noexcept nogil:
        """Raises the penalty while the solution is infeasible, and lowers it otherwise."""
        self.penalty *= self.penalty_rise if self.violation.value > 0 else self.penalty_fall
        self.penalty = min(max(self.penalty, 1 / MAX_PENALTY), MAX_PENALTY)

    cdef inline bint is_accepted(self, double rise, bint changes_violation) noexcept nogil:
        cdef uint64_t bits
        if rise <= 0:
            return True
        if not rise < INFINITY:
            return False
        memcpy(&bits, &rise, sizeof(bits))
        self.rises[<int>changes_violation, bits >> BIN_SHIFT] += 1
        if rise >= HOPELESS * self.temperature:
            return False
        return random_unit(&self.moves.rng) < exp(-rise / self.temperature)

    cdef inline double squared_heat(self, double rise) noexcept nogil:
        """Returns (rise / temperature) squared, with a cap so that no one move outweighs all."""
        cdef double heat = min(fabs(rise) / self.temperature, HOPELESS) if rise else 0
        return heat * heat

    cdef inline int32_t accept(self, double cost, double violation) noexcept nogil:
        """Makes the proposed move, and returns its reach."""
        if not self.beats_best(cost, violation):
            self.leave_best()
        self.write()
        self.cost.value = cost
        if self.violation is not None:
            self.violation.value = violation
        self.note_best()
        return self.moves.accept()

    cdef inline bint beats_best(self, double cost, double violation) noexcept nogil:
        if violation != self.best_violation and not isinf(cost):
            return violation < self.best_violation
        return change(self.best_cost, cost) < 0

    cdef inline void note_best(self) noexcept nogil:
        cdef double violation = 0 if self.violation is None else self.violation.value
        if self.beats_best(self.cost.value, violation):
            self.best_cost, self.best_violation, self.is_at_best = self.cost.value, violation, True

    cdef inline void leave_best(self) noexcept nogil:
        if self.is_at_best:
            memcpy(&self.saved_bytes[0], &self.current_bytes[0], self.saved_bytes.shape[0])
            self.is_at_best = False


cdef inline double change(double old, double new) noexcept nogil:
    """Returns new - old, or 0 where they differ only by rounding or are both infinite."""
    return 0 if old == new or fabs(new - old) < ROUNDING * min(fabs(old), fabs(new)) else new - old


cdef bint differ(double summed, double full, double earlier) noexcept:
    """Returns whether a sum of deltas is too far from the full value for rounding to explain."""
    cdef double tolerance = DELTA_TOLERANCE * (fabs(summed) + fabs(earlier)) + 1e-9
    return summed != full and not fabs(summed - full) <= tolerance
