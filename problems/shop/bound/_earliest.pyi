from heurion.problems.shop.arrays import Indices, Times
from heurion.problems.shop.model import Shop

def earliest_spans(shop: Shop, first_worker: Indices, workers: Indices) -> tuple[Times, Times]: ...
