"""Weighted set covering."""

import numba
import numpy as np

import heurion


class SetCover(heurion.SubsetProblem):
    """Choose sets of the least total price, so that every element lies in a chosen set."""

    name = "cover"
    item = "set"

    def read(self, source):
        """Reads a file of the OR-Library: the sizes, the prices, then the sets of each element."""
        numbers = map(int, source.text.split())
        elements, sets = next(numbers), next(numbers)
        prices, holds = np.fromiter(numbers, int, sets), np.zeros((sets, elements), bool)
        for element in range(elements):
            holds[np.fromiter(numbers, int, next(numbers)) - 1, element] = True
        return prices, holds

    def size(self, instance):
        return len(instance[0])

    @staticmethod
    @numba.njit
    def cost(instance, chosen):
        return (instance[0] * chosen).sum()

    @staticmethod
    @numba.njit
    def violation(instance, chosen):
        holds = instance[1]
        covered = np.zeros(holds.shape[1], np.bool_)
        for item in np.flatnonzero(chosen):
            for element in range(len(covered)):
                covered[element] |= holds[item, element]
        return len(covered) - covered.sum()
