from math import exp, log, sqrt, tanh

from numpy import clip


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
    second_machine_work,
    mean_machine_work,
    horizon,
    work_remaining,
    operations_remaining,
    operations_done,
    next_duration,
    skew,
    jobs,
    machines,
    flexibility,
    mean_duration,
):
    """Weighs waiting and length against urgency, hungry machines onward, and Johnson's order.

    It is candidate 169 in examples/evolutions/dispatch, from model-written replies.
    """
    left = max(horizon - now, mean_duration)
    load = min(machine_work / left, 1)
    early = left / horizon
    slack = early * clip(1.1 - machine_work / max(mean_machine_work, mean_duration), 0, 1)
    reach = 3 * mean_duration
    urgency = (
        max(work_remaining - duration - 1.5 * next_duration * tanh(next_backlog / reach), 0) / left
    )
    impatience = 1.55 - 0.8 * min(urgency, 1)
    wait = (
        max(idle, setup) / mean_duration * (3 + 6 * load**3 + 15 * slack) * flexibility * impatience
    )
    crowd = queue / (queue + 3)
    reference = max(machine_work, mean_machine_work, 0.8 * left)
    next_load = next_machine_work / reference
    hunger = next_load**2 * exp(-max(next_backlog - idle, 0) / reach)
    short = sqrt(duration / mean_duration) * (1.8 + 3 * crowd * (1 - load**3) + hunger)
    critical = 7 * urgency + 1.3 * log(work_remaining / mean_duration)
    second_load = second_machine_work / reference
    feed = hunger * (3.5 + next_duration / mean_duration) + 2 * second_load**2 * exp(
        -second_backlog / reach
    )
    surplus = clip(jobs / machines - 2, 0, 4) / 4
    filling = exp(-now / (1.2 * machines * mean_duration))
    share = operations_remaining / (operations_remaining + operations_done)
    advance = surplus * (70 * slack + 14 * filling) * max(share, 0.5)
    johnson = skew * share * (20 * share + 60 * slack)
    congestion = 0.3 * tanh(next_backlog / reach) * next_duration / mean_duration
    return wait + short - critical - feed + advance - johnson + congestion
