def weight_update(weight, t, span, moved, mean_duration, johnson, progress):
    """Holds the moves that serve Johnson's order, ever less firmly, and counts the other moves.

    It is candidate 91 in examples/evolutions/weight_update, from model-written replies.
    """
    if johnson < -0.15:
        return 0, 1e9, 40
    if moved:
        if johnson > 0.15:
            left = 1 - progress
            q = left * left * left
            return (6 * q * johnson + 0.06) * mean_duration, 0, 130 + 5000 * q
        count = min(weight * 250 / (250 + t), 0.6 * mean_duration) + 0.02 * mean_duration
        return count, 0, 85 - 40 * progress
    return weight, t, span
