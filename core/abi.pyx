"""The one function of Heurion's that a compiled decoder links to."""

from cpython.pycapsule cimport PyCapsule_New, PyCapsule_SetContext


cdef object decoder_v1(Decode decode, void* state):
    capsule = PyCapsule_New(<void*>decode, capsule_name(), NULL)
    PyCapsule_SetContext(capsule, state)
    return capsule
