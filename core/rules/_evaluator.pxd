# Runs a rule's program without the GIL. Each candidate has a lane, which is a column of registers.
#
# A kernel writes `registers[input, lane]`, with inputs numbered as the slot lists them, calls
# `run(lanes)` and reads `output(index, lane)`. An input keeps its value between runs, and one for
# which `reads[input]` is false need not be written.
#
# There are LANES lanes at first, and a kernel may work through its candidates in runs of that
# size. But if the rule `compares` candidates, which only a slot with `candidates` allows, the lanes
# of one run must be all of them: call `reserve` beforehand to make room.

cimport cython
from libc.stdint cimport int32_t, uint8_t

cdef enum:
    LANES = 64

# Stored fingerprints of rules depend on these numbers, so new opcodes go at the end.
cpdef enum Opcode:
    ADD, SUB, MUL, DIV, MOD, POW, MIN, MAX
    LT, LE, EQ, NE, SELECT
    ABS, SQRT, EXP, LOG, SIN, COS, TANH, FLOOR, CEIL, TRUNC, ROUND, ATAN2
    TOTAL, LOWEST, HIGHEST, CUMSUM, SORT, SEARCH, GATHER  # these read other lanes
    OTHER, PAIR_TOTAL, PAIR_LOWEST, PAIR_HIGHEST  # these go through all pairs of lanes


@cython.final
cdef class Evaluator:
    cdef double[:, ::1] registers  # by register and lane; the inputs come first
    cdef const uint8_t[::1] reads  # by input: whether it can affect an output
    cdef readonly bint compares  # whether a lane's outputs depend on the other lanes
    cdef const int32_t[:, ::1] instructions  # an opcode, three operands and the result's register
    cdef const int32_t[::1] outputs  # by output: its register
    cdef const double[:, ::1] ranges  # by output: its lowest and highest value

    # Makes room for so many lanes. It needs the GIL, and inputs must then be written again.
    cpdef reserve(self, Py_ssize_t lanes)

    # Computes the outputs of the first `lanes` lanes.
    cdef void run(self, int lanes) noexcept nogil

    cdef inline void fill(self, int input, int lanes, double value) noexcept nogil:
        """Gives an input the same value in the first `lanes` lanes."""
        cdef int lane
        for lane in range(lanes):
            self.registers[input, lane] = value

    cdef inline double output(self, int index, int lane) noexcept nogil:
        """Returns an output of the last run."""
        cdef double value = self.registers[self.outputs[index], lane]
        return clip_output(value, self.ranges[index, 0], self.ranges[index, 1])


cdef inline double clip_output(double value, double low, double high) noexcept nogil:
    """Brings a value into an output's range, with 0 in place of NaN."""
    value = value if value == value else 0.0
    return min(max(value, low), high)


# Runs instructions on the first `lanes` columns of a table whose rows are `stride` apart.
cdef void interpret(
    const int32_t* step, Py_ssize_t steps, double* registers, Py_ssize_t stride, Py_ssize_t lanes
) noexcept nogil
