from heurion.problems.shop.arrays import Times
from heurion.problems.shop.model import Shop

def earliest_spans(shop: Shop) -> tuple[Times, Times]: ...
