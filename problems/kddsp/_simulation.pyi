from heurion.problems.kddsp.graph import Nodes, Weights
from heurion.problems.kddsp.network import Network

class Simulation:
    work: int
    def __init__(self, network: Network) -> None: ...
    def run(self, seeds: Nodes, first: int, runs: int) -> tuple[Weights, Weights]: ...
