# The winner of ../evolve.toml by the method `veevo`, from model-written replies (Claude).
def weight_update(weight, johnson, mean_duration, progress, makespan, best_makespan):
    """Strong fading holds, all released at a new best."""
    a = 1 - progress
    return (
        a * (0.5 * weight + 6 * johnson * mean_duration) * (makespan >= best_makespan),
        0,
        600 * a,
    )
