"""The local search on Taillard's flow shops and on TSPLIB, beside pymoo's genetic algorithm.

    python benchmarks/local_search.py FOLDER [numba] [hinted] [numpy] [pymoo]

FOLDER holds flow shops as tfs*.txt, tours as *.tsp, and their best known values in best.csv.
"""

import csv
import sys
from pathlib import Path
from statistics import fmean

import numpy as np

import heurion

sys.path.insert(0, str(Path(__file__).parents[1] / "examples" / "new-problems"))
from flowshop import FlowShop
from tsp import HintedTsp, Tsp

SECONDS = 2


class NumpyFlowShop(FlowShop):
    """The flow shop, with one pass of numpy for each machine."""

    name = "numpy-flowshop"

    @staticmethod
    def cost(times, order):
        ends = 0
        ordered = times[order].T
        for row, total in zip(ordered, ordered.cumsum(axis=1), strict=True):
            ends = total + np.maximum.accumulate(ends - total + row)
        return ends[-1]


class NumpyTsp(Tsp):
    """The TSP in numpy."""

    name = "numpy-tsp"

    @staticmethod
    def cost(distance, order):
        return distance[order[:-1], order[1:]].sum() + distance[order[-1], order[0]]


REGISTRY = heurion.Registry([FlowShop, Tsp, HintedTsp, NumpyFlowShop, NumpyTsp])


def by_local_search(problem, path, seed):
    budget = {"time": SECONDS, "threads": 1, "seed": seed}
    return heurion.solve(path, problem=problem.name, registry=REGISTRY, **budget).objective


def by_pymoo(problem, path, seed):
    """pymoo's recipe for permutations: order crossover and inversion, without duplicates."""
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.problem import ElementwiseProblem
    from pymoo.operators.crossover.ox import OrderCrossover
    from pymoo.operators.mutation.inversion import InversionMutation
    from pymoo.operators.sampling.rnd import PermutationRandomSampling
    from pymoo.optimize import minimize
    from pymoo.termination.max_time import TimeBasedTermination

    instance = problem().read(heurion.Source.open(path))

    class Wrapped(ElementwiseProblem):
        def _evaluate(self, order, out):
            out["F"] = problem.cost(instance, order)

    algorithm = GA(
        pop_size=20,
        sampling=PermutationRandomSampling(),
        crossover=OrderCrossover(),
        mutation=InversionMutation(),
        eliminate_duplicates=True,
    )
    wrapped = Wrapped(n_var=len(instance), xl=0, xu=len(instance) - 1, vtype=int)
    return minimize(wrapped, algorithm, TimeBasedTermination(SECONDS), seed=seed).F[0]


METHODS = {
    "numba": (by_local_search, {"tfs*.txt": FlowShop, "*.tsp": Tsp}),
    "hinted": (by_local_search, {"*.tsp": HintedTsp}),
    "numpy": (by_local_search, {"tfs*.txt": NumpyFlowShop, "*.tsp": NumpyTsp}),
    "pymoo": (by_pymoo, {"tfs*.txt": NumpyFlowShop, "*.tsp": NumpyTsp}),
}

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    with (folder / "best.csv").open() as file:
        best = {row["instance"]: float(row["best"]) for row in csv.DictReader(file)}
    for method in sys.argv[2:] or METHODS:
        solve, problems = METHODS[method]
        seeds = (1, 2, 3) if method == "numba" else (1,)
        for pattern, problem in problems.items():
            paths = sorted(folder.glob(pattern))
            gaps = {
                path.stem: 100
                * (fmean(solve(problem, path, seed) for seed in seeds) / best[path.stem] - 1)
                for path in paths
            }
            each = ", ".join(f"{name} {gap:.2f}" for name, gap in gaps.items())
            print(f"{method} {problem.name}: {fmean(gaps.values()):.2f}% ({each})", flush=True)
