"""Who reaches whom within d arcs."""

cimport cython
from libc.string cimport memset

import numpy as np

LANES = WORD

cdef extern from *:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    static int lowest_bit(unsigned __int64 w) {
        unsigned long i; _BitScanForward64(&i, w); return i;
    }
    #else
    #define lowest_bit __builtin_ctzll
    #endif
    """
    int lowest_bit(uint64_t word) noexcept nogil


@cython.final
cdef class Reach:
    def __init__(self, arcs, back, depth, weights):
        self.offsets, self.targets, self.depth = arcs.offsets, arcs.targets, depth
        self.back_offsets, self.back_targets = back.offsets, back.targets
        self.weights, nodes = weights, len(arcs)
        self.seen, self.arriving, self.leaving = np.zeros((3, nodes), np.uint64)
        # One to spare: `push` writes a node before it knows whether to keep it.
        self.touched, self.frontier, self.following = np.zeros((3, nodes + 1), np.int32)

    cdef void search(self, const int32_t* sources, int32_t count, bint apart) noexcept nogil:
        cdef int32_t i
        for i in range(self.count):
            self.seen[self.touched[i]] = 0
        self.count, self.every_lane, self.lanes = 0, 0, count if apart else 1
        for i in range(count):
            self.touched[self.count] = sources[i]
            self.count += self.seen[sources[i]] == 0
            self.seen[sources[i]] |= 1ULL << (i * apart)
            self.every_lane |= 1ULL << (i * apart)
        self.run()

    cdef void run(self) noexcept nogil:
        cdef int32_t i, node, level, arrivals, size = self.count
        cdef uint64_t new
        for i in range(size):
            self.frontier[i] = self.touched[i]
            self.leaving[i] = self.seen[self.touched[i]]
        for level in range(self.depth):
            if self.is_wide(size):
                arrivals = self.pull()
            elif level + 1 < self.depth:
                arrivals = self.push(size, self.arriving, self.following, 0)
            else:
                self.count = self.push(size, self.seen, self.touched, self.count)
                return
            size = 0
            for i in range(arrivals):
                node = self.following[i]
                new = self.arriving[node] & ~self.seen[node]
                self.arriving[node] = 0
                self.touched[self.count] = node
                self.count += self.seen[node] == 0
                self.seen[node] |= new
                self.frontier[size], self.leaving[size] = node, new
                size += new != 0
            if size == 0:
                return

    cdef bint is_wide(self, int32_t size) noexcept nogil:
        """Whether the frontier has so many arcs that to pull is cheaper (Beamer et al. 2012)."""
        cdef int32_t i
        cdef int64_t arcs = 0
        for i in range(size):
            arcs += self.offsets[self.frontier[i] + 1] - self.offsets[self.frontier[i]] + 4
        return 4 * arcs > self.targets.shape[0] + 12 * self.seen.shape[0]

    cdef int32_t pull(self) noexcept nogil:
        """Lets each node fetch the lanes of its predecessors, until it has them all."""
        cdef int32_t node, arc, first, last, count = 0
        cdef uint64_t lanes, every_lane = self.every_lane
        cdef int64_t work = 0
        for node in range(self.seen.shape[0]):
            lanes = self.seen[node]
            arc = first = self.back_offsets[node]
            last = self.back_offsets[node + 1]
            while arc < last and lanes != every_lane:
                lanes |= self.seen[self.back_targets[arc]]
                arc += 1
            work += arc - first + 1
            self.arriving[node] = lanes if lanes != self.seen[node] else 0
            self.following[count] = node
            count += lanes != self.seen[node]
        self.work += work
        return count

    cdef int32_t push(
        self, int32_t size, uint64_t[::1] marks, int32_t[::1] marked, int32_t count
    ) noexcept nogil:
        """Sends the frontier's lanes along its arcs, with no branch to mispredict."""
        cdef int32_t i, arc, first, last, head
        cdef uint64_t lanes, before
        for i in range(size):
            lanes = self.leaving[i]
            first, last = self.offsets[self.frontier[i]], self.offsets[self.frontier[i] + 1]
            self.work += last - first + 1
            for arc in range(first, last):
                head = self.targets[arc]
                before = marks[head]
                marks[head] = before | lanes
                marked[count] = head
                count += before == 0
        return count

    cdef double weigh(self, const int32_t* sources, int32_t count) noexcept nogil:
        cdef int32_t i
        cdef double total = 0
        self.search(sources, count, False)
        if self.weights is None:
            return self.count
        for i in range(self.count):
            total += self.weights[self.touched[i]]
        return total

    def union(self, const int32_t[::1] sources):
        """Returns the nodes that any of these sources reaches."""
        cdef const int32_t* first = &sources[0] if sources.shape[0] else NULL
        with nogil:
            self.search(first, sources.shape[0], False)
        return np.array(self.touched[: self.count])

    def sweep(self, const int32_t[::1] sources):
        """Searches from each source apart. The methods below read the outcome."""
        if sources.shape[0] > WORD:
            raise ValueError(f"a sweep takes at most {WORD} sources")
        cdef const int32_t* first = &sources[0] if sources.shape[0] else NULL
        with nogil:
            self.search(first, sources.shape[0], True)
        return self

    def gather(self, const double[::1] weights):
        """Returns, for each source, the weight of the nodes that it reaches."""
        cdef double[8][256] table  # by byte of a node's lanes, so 8 additions stand for 64
        cdef double[::1] totals = np.zeros(WORD)
        cdef int32_t i, byte, bit, pattern, width = (self.lanes + 7) // 8
        cdef uint64_t lanes
        cdef double weight
        with nogil:
            memset(table, 0, width * sizeof(table[0]))
            for i in range(self.count):
                weight, lanes = weights[self.touched[i]], self.seen[self.touched[i]]
                if weight != 0:
                    for byte in range(width):
                        table[byte][(lanes >> 8 * byte) & 255] += weight
            for byte in range(width):
                for bit in range(7, -1, -1):
                    for pattern in range(1 << bit):
                        weight = table[byte][pattern + (1 << bit)]
                        totals[8 * byte + bit] += weight
                        table[byte][pattern] += weight
        return np.asarray(totals)[: self.lanes]

    def scatter(self, const double[::1] values, double[::1] totals):
        """Adds each source's value to the total of every node that it reaches."""
        cdef double[8][256] table
        cdef int32_t i, byte, lane, pattern, width = (self.lanes + 7) // 8
        cdef uint64_t lanes
        cdef double total
        with nogil:
            for byte in range(width):
                table[byte][0] = 0
            for lane in range(self.lanes):
                byte = lane // 8
                for pattern in range(1 << lane % 8):
                    table[byte][pattern + (1 << lane % 8)] = table[byte][pattern] + values[lane]
            for i in range(self.count):
                total, lanes = 0, self.seen[self.touched[i]]
                for byte in range(width):
                    total += table[byte][(lanes >> 8 * byte) & 255]
                totals[self.touched[i]] += total

    def members(self, const int32_t[::1] names):
        """Returns how many nodes each source reaches, and their names, source by source.

        Nodes with a negative name are left out.
        """
        cdef int32_t[::1] sizes = np.zeros(self.lanes, np.int32), ends, found
        cdef int32_t i, lane, name
        cdef uint64_t lanes
        with nogil:
            for i in range(self.count):
                lanes = self.seen[self.touched[i]] if names[self.touched[i]] >= 0 else 0
                while lanes:
                    sizes[lowest_bit(lanes)] += 1
                    lanes &= lanes - 1
        ends = np.cumsum(sizes, dtype=np.int32) - sizes
        found = np.empty(np.sum(sizes), np.int32)
        with nogil:
            for i in range(self.count):
                name = names[self.touched[i]]
                lanes = self.seen[self.touched[i]] if name >= 0 else 0
                while lanes:
                    lane = lowest_bit(lanes)
                    found[ends[lane]] = name
                    ends[lane] += 1
                    lanes &= lanes - 1
        return np.asarray(sizes), np.asarray(found)
