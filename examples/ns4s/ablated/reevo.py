# The winner of ../evolve.toml by the method `reevo`, from model-written replies (Claude).
from math import exp, tanh


def weight_update(weight, t, progress, mean_duration, random, johnson):
    """Steep, nearly sign-like Johnson ratchet with a long annealed span."""
    return (
        weight * exp(-t / 40) * 0.9 + mean_duration * (0.12 * random + 1.1 * tanh(4.5 * johnson)),
        0,
        180 - 168 * progress,
    )
