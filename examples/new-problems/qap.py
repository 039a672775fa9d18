"""The quadratic assignment problem, for symmetric flows and distances."""

import numba
import numpy as np

import heurion


class Qap(heurion.PermutationProblem):
    """Place one facility at each site, so that the sum of flow times distance is least."""

    name = "qap"

    def read(self, source):
        """Reads a file of QAPLIB: the size, then the distances between sites, then the flows."""
        size, *numbers = map(int, source.text.split())
        tables = np.array(numbers).reshape(2, size, size)
        if (tables != tables.transpose(0, 2, 1)).any() or tables[0].diagonal().any():
            raise source.error("expected symmetric tables, with zeros on the first's diagonal")
        return tuple(tables)

    def size(self, tables):
        return len(tables[0])

    @staticmethod
    @numba.njit
    def cost(tables, facility_at):
        distance, flow = tables
        total = 0
        for i in range(len(facility_at)):
            for j in range(i):
                total += distance[i, j] * flow[facility_at[i], facility_at[j]]
        return 2 * total

    @staticmethod
    @numba.njit
    def swap_delta(tables, facility_at, i, j):
        distance, flow = tables
        first, second, total = facility_at[i], facility_at[j], 0
        for k, other in enumerate(facility_at):
            if k != i and k != j:
                total += (distance[i, k] - distance[j, k]) * (
                    flow[second, other] - flow[first, other]
                )
        return 2 * total
