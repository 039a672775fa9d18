from math import log


def dispatch(duration, now, setup, weight, latest_start, mean_duration):
    """Apparent tardiness cost (Vepsalainen and Morton 1987), with setups (Lee and others 1997).

    It is the index's logarithm, which keeps operations with much slack apart. The two constants
    are tuned on generated job shops and factories.
    """
    look_ahead = 6 * mean_duration + 1
    slack = max(latest_start - now, 0)
    return (
        log((duration + 1) / (weight + 1e-9)) + slack / look_ahead + 8 * setup / (mean_duration + 1)
    )
