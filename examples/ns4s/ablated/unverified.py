# The winner of ../evolve.toml by the method `unverified`, from model-written replies (Claude).
def weight_update(makespan, best_makespan, weight, t, span, mean_duration, random):
    """Frequency memory: repeated reordering accumulates a fading weight."""
    if makespan < best_makespan:
        return 0, 1e9, span
    kept = weight * max(1 - t / 60, 0)
    return 0.9 * kept + 0.22 * mean_duration * random, 0, 30
