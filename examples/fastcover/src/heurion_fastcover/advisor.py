"""The advisor `fastcover`."""

import json
from pathlib import Path

import attrs
import numpy as np

import heurion


@attrs.frozen
class FastCover(heurion.LLMAdvisor):
    """Takes a kddsp node's prior from a small graph network, trained on generated graphs."""

    name = "fastcover"

    weights: Path | None = heurion.option(None, "What the training wrote, if not the shipped file.")

    def advise(self, consultation: heurion.Consultation) -> heurion.Advice:
        """Applies the network for the instance's d, or else that for the largest d."""
        from heurion_fastcover.model import arcs_of, predict  # SciPy is slow to import

        if consultation.problem.name != "kddsp":
            raise heurion.InputError("the advisor 'fastcover' is for kddsp")
        network = consultation.instance
        source = heurion.Source.open(self.weights or Path(__file__).with_name("weights.json"))
        try:
            stored = json.loads(source.data)
            if stored["format"] != 1:
                raise ValueError
            d = min(network.d, len(stored["networks"]))
            weights = {name: np.array(w, float) for name, w in stored["networks"][d - 1].items()}
            prior, _ = predict(weights, arcs_of(network.graph))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise source.error("these are not weights that this version's training wrote") from None
        return heurion.Advice(prior, {"trained_for_d": d})


@heurion.hookimpl
def register_advisors() -> list[type[FastCover]]:
    """Offers the advisor."""
    return [FastCover]
