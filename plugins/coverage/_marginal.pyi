from heurion.plugins.coverage.cover import Cover, Duals
from heurion.problems.kddsp.graph import Nodes
from heurion.problems.kddsp.network import Network

UNPICKED_KEY: float

class Marginal:
    effort: int
    overrated_value: int
    def __init__(
        self, network: Network, cover: Cover, duals: Duals, effort: int, seed: int
    ) -> None: ...
    def capsule(self) -> object: ...
    def solution(self) -> Nodes: ...
    def overrated(self) -> Nodes: ...
