"""The loop behind `rows.scan`."""

from libc.stdint cimport int64_t

cdef enum:
    MAX_DIGITS = 18  # any more could overflow


cdef inline bint is_blank(unsigned char c) noexcept nogil:
    return c == c' ' or c == c'\t'


def fill(
    const unsigned char[::1] data,
    Py_ssize_t offset,
    int64_t line,
    Py_ssize_t limit,
    int64_t[::1] values,
    int64_t[::1] first,
    int64_t[::1] lines,
):
    """Returns the counts of numbers and rows, and the offset and line at which it stopped."""
    cdef Py_ssize_t size = data.shape[0], at = offset, count = 0, rows = 0, taken, digits
    cdef Py_ssize_t room = 0 if values is None else values.shape[0]
    cdef bint store = values is not None, negative, clean = True
    cdef int64_t value
    with nogil:
        while at < size and count <= limit:
            offset, taken = at, 0
            while clean:
                while at < size and is_blank(data[at]):
                    at += 1
                if at == size or data[at] == c'\n' or data[at] == c'#' or data[at] == c'%':
                    break
                negative = data[at] == c'-'
                at += negative
                value = digits = 0
                while at < size and digits < MAX_DIGITS and c'0' <= data[at] <= c'9':
                    value = 10 * value + (data[at] - c'0')
                    digits += 1
                    at += 1
                clean = digits > 0 and (at == size or data[at] == c'\n' or is_blank(data[at]))
                if count + taken < room:
                    values[count + taken] = -value if negative else value
                taken += 1
            if not clean:
                at = offset
                break
            if taken:
                if store:
                    first[rows], lines[rows] = count, line
                count += taken
                rows += 1
            while at < size and data[at] != c'\n':
                at += 1
            if at < size:
                at += 1
                line += 1
    return count, rows, at, line
