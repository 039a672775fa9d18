def city_score(distance, distance_home, x, y):
    """The constructive rule of Ye et al. (NeurIPS 2024), as in their tests on uniform cities."""
    onward = hypot(x - others(x), y - others(y))
    return 0.4 * distance - 0.25 * mean(onward) + 0.25 * std(onward) - 0.1 * distance_home
