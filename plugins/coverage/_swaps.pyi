from heurion.problems.kddsp.graph import Nodes

class Swaps:
    work: int
    def result(self) -> tuple[int, Nodes]: ...
