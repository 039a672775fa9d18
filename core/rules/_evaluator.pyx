"""The interpreter of rule programs. Each instruction runs across all lanes, to spread its cost."""

cimport cython
from libc cimport math
from libc.stdlib cimport qsort

import numpy as np

cdef enum:
    WIDTH = 5  # of an instruction


@cython.final
cdef class Evaluator:
    def __init__(self, program, ranges):
        layout = program.layout
        registers = np.zeros((layout.registers, LANES))
        registers[program.inputs :][: len(layout.constants)] = layout.constants[:, None]
        self.registers = registers
        self.reads, self.compares = layout.reads, program.compares
        self.instructions, self.outputs = layout.instructions, layout.outputs
        self.ranges = np.array(ranges, np.float64)

    cpdef reserve(self, Py_ssize_t lanes):
        if lanes > self.registers.shape[1]:
            first = np.asarray(self.registers[:, 0])
            registers = np.zeros((len(first), lanes))  # unused rows take no memory
            registers[first != 0] = first[first != 0, None]
            self.registers = registers

    def apply(self, const double[:, ::1] inputs, Py_ssize_t candidates):
        """Maps a row per input to a row per output. Each decision has `candidates` columns."""
        result = np.empty((self.outputs.shape[0], inputs.shape[1]))
        cdef double[:, ::1] outputs = result
        cdef Py_ssize_t row, first = 0, width = candidates if self.compares else <Py_ssize_t>LANES
        cdef int lane, lanes
        self.reserve(width)
        with nogil:
            while first < inputs.shape[1]:
                lanes = <int>min(width, inputs.shape[1] - first)
                for row in range(self.reads.shape[0]):
                    for lane in range(lanes if self.reads[row] else 0):
                        self.registers[row, lane] = inputs[row, first + lane]
                self.run(lanes)
                for row in range(outputs.shape[0]):
                    for lane in range(lanes):
                        outputs[row, first + lane] = self.output(<int>row, lane)
                first += lanes
        return result

    cdef void run(self, int lanes) noexcept nogil:
        cdef Py_ssize_t steps = self.instructions.shape[0], stride = self.registers.shape[1]
        if steps:
            interpret(&self.instructions[0, 0], steps, &self.registers[0, 0], stride, lanes)


cdef void interpret(
    const int32_t* step, Py_ssize_t steps, double* registers, Py_ssize_t stride, Py_ssize_t lanes
) noexcept nogil:
    cdef const int32_t* end = step + steps * WIDTH
    while step < end:
        if step[0] < PAIR_TOTAL:
            execute(
                <Opcode>step[0],
                registers + step[4] * stride,
                registers + step[1] * stride,
                registers + step[2] * stride,
                registers + step[3] * stride,
                <int>lanes,
            )
        else:
            summarize_pairs(step, registers, stride, lanes)
            step += step[2] * WIDTH
        step += WIDTH


cdef void summarize_pairs(
    const int32_t* head, double* registers, Py_ssize_t stride, Py_ssize_t lanes
) noexcept nogil:
    """Runs the `head[2]` instructions after `head` once for each lane as the other of the pair,
    and sums up, in every lane, the values that they leave in the register `head[1]`."""
    cdef double* out = registers + head[4] * stride
    cdef const double* term = registers + head[1] * stride
    cdef const int32_t* step
    cdef Py_ssize_t i, other, index
    cdef double value
    for other in range(lanes):
        for index in range(1, head[2] + 1):
            step = head + index * WIDTH
            if step[0] == OTHER:
                value = registers[step[1] * stride + other]
                for i in range(lanes): registers[step[4] * stride + i] = value
            else:
                interpret(step, 1, registers, stride, lanes)
        if other == 0:
            for i in range(lanes): out[i] = term[i]
        elif head[0] == PAIR_TOTAL:
            for i in range(lanes): out[i] += term[i]
        elif head[0] == PAIR_LOWEST:
            for i in range(lanes): out[i] = min(out[i], term[i])
        else:
            for i in range(lanes): out[i] = max(out[i], term[i])


