from numpy import clip, mean, square


def order_shift(
    lateness, weight, congested_work, steps, random, random2, random3, shared_random, mean_duration
):
    """Opens with shop-wide moves; then rescues costly late orders or gives up bulky ones."""
    late = lateness > 0
    bulk = congested_work / weight
    bulk = bulk / mean(bulk[late])
    if steps < 4:
        # opening steps: the whole shop moves towards its deadlines
        if late:
            return -0.4 * (lateness + 4 * mean_duration) * clip(1 / bulk - 1, -0.5, 1.5)
        return -0.25 * lateness * random2
    share = 0.2 / (1 + steps / 150) + 2 / max(sum(late), 1)
    if not late:
        return -0.6 * lateness * random2 if random < 0.25 * share * bulk else 0
    urgency = max(lateness, 0) / (bulk + 0.3) + mean_duration
    if random < share * urgency / mean(urgency[late]):
        return (
            -random2
            * (0.3 + shared_random)
            * (1.5 * lateness + 4 * mean_duration * min(weight, 10))
        )
    if random3 < 0.15 * share * square(bulk):
        return random2 * (lateness + 25 * mean_duration)
    return 0
