from math import log, sqrt


def dispatch(
    duration,
    now,
    setup,
    idle,
    queue,
    weight,
    latest_start,
    mean_duration,
    next_backlog,
    machine_work,
    next_machine_work,
    machine_time_remaining,
    operations_remaining,
    bottleneck_work,
    flexibility,
):
    """Tardiness cost on the slack left after expected waits at bottlenecks, avoiding congestion."""
    slack = max(latest_start - now - bottleneck_work, 0) / sqrt(operations_remaining)
    effort = duration + 0.1 * machine_time_remaining
    blocked = next_backlog / (next_backlog + 3 * mean_duration)
    busier = next_machine_work / (machine_work + next_machine_work)
    idle_price = 2 + 0.5 * queue if flexibility == 1 else 5 + queue
    lost_time = 3.5 * setup + idle_price * idle
    look_ahead = 1.7 if flexibility == 1 else 3.2
    return (
        log(effort / weight)
        + (slack / look_ahead + lost_time) / mean_duration
        + 2 * blocked * busier
    )
