"""Passes over a sample of sets, which has too many rows for arrays of intermediate results."""

from libc.stdint cimport int32_t, uint8_t, uint64_t

from heurion.solving._random cimport random_bits

import numpy as np

cdef enum:
    NO_COLUMN = -1
    SECURED = -2


def gains(sample, const uint8_t[::1] picked):
    """Returns, for each node, the weight of its sets that no pick meets, and that just one does.

    `picked` is 1 for a picked node, and 2 for a forced one.
    """
    cdef const int32_t[::1] offsets = sample.sets.offsets, entries = sample.sets.targets
    cdef const int32_t[::1] weights = sample.weights
    cdef double[:, ::1] totals = np.zeros((2, picked.shape[0]))
    cdef int32_t row, at, hits
    with nogil:
        for row in range(weights.shape[0]):
            hits = 0
            for at in range(offsets[row], offsets[row + 1]):
                hits += picked[entries[at]]
            if hits < 2:
                for at in range(offsets[row], offsets[row + 1]):
                    totals[hits, entries[at]] += weights[row]
    return np.asarray(totals)


def merge(sample, const int32_t[::1] names):
    """Groups the sets that hold the same columns, by a 64-bit hash of those.

    `names` has each node's column, or -1 for none, or -2 for a forced node. Returns each set's
    group, with -1 for no column and -2 for a forced node; the first set of each group; and the
    groups' weights, followed by those of -2 and -1.
    """
    cdef const int32_t[::1] offsets = sample.sets.offsets, entries = sample.sets.targets
    cdef const int32_t[::1] weights = sample.weights
    cdef int32_t row, at, group, count = 0, rows = weights.shape[0]
    cdef uint64_t[::1] keys = np.zeros(names.shape[0], np.uint64)
    cdef uint64_t[::1] hashes = np.empty(rows, np.uint64)
    cdef int32_t[::1] groups = np.empty(rows, np.int32), firsts = np.empty(rows, np.int32)
    cdef int32_t[::1] buckets = np.zeros(1024, np.int32)  # 1 more than a group, or 0
    cdef double[::1] totals = np.zeros(rows + 2)
    cdef uint64_t total, bucket, random = 0
    cdef bint has_forced = np.min(names) == SECURED
    with nogil:
        for at in range(names.shape[0]):
            keys[at] = random_bits(&random) if names[at] >= 0 else 0
        for row in range(rows):
            total = 0
            for at in range(offsets[row], offsets[row + 1]):
                total += keys[entries[at]]
            group = 0 if total else NO_COLUMN
            if has_forced:
                for at in range(offsets[row], offsets[row + 1]):
                    group = SECURED if names[entries[at]] == SECURED else group
            if group == 0:
                bucket = find(buckets, hashes, total)
                if buckets[bucket] == 0:
                    hashes[count], firsts[count], buckets[bucket] = total, row, count + 1
                    count += 1
                group = buckets[bucket] - 1
                if 3 * count > buckets.shape[0]:
                    with gil:
                        buckets = np.zeros(4 * buckets.shape[0], np.int32)
                    for at in range(count):
                        buckets[find(buckets, hashes, hashes[at])] = at + 1
            groups[row] = group
            totals[group + 2] += weights[row]
    return np.asarray(groups), np.array(firsts[:count]), np.roll(totals[: count + 2], -2)


cdef inline uint64_t find(int32_t[::1] buckets, uint64_t[::1] hashes, uint64_t key) noexcept nogil:
    cdef uint64_t mask = buckets.shape[0] - 1, bucket = key & mask
    while buckets[bucket] and hashes[buckets[bucket] - 1] != key:
        bucket = (bucket + 1) & mask
    return bucket
