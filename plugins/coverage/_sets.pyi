import numpy as np
from numpy.typing import NDArray

from heurion.plugins.coverage.cover import Indices
from heurion.plugins.coverage.samples import Sample
from heurion.problems.kddsp.graph import Weights

def gains(sample: Sample, picked: NDArray[np.uint8]) -> Weights: ...
def merge(sample: Sample, names: Indices) -> tuple[Indices, Indices, Weights]: ...
