# The move just made, as rules see it: the inputs that both slots begin with, in their order.

from heurion.rules._evaluator cimport Evaluator

cdef enum:
    MAKESPAN, PREVIOUS_MAKESPAN, BEST_MAKESPAN, STAGNATION, PROGRESS
    PASSED, JOHNSON, RANDOM, OUTCOME_INPUTS


cdef inline void describe(Evaluator rule, int lanes, const double* outcome) noexcept nogil:
    """Writes the inputs that the rule reads into its first lanes."""
    cdef int input
    for input in range(OUTCOME_INPUTS):
        if rule.reads[input]:
            rule.fill(input, lanes, outcome[input])
