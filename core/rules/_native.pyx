"""The C function through which code compiled by Numba applies a rule. See native.py."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uintptr_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy

from heurion.rules._evaluator cimport LANES, clip_output, interpret

cdef enum:
    STACK = 4096  # the most values that a table may have to be kept on the stack

cdef struct Sizes:  # followed by `reads`, the outputs' registers and the instructions
    int32_t inputs, constants, registers, outputs, steps, compares

cdef struct Column:  # one input; a number that the candidates share has a stride of 0
    const char* data
    Py_ssize_t stride
    Py_ssize_t kind  # an index into KINDS

KINDS = ("float64", "int64", "float32", "int32", "bool")


def address():
    """Returns the address of `apply_rule`."""
    return <uintptr_t>&apply_rule


cdef int apply_rule(
    const Sizes* sizes, const double* constants, const double* ranges, const Column* columns,
    Py_ssize_t count, double* out,
) noexcept nogil:
    """Writes a row of `count` values per output, and returns 0 unless memory runs out."""
    cdef const int32_t* reads = <const int32_t*>(sizes + 1)
    cdef const int32_t* outputs = reads + sizes.inputs
    cdef Py_ssize_t width = count if sizes.compares else min(count, <Py_ssize_t>LANES)
    cdef Py_ssize_t row, lane, lanes, first = 0
    cdef double value, low, high
    cdef double stack[STACK]
    cdef double* table = stack
    if sizes.registers * width > STACK:
        table = <double*>malloc(sizes.registers * width * sizeof(double))
        if not table:
            return 1
    for row in range(sizes.constants):
        value = constants[row]
        for lane in range(width):
            table[(sizes.inputs + row) * width + lane] = value
    while first < count:
        lanes = min(width, count - first)
        for row in range(sizes.inputs):
            if reads[row]:
                load(table + row * width, columns[row], first, lanes)
        interpret(outputs + sizes.outputs, sizes.steps, table, width, lanes)
        for row in range(sizes.outputs):
            low, high = ranges[2 * row], ranges[2 * row + 1]
            for lane in range(lanes):
                value = table[outputs[row] * width + lane]
                out[row * count + first + lane] = clip_output(value, low, high)
        first += lanes
    if table != stack:
        free(table)
    return 0


cdef inline void load(
    double* row, Column column, Py_ssize_t first, Py_ssize_t lanes
) noexcept nogil:
    """Copies an input's values from the candidate `first` on into a register."""
    cdef Py_ssize_t i, stride = column.stride
    cdef const char* data = column.data + first * stride
    cdef const double* shared = <const double*>data
    if column.kind == 0 and stride == 0:
        for i in range(lanes if first == 0 else 0): row[i] = shared[0]  # it stays for later runs
    elif column.kind == 0 and stride == sizeof(double):
        memcpy(row, data, lanes * sizeof(double))
    elif column.kind == 0:
        for i in range(lanes): row[i] = (<const double*>(data + i * stride))[0]
    elif column.kind == 1:
        for i in range(lanes): row[i] = (<const int64_t*>(data + i * stride))[0]
    elif column.kind == 2:
        for i in range(lanes): row[i] = (<const float*>(data + i * stride))[0]
    elif column.kind == 3:
        for i in range(lanes): row[i] = (<const int32_t*>(data + i * stride))[0]
    else:
        for i in range(lanes): row[i] = (<const uint8_t*>(data + i * stride))[0]
