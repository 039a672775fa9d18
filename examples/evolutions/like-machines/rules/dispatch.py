from math import log, sqrt


def dispatch(
    duration,
    now,
    idle,
    setup,
    queue,
    machine_work,
    next_backlog,
    next_machine_work,
    second_backlog,
    open_slack,
    operations_remaining,
    bottleneck_work,
    weight,
    latest_start,
    mean_duration,
    machine_time_remaining,
):
    """Concave urgency on slack net of the waits ahead; urgent work goes by weight per effort."""
    slack = max(
        0.7 * open_slack
        + 0.15 * (latest_start - now)
        - 0.8 * bottleneck_work
        - 0.1 * (next_backlog + second_backlog),
        0,
    ) / sqrt(operations_remaining)
    safety = 4 * log(1 + slack / (4 * mean_duration))
    blocked = next_backlog / (next_backlog + 1.5 * mean_duration)
    busier = next_machine_work / (machine_work + next_machine_work)
    congestion = (1.2 + 0.4 * safety) * blocked * busier
    lost_time = (2.5 + 0.5 * safety) * setup + (5 + queue) * idle
    effort = duration + 0.1 * machine_time_remaining
    cost = log(effort / (weight * mean_duration)) * 1.3 / (1 + 0.3 * safety)
    return cost + safety + lost_time / mean_duration + congestion
