def dispatch(duration, now, weight, latest_start, mean_duration):
    """Apparent tardiness cost."""
    return log(duration / weight) + max(latest_start - now, 0) / (8 * mean_duration)
