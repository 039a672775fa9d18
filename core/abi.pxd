# The binary interface of compiled decoders: `from heurion.abi cimport export_decoder`.
#
# A plugin shares no type with Heurion. It hands over a capsule that holds a function, with that
# function's state as the context, as SciPy's LowLevelCallable does.
#
# The version stands in two names, which change together: that of `decoder_v1`, which Cython looks
# up when a plugin is imported, and that of the capsule, for plugins in other languages.


# Builds the solution that `keys` stand for inside `state`, and returns its objective, or NaN if
# there is none. It may rewrite the keys, to pass on what a local search has found. `prior` is NULL
# without an advisor, and otherwise has one entry for each item. One thread at a time uses a state.
ctypedef double (*Decode)(void* state, double* keys, const double* prior) noexcept nogil


# Makes the capsule. Plugins call `export_decoder` instead.
cdef object decoder_v1(Decode decode, void* state)


cdef inline const char* capsule_name() noexcept:
    """Returns the name that a decoder's capsule must have."""
    return "heurion.decoder.v1"


cdef inline object export_decoder(Decode decode, void* state):
    """Returns the capsule. It does not own `state`, which must live as long as the kernel."""
    return decoder_v1(decode, state)
