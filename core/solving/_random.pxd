# SplitMix64 (Steele, Lea and Flood 2014), for kernels. Any 64-bit value is a valid state.

from libc.stdint cimport int32_t, uint64_t


cdef inline uint64_t random_bits(uint64_t* state) noexcept nogil:
    """Advances the state, and returns 64 random bits."""
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t bits = state[0]
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL
    return bits ^ (bits >> 31)


cdef inline int32_t random_below(uint64_t* state, int32_t limit) noexcept nogil:
    """Returns a whole number from 0 up to, but not with, the limit."""
    return <int32_t>(((random_bits(state) >> 32) * <uint64_t>limit) >> 32)


cdef inline double random_unit(uint64_t* state) noexcept nogil:
    """Returns a number that is uniform in [0, 1)."""
    return (random_bits(state) >> 11) * (1.0 / 9007199254740992.0)
