from math import tanh


def node_score(territory, share, successors, d):
    """Ranks by territory, saturated and tempered by share, in place of the decoder's out-degree.

    It is candidate 94 of the record in examples/evolutions/node_score, from model-written replies.
    """
    return tanh(territory * d * d / 36) * share ** (0.6 / d) / max(successors, 1)
