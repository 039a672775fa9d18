"""Small problems that are given by a cost in plain Python, each with its brute force."""

from itertools import permutations, product

import numpy as np

import heurion


class Base:
    def read(self, source):
        return np.loadtxt(source.text.splitlines(), dtype=int, ndmin=2)

    def size(self, table):
        return len(table)


class Tardiness(Base, heurion.PermutationProblem):
    """Order jobs, given as rows of time, weight and due date, for the least weighted tardiness."""

    name = "tardiness"

    @staticmethod
    def cost(table, order):
        time, weight, due = table[order].T
        return (weight * np.maximum(time.cumsum() - 2 * due, 0)).sum()


class Packing(Base, heurion.SubsetProblem):
    """Choose rows of value and two weights, with at most a third of each weight."""

    name = "packing"
    maximize = True

    @staticmethod
    def cost(table, chosen):
        return table[chosen, 0].sum()

    @staticmethod
    def violation(table, chosen):
        return np.maximum(table[chosen, 1:].sum(0) - table[:, 1:].sum(0) // 3, 0).sum()


class Staffing(Base, heurion.AssignmentProblem):
    """Give each row one of its three columns, at that price, with no group above its share."""

    name = "staffing"

    def groups(self, table):
        return 3

    @staticmethod
    def cost(table, group_of):
        return table[np.arange(len(table)), group_of].sum()

    @staticmethod
    def violation(table, group_of):
        return np.maximum(np.bincount(group_of) - (len(table) + 2) // 3, 0).sum()


def table(rows, seed=0):
    return np.random.default_rng(seed).integers(1, 50, (rows, 3))


def solve(problem, instance, iterations=10, *others, **arguments):
    registry = heurion.Registry([problem, *others])
    arguments = {"threads": 1} | arguments
    return heurion.solve(
        instance, problem=problem.name, iterations=iterations, registry=registry, **arguments
    )


def optimum(problem, instance):
    size = len(instance)
    if issubclass(problem, heurion.PermutationProblem):
        every = permutations(range(size))
    else:
        values = range(3) if issubclass(problem, heurion.AssignmentProblem) else (False, True)
        every = product(values, repeat=size)
    feasible = [
        array
        for array in map(np.array, every)
        if not (problem.violation and problem.violation(instance, array))
    ]
    return (max if problem.maximize else min)(problem.cost(instance, array) for array in feasible)


def varied(base, **members):
    """A subclass with other functions."""
    static = {
        name: staticmethod(value)
        if value and name.endswith(("cost", "violation", "delta"))
        else value
        for name, value in members.items()
    }
    return type(base.__name__, (base,), static)
