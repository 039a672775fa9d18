from numpy import clip


def machine(backlog, setup, urgent_backlog, family_backlog, first_end, latest_start, mean_duration):
    """Earliest end after more urgent work; work with time to spare saves setups."""
    spare = clip((latest_start - first_end) / (30 * mean_duration), 0, 1)
    return (
        first_end
        + (1.5 + 3 * spare) * setup
        + 0.5 * backlog
        + 0.5 * urgent_backlog
        - (0.4 + 0.3 * spare) * family_backlog
    )
