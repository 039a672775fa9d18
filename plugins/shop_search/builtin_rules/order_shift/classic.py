from math import log

from numpy import clip


def order_shift(lateness, weight, steps, random, random2, random3, shared_random, mean_duration):
    """Squeaky wheel: moves up 30% of the late orders at first, and one or two at last.

    A quarter of them go down instead, since giving up on one order can save several. In half the
    steps, an order that is very late moves further.
    """
    late = lateness > 0
    share = 0.3 / (1 + steps / 300) + 1.5 / max(sum(late), 1)
    if not late or random >= share:
        return 0
    usual = max(2 * mean_duration, 0.1 * lateness if shared_random < 0.5 else 0)
    size = -log(1 - random2) * usual * clip(weight, 0.2, 10)
    return size if random3 < 0.25 else -size
