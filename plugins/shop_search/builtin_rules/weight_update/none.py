def weight_update(weight):
    """Weights stay at 0, which leaves plain tabu search."""
    return weight
