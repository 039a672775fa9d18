"""The local search on more problems, each beside a textbook method, on generated instances.

python benchmarks/local_search_textbook.py [qap] [cover] [colouring] [balancing] [keys]
"""

import sys
from pathlib import Path
from time import perf_counter

import networkx as nx
import numba
import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

import heurion

sys.path.insert(0, str(Path(__file__).parents[1] / "examples" / "new-problems"))
from colouring import Colouring
from cover import SetCover
from qap import Qap

SECONDS = 2
qap_cost, swap_delta = Qap.cost, Qap.swap_delta


def solve(problem, instance, **without):
    kind = type(problem.__name__, (problem,), without)
    registry = heurion.Registry([kind])
    return heurion.solve(
        instance, problem=kind.name, time=SECONDS, threads=1, registry=registry
    ).objective


@numba.njit
def tabu_steps(tables, at, deltas, tabu_until, first, best):
    """Makes 100 steps of Taillard's robust tabu search, with its table of deltas."""
    distance, flow = tables
    size, cost = len(at), qap_cost(tables, at)
    for step in range(first, first + 100):
        r, s, least = 0, 1, 2**62
        for j in range(size):
            for i in range(j):
                is_tabu = min(tabu_until[i, at[j]], tabu_until[j, at[i]]) > step
                if deltas[i, j] < least and (not is_tabu or cost + deltas[i, j] < best):
                    r, s, least = i, j, deltas[i, j]
        cost += deltas[r, s]
        best = min(best, cost)
        for site in (r, s):
            tabu_until[site, at[site]] = step + np.random.uniform(0.9, 1.1) * size
        at[r], at[s] = at[s], at[r]
        by_site, by_flow = distance[r] - distance[s], flow[at[s]][at] - flow[at[r]][at]
        for j in range(size):
            for i in range(j):
                if i in (r, s) or j in (r, s):
                    deltas[i, j] = swap_delta(tables, at, i, j)
                else:
                    deltas[i, j] += 2 * (by_site[i] - by_site[j]) * (by_flow[i] - by_flow[j])
    return best


def tabu_search(tables):
    at = np.arange(len(tables[0]))
    deltas = np.array([[swap_delta(tables, at, i, j) for j in at] for i in at])
    state = tables, at, deltas, np.zeros(deltas.shape)
    best, step, began = tabu_steps(*state, 0, qap_cost(tables, at)), 100, perf_counter()
    while perf_counter() - began < SECONDS:
        best, step = tabu_steps(*state, step, best), step + 100
    return best


def qap(rng):
    for size, sites in ((30, "grid"), (100, "grid"), (60, "random")):
        flow, distance = (
            table + table.T for table in np.triu(rng.integers(0, 100, (2, size, size)), 1)
        )
        if sites == "grid":
            points = np.column_stack(np.divmod(np.arange(size), 10))
            distance, flow = np.abs(points[:, None] - points).sum(axis=2), flow * (flow > 60)
        tables = distance, flow
        found = {
            "tabu search": tabu_search(tables),
            "cost alone": solve(Qap, tables, swap_delta=None),
        }
        yield f"{size} on {sites} sites", found | {"with its delta": solve(Qap, tables)}


def greedy_cover(prices, holds):
    """Chvátal's greedy method, followed by dropping the sets that are not needed."""
    chosen = []
    while (uncovered := ~holds[chosen].any(axis=0)).any():
        chosen.append(np.argmax(holds[:, uncovered].sum(axis=1) / prices))
    for item in sorted(chosen, key=lambda item: -prices[item]):
        if holds[rest := [other for other in chosen if other != item]].any(axis=0).all():
            chosen = rest
    return prices[chosen].sum()


def cover(rng):
    for sets, elements, density, dearest in (
        (1000, 200, 0.02, 100),
        (2000, 200, 0.05, 100),
        (1000, 200, 0.02, 1),
    ):
        prices, holds = rng.integers(1, dearest + 1, sets), rng.random((sets, elements)) < density
        found = {
            "greedy": greedy_cover(prices, holds),
            "cost alone": solve(SetCover, (prices, holds)),
        }
        if dearest > 1:
            covers = LinearConstraint(holds.T, lb=1)
            found["optimum"] = round(
                milp(prices, integrality=1, bounds=Bounds(0, 1), constraints=covers).fun
            )
        yield f"{sets} sets, {elements} elements, prices to {dearest}", found


def colouring(rng):
    for nodes, density in ((125, 0.5), (250, 0.5), (500, 0.1)):
        graph = nx.gnp_random_graph(nodes, density, seed=rng)
        adjacent = nx.to_numpy_array(graph, dtype=bool)
        found = {
            "DSATUR": max(nx.greedy_color(graph, "DSATUR").values()) + 1,
            "cost alone": solve(Colouring, adjacent, violation_delta=None),
            "with its delta": solve(Colouring, adjacent),
        }
        yield f"{nodes} nodes, density {density}", found


class Balancing(heurion.AssignmentProblem):
    """Give each job a machine, so that the busiest machine ends early."""

    name = "balancing"

    def read(self, source):
        return np.loadtxt(source.text.splitlines(), ndmin=2)

    def size(self, times):
        return len(times)

    def groups(self, times):
        return times.shape[1]

    @staticmethod
    def cost(times, machine):
        return np.bincount(machine, times[np.arange(len(times)), machine]).max()


def balancing(rng):
    for jobs, machines, kind in (
        (200, 20, "unrelated"),
        (1000, 50, "unrelated"),
        (70, 30, "equal"),
    ):
        times, loads = rng.integers(1, 100, (jobs, machines)), np.zeros(machines)
        if kind == "equal":
            times[:] = rng.integers(300, 1000, (jobs, 1))
        for row in sorted(times, key=min, reverse=True):
            machine = (loads + row).argmin()
            loads[machine] += row[machine]
        found = {"longest first": loads.max(), "cost alone": solve(Balancing, times)}
        yield f"{jobs} jobs, {machines} {kind} machines", found


def keys(rng):
    def mean(instance, solver, decoder, **options):
        options |= {"time": SECONDS, "threads": 1}
        settings = {"solver": {"name": solver, "decoder": decoder}}
        runs = (heurion.solve(instance, settings=settings, seed=s, **options) for s in (1, 2, 3))
        return round(np.mean([run.objective for run in runs]), 1)

    graph = nx.gnp_random_graph(1000, 0.006, seed=rng, directed=True)
    solvers = "brkga-diverse", "local-search"
    yield "ta15", {solver: mean("ta15", solver, "priority") for solver in solvers}
    yield "1,000 nodes, k = 50", {solver: mean(graph, solver, "key", k=50) for solver in solvers}


if __name__ == "__main__":
    for family in (qap, cover, colouring, balancing, keys):
        if family.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            for case, found in family(np.random.default_rng(7)):
                values = ", ".join(f"{method} {value}" for method, value in found.items())
                print(f"{family.__name__}, {case}: {values}", flush=True)
