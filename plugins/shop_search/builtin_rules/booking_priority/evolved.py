from numpy import mean, square


def booking_priority(
    latest_start,
    deadline,
    dispatched_lateness,
    congested_work,
    weight,
    usual_wait,
    machine_time_remaining,
    room,
):
    """Least slack, sooner at busy machines and for tight orders; bulky cheap orders go back."""
    pressure = mean(max(dispatched_lateness, 0))
    bulk = congested_work / weight
    waiting = machine_time_remaining + 0.3 * usual_wait
    return (
        0.6 * latest_start
        + 0.4 * deadline
        + 0.1 * room
        - waiting
        + pressure * min(square(bulk / mean(bulk)), 6)
    )
