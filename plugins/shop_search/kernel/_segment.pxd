# A run of consecutive operations on one machine, reduced to its four longest paths.
#
# Two segments join in constant time, so all N7 moves of a critical block are estimated in one pass
# over it. The estimate is Balas and Vazacopoulos's (1998): the longest path through the reordered
# operations, with every other head and tail taken as it was.

from libc.stdint cimport int64_t


cdef struct Segment:
    int64_t length   # from its start to its end
    int64_t end      # from a job predecessor to its end
    int64_t tail     # from its start through a job successor
    int64_t longest  # from a job predecessor through a job successor


cdef inline Segment single(int64_t head, int64_t duration, int64_t tail) noexcept nogil:
    """Returns the segment of one operation, given the head and tail that its job imposes."""
    cdef Segment one
    one.length, one.end, one.tail = duration, head + duration, duration + tail
    one.longest = head + duration + tail
    return one


cdef inline Segment join(Segment first, int64_t setup, Segment second) noexcept nogil:
    """Returns the segment in which `second` follows `first`, after a setup."""
    cdef Segment both
    both.length = first.length + setup + second.length
    both.end = max(first.end + setup + second.length, second.end)
    both.tail = max(first.tail, first.length + setup + second.tail)
    both.longest = max(first.longest, second.longest, first.end + setup + second.tail)
    return both


cdef inline int64_t longest_path(int64_t head, Segment segment, int64_t tail) noexcept nogil:
    """Returns the longest path through a segment, given its machine neighbours' head and tail."""
    return max(
        max(head + segment.length, segment.end) + tail, head + segment.tail, segment.longest
    )
