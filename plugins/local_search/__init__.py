"""A general local search, for problems that are given by a cost function or have a decoder."""

from heurion.contracts import Decoder, Metaheuristic
from heurion.pipeline.hooks import hookimpl
from heurion.plugins.local_search.decoder import PlainDecoder
from heurion.plugins.local_search.solver import LocalSearch


@hookimpl
def register_metaheuristics() -> list[type[Metaheuristic]]:
    """Registers the local search."""
    return [LocalSearch]


@hookimpl
def register_decoders() -> list[type[Decoder]]:
    """Registers the decoder that every permutation, subset and assignment problem has."""
    return [PlainDecoder]
