"""Passes over lists in compressed form: list `i` is `targets[offsets[i]:offsets[i + 1]]`."""

from libc.stdint cimport int32_t

import numpy as np


def sums(const int32_t[::1] offsets, const int32_t[::1] targets, const double[::1] values):
    """Returns the sum of the values of each list's targets."""
    cdef double[::1] totals = np.empty(offsets.shape[0] - 1)
    cdef int32_t row, at
    cdef double total
    with nogil:
        for row in range(totals.shape[0]):
            total = 0
            for at in range(offsets[row], offsets[row + 1]):
                total += values[targets[at]]
            totals[row] = total
    return np.asarray(totals)


def spread(const int32_t[::1] offsets, const int32_t[::1] targets, const double[::1] values, count):
    """Returns, for each of `count` targets, the sum of the values of the lists that have it."""
    cdef double[::1] totals = np.zeros(count)
    cdef int32_t row, at
    cdef double value
    with nogil:
        for row in range(offsets.shape[0] - 1):
            value = values[row]
            if value != 0:
                for at in range(offsets[row], offsets[row + 1]):
                    totals[targets[at]] += value
    return np.asarray(totals)


def select(lists, const int32_t[::1] rows, const int32_t[::1] names):
    """Returns the offsets and targets of these rows, with new names for the targets."""
    cdef const int32_t[::1] offsets = lists.offsets, targets = lists.targets
    cdef int32_t i, at, name, count = 0
    for i in range(rows.shape[0]):
        count += offsets[rows[i] + 1] - offsets[rows[i]]
    cdef int32_t[::1] ends = np.zeros(rows.shape[0] + 1, np.int32), kept = np.empty(count, np.int32)
    with nogil:
        count = 0
        for i in range(rows.shape[0]):
            for at in range(offsets[rows[i]], offsets[rows[i] + 1]):
                name = names[targets[at]]
                kept[count] = name
                count += name >= 0
            ends[i + 1] = count
    return np.asarray(ends), np.array(kept[:count])


def transpose(const int32_t[::1] offsets, const int32_t[::1] targets, int32_t rows):
    """Returns the offsets and targets of the reversed lists, by counting sort."""
    cdef int32_t[::1] ends = np.zeros(rows + 2, np.int32)
    cdef int32_t[::1] sources = np.empty(targets.shape[0], np.int32)
    cdef int32_t row, arc
    with nogil:
        for arc in range(targets.shape[0]):
            ends[targets[arc] + 2] += 1
        for row in range(rows):
            ends[row + 2] += ends[row + 1]
        for row in range(offsets.shape[0] - 1):
            for arc in range(offsets[row], offsets[row + 1]):
                sources[ends[targets[arc] + 1]] = row
                ends[targets[arc] + 1] += 1
    return np.asarray(ends)[: rows + 1], np.asarray(sources)
