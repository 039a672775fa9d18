from collections.abc import Mapping

from heurion.problems.shop.model import Shop

class Costs:
    penalty: float
    def __init__(self, shop: Shop, weights: Mapping[str, float]) -> None: ...
