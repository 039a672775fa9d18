"""Graph colouring."""

import numba
import numpy as np

import heurion


class Colouring(heurion.AssignmentProblem):
    """Give the nodes as few colours as possible, with different ones at the ends of each edge."""

    name = "colouring"
    item = "node"

    def read(self, source):
        """Reads a DIMACS file, and returns the adjacency matrix."""
        rows = [line.split() for line in source.text.splitlines()]
        [nodes] = [int(row[2]) for row in rows if row[:1] == ["p"]]
        ends = np.array([row[1:3] for row in rows if row[:1] == ["e"]], int).reshape(-1, 2) - 1
        adjacent = np.zeros((nodes, nodes), bool)
        adjacent[ends[:, 0], ends[:, 1]] = ends[:, 0] != ends[:, 1]
        return adjacent | adjacent.T

    def size(self, adjacent):
        return len(adjacent)

    def groups(self, adjacent):
        return len(adjacent)

    @staticmethod
    @numba.njit
    def cost(adjacent, colour):
        return colour.max() + 1

    @staticmethod
    @numba.njit
    def violation(adjacent, colour):
        conflicts = 0
        for node in range(len(colour)):
            for other in range(node):
                conflicts += adjacent[node, other] & (colour[node] == colour[other])
        return conflicts

    @staticmethod
    @numba.njit
    def violation_delta(adjacent, colour, node, new):
        change = 0
        for other in range(len(colour)):
            change += adjacent[node, other] & (colour[other] == new)
            change -= adjacent[node, other] & (colour[other] == colour[node])
        return change
