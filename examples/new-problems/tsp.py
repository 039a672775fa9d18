"""The travelling salesman problem: with a cost alone, and with the optional hints."""

import numba
import numpy as np

import heurion


class Tsp(heurion.PermutationProblem):
    """Visit every city once and return to the first, on the shortest route."""

    name = "tsp"

    def read(self, source):
        """Reads a TSPLIB file of the type EUC_2D, and returns the rounded distances."""
        head, _, body = source.text.partition("NODE_COORD_SECTION")
        if "EUC_2D" not in head:
            raise source.error("expected a TSPLIB file with EDGE_WEIGHT_TYPE: EUC_2D")
        _, x, y = np.array(body.replace("EOF", "").split(), float).reshape(-1, 3).T
        return (np.hypot(x - x[:, None], y - y[:, None]) + 0.5).astype(np.int32)

    def size(self, distance):
        return len(distance)

    @staticmethod
    @numba.njit
    def cost(distance, order):
        length, here = 0, order[-1]
        for city in order:
            length += distance[here, city]
            here = city
        return length


class HintedTsp(Tsp):
    """Visit every city once and return to the first, on the shortest route."""

    name = "tsp-hinted"

    def neighbours(self, distance):
        return distance.argsort(axis=1)[:, 1:9]

    @staticmethod
    @numba.njit
    def reversal_delta(d, order, i, j):
        before, first, last, after = order[i - 1], order[i], order[j - 1], order[j % len(order)]
        return d[before, last] + d[first, after] - d[before, first] - d[last, after]

    @staticmethod
    @numba.njit
    def shift_delta(d, order, i, j, k):
        a, b, c = order[i - 1], order[j - 1], order[k - 1]
        next_a, next_b, next_c = order[i], order[j], order[k % len(order)]
        added = d[a, next_b] + d[c, next_a] + d[b, next_c]
        return added - d[a, next_a] - d[b, next_b] - d[c, next_c]