cdef inline void execute(
    Opcode code, double* out, const double* a, const double* b, const double* c, int lanes
) noexcept nogil:
    """Runs one instruction. A result that is undefined, as for x / 0 or log(0), is 0."""
    cdef int i
    cdef double yes, no
    if code == ADD:
        for i in range(lanes): out[i] = a[i] + b[i]
    elif code == SUB:
        for i in range(lanes): out[i] = a[i] - b[i]
    elif code == MUL:
        for i in range(lanes): out[i] = a[i] * b[i]
    elif code == DIV:
        for i in range(lanes):
            out[i] = yes = a[i] / b[i]  # dividing in any case lets the loop be vectorized
            no = b[i]
            out[i] = yes if no != 0 else 0
    elif code == MIN:
        for i in range(lanes): out[i] = min(a[i], b[i])
    elif code == MAX:
        for i in range(lanes): out[i] = max(a[i], b[i])
    elif code == LT:
        for i in range(lanes): out[i] = 1.0 if a[i] < b[i] else 0.0
    elif code == LE:
        for i in range(lanes): out[i] = 1.0 if a[i] <= b[i] else 0.0
    elif code == EQ:
        for i in range(lanes): out[i] = 1.0 if a[i] == b[i] else 0.0
    elif code == NE:
        for i in range(lanes): out[i] = 1.0 if a[i] != b[i] else 0.0
    elif code == SELECT:
        for i in range(lanes):
            yes, no = b[i], c[i]  # loading both spares a branch
            out[i] = yes if a[i] != 0 else no
    elif code == ABS:
        for i in range(lanes): out[i] = math.fabs(a[i]) if a[i] == a[i] else 0
    elif code == SQRT:
        for i in range(lanes): out[i] = a[i] if a[i] > 0 else 0
        for i in range(lanes): out[i] = math.sqrt(out[i])  # apart, the two loops are vectorized
    elif code >= TOTAL:
        compare(code, out, a, b, c, lanes)
    else:
        for i in range(lanes):
            if i and a[i] == a[i - 1] and b[i] == b[i - 1]:  # as for an input that all lanes share
                out[i] = out[i - 1]
            else:
                out[i] = function(code, a[i], b[i])


cdef void compare(
    Opcode code, double* out, const double* a, const double* b, const double* c, int lanes
) noexcept nogil:
    """Runs an instruction that reads across the lanes."""
    cdef int i
    cdef double value = 0
    if code == CUMSUM:
        for i in range(lanes):
            value += a[i]
            out[i] = value
    elif code == SORT:
        for i in range(lanes): out[i] = a[i] if a[i] == a[i] else 0
        qsort(out, lanes, sizeof(double), ascending)
    elif code == SEARCH:
        for i in range(lanes): out[i] = count_below(a, lanes, b[i] if b[i] == b[i] else 0)
    elif code == GATHER:  # the value in lane b, or c if there is no such lane
        for i in range(lanes): out[i] = a[<int>b[i]] if 0 <= b[i] < lanes else c[i]
    else:
        if code == TOTAL:
            for i in range(lanes): value += a[i]
        elif code == LOWEST:
            value = math.INFINITY
            for i in range(lanes): value = a[i] if a[i] < value else value
        else:
            value = -math.INFINITY
            for i in range(lanes): value = a[i] if a[i] > value else value
        for i in range(lanes): out[i] = value


cdef int ascending(const void* first, const void* second) noexcept nogil:
    cdef double x = (<const double*>first)[0], y = (<const double*>second)[0]
    return (x > y) - (x < y)


cdef inline int count_below(const double* ordered, int count, double value) noexcept nogil:
    """Finds by bisection how many of the sorted numbers are less than the value."""
    cdef int half, low = 0
    while count > 1:
        half = count // 2
        low += half if ordered[low + half - 1] < value else 0
        count -= half
    return low + (ordered[low] < value)


cdef double function(Opcode code, double x, double y) noexcept nogil:
    """Calls the maths library for one lane."""
    cdef double value
    if code == MOD:  # takes the divisor's sign, as in Python
        value = math.fmod(x, y)
        if value != 0 and (value < 0) != (y < 0):
            value += y
    elif code == POW:
        value = 0 if x == 0 and y < 0 else math.pow(x, y)
    elif code == ATAN2:
        value = math.atan2(x + 0.0, y + 0.0)  # adding 0 drops the sign of a zero
    elif code == EXP:
        value = math.exp(x)
    elif code == LOG:
        value = math.log(x) if x > 0 else 0
    elif code == SIN:
        value = math.sin(x)
    elif code == COS:
        value = math.cos(x)
    elif code == TANH:
        value = math.tanh(x)
    elif code == FLOOR:
        value = math.floor(x)
    elif code == CEIL:
        value = math.ceil(x)
    elif code == TRUNC:
        value = math.trunc(x)
    else:
        value = math.rint(x)
    return value if value == value else 0
