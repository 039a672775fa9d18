"""The solvers that work through a decoder."""

from typing import Any

import attrs
import numpy as np

from heurion import Metaheuristic, Search
from heurion.contracts.advisor import checked_prior
from heurion.contracts.decoder import decode_and_offer
from heurion.plugins.brkga.generations import Generations
from heurion.plugins.brkga.parameters import Parameters


@attrs.frozen
class Brkga(Parameters, Metaheuristic):
    """A biased random-key genetic algorithm, for any problem that has a decoder.

    With its defaults it is Algorithm 1 of the BRKGA+LLM paper. An iteration is a generation.
    """

    name = "brkga"
    uses_decoder = True

    def solve(self, search: Search) -> None:
        """Breeds generations until the search is done."""
        decoder = search.decoder
        assert decoder is not None
        start = None if search.start is None else decoder.encode(search, search.start)
        starts = [] if start is None else [start]
        with Generations(self, search, decoder, search.advice, starts) as generations:
            try:
                generations.step()
                while not search.done:
                    generations.step()
                    search.spend()
            finally:
                search.notes |= {"decodes": generations.decodes, "restarts": generations.restarts}


def _with_default(name: str, default: object) -> Any:
    """Returns an option of `Parameters` with another default."""
    field = attrs.fields_dict(Parameters)[name]
    return attrs.field(
        default=default, kw_only=True, validator=field.validator, metadata=field.metadata
    )


@attrs.frozen
class DiverseBrkga(Brkga):
    """BRKGA with defaults that keep its population diverse, which suits most new problems."""

    name = "brkga-diverse"

    population: int = _with_default("population", 200)
    inheritance: float = _with_default("inheritance", 0.6)
    distinct: bool = _with_default("distinct", True)
    restart: int = _with_default("restart", 300)


@attrs.frozen
class Direct(Metaheuristic):
    """Decodes once, with equal keys: what the decoder and the prior give without any search.

    These are the solutions of Table 3 of the BRKGA+LLM paper.
    """

    name = "direct"
    uses_decoder = True

    def solve(self, search: Search) -> None:
        """Offers the solution for keys that are all 0.5."""
        decoder = search.decoder
        assert decoder is not None
        advice, labels = search.advice, search.problem.labels
        prior = checked_prior(advice.prior, len(labels(search.instance))) if advice else None
        search.spend()
        decode_and_offer(search, decoder, np.full(decoder.size(search), 0.5), prior)
