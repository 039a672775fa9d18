"""Influence on graphs of any shape, under a budget and as a cascade, beside the simple rivals.

campaigns.py shapes [NAME...] [--time SECONDS]      against top degree and random nodes
campaigns.py budgets GRAPH... [--highs SECONDS]     against HiGHS
campaigns.py cascades GRAPH... [--peer]             against greedy on a million samples, and PyNetIM

Runs have one thread, and limits and times are in CPU time. `shapes` exits with 1 if a rival wins.
"""

import argparse
import time
from itertools import product
from pathlib import Path
from unittest.mock import patch

import attrs
import numpy as np
from influence import by_highs, peak
from scipy.spatial import Delaunay, KDTree

import heurion
from heurion.plugins.coverage._sampler import Sampler
from heurion.plugins.coverage.samples import ReversedArcs
from heurion.problems.kddsp import Graph, KdDSP, Network
from heurion.problems.kddsp._simulation import Simulation
from heurion.problems.kddsp.graph import Adjacency, Nodes

Edges = np.ndarray


def grid(side: int) -> Edges:
    nodes = np.arange(side * side).reshape(side, side)
    ends = (nodes[:, :-1], nodes[:, 1:]), (nodes[:-1], nodes[1:])
    return np.concatenate([np.column_stack([a.ravel(), b.ravel()]) for a, b in ends])


def path(nodes: int) -> Edges:
    return np.column_stack([np.arange(nodes - 1), np.arange(1, nodes)])


def roads(nodes: int) -> Edges:
    """A triangulation of random points, of which about half the edges are kept."""
    rng = np.random.default_rng(1)
    corners = Delaunay(rng.random((nodes, 2))).simplices
    edges = np.unique(np.sort(corners[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
    return edges[rng.random(len(edges)) < 0.5]


def geometric(nodes: int) -> Edges:
    points = np.random.default_rng(1).random((nodes, 2))
    return KDTree(points).query_pairs((3 / nodes) ** 0.5, output_type="ndarray")


def tree(nodes: int, memory: int) -> Edges:
    """Each node hangs on one of the `memory` nodes before it."""
    children = np.arange(1, nodes)
    parents = np.random.default_rng(1).integers(np.maximum(children - memory, 0), children)
    return np.column_stack([parents, children])


def dense(nodes: int, degree: int) -> Edges:
    return np.random.default_rng(1).integers(nodes, size=(nodes * degree // 2, 2))


SHAPES = {
    "grid": (lambda: grid(500), [(20, 50), (2000, 7)]),
    "path": (lambda: path(1_000_000), [(10_000, 50)]),
    "shuffled-path": (
        lambda: np.random.default_rng(1).permutation(1_000_000)[path(1_000_000)],
        [(10_000, 50)],
    ),
    "roads": (lambda: roads(100_000), [(30, 25), (2000, 4)]),
    "geometric": (lambda: geometric(100_000), [(30, 20), (2000, 3)]),
    "bushy-tree": (lambda: tree(300_000, 300_000), [(50, 9), (10_000, 3)]),
    "deep-tree": (lambda: tree(300_000, 30), [(100, 60)]),
    "dense": (lambda: dense(20_000, 100), [(300, 1), (2, 2)]),
}


def top_degree(network: Network) -> Nodes:
    return network.completed(np.argsort(-network.graph.successors.degrees, kind="stable"))


def shapes(args: argparse.Namespace) -> None:
    has_lost = False
    for name in args.names or SHAPES:
        make, cases = SHAPES[name]
        edges = make()
        graph = Graph.from_arcs(range(edges.max() + 1), *edges.T, directed=False)
        for k, d in cases:
            network = Network(graph, k, d)
            shuffled = network.completed(np.random.default_rng(2).permutation(len(graph)))
            rivals = [KdDSP().check(network, nodes) for nodes in (top_degree(network), shuffled)]
            line = f"{name} n={len(graph)} k={k} d={d}: degree {rivals[0]}, random {rivals[1]}"
            for seconds in args.time:
                result = heurion.solve(network, time=seconds, threads=1)
                has_lost |= result.objective < max(rivals)
                line += f"; {result.objective} (bound {result.bound}) in {result.seconds:.2f} s"
            print(line, flush=True)
    raise SystemExit(has_lost)


def priced(file: str, model: str, k: int, d: int) -> dict[str, object]:
    """Returns options whose budget is half of what the k nodes of highest degree cost."""
    graph, rng = KdDSP(k=1).read(heurion.Source.open(file)).graph, np.random.default_rng(1)
    degrees, nodes = graph.successors.degrees, len(graph)
    costs, values = rng.integers(1, 11, (2, nodes))
    if model == "rates":  # fees grow with followers, and a third of the nodes are customers
        costs = (20 * (1 + degrees) ** 0.7 * rng.lognormal(0, 0.4, nodes)).round(2)
        values = (rng.lognormal(3, 1, nodes) * (rng.random(nodes) < 1 / 3)).round(2)
    elif model == "degree":
        costs = 1 + degrees
    columns = {"cost": costs.tolist(), "value": values.tolist()}
    attributes = {role: dict(zip(graph.labels, c, strict=True)) for role, c in columns.items()}
    budget = int(costs[np.argsort(-degrees)[:k]].sum() / 2)
    return {"attributes": attributes, "budget": budget, "d": d}


def budgets(args: argparse.Namespace) -> None:
    cases = list(product(args.graphs, ["random", "rates", "degree"], [1, 2, 3], [32, 128]))
    proved = []
    for file, model, d, k in cases[args.first :: args.every]:
        options = priced(file, model, k, d)
        result = heurion.solve(file, time=args.time[0], threads=1, **options)
        proved.append(result.status == "optimal")
        line = f"{Path(file).stem} {model} d={d} k={k}: {result.objective}, bound {result.bound},"
        line += f" {len(result.solution['nodes'])} nodes, found at {result.trace[-1][0]:.2f}"
        line += f" of {result.seconds:.2f} s, {result.notes['branches']} branches"
        if args.highs:
            network = KdDSP(**options).read(heurion.Source.open(file))
            value, seconds = by_highs(network, args.highs)
            line += f"; HiGHS {value}, {seconds:.1f} s"
        print(line, flush=True)
    print(f"proved {sum(proved)} of {len(proved)}")


def greedy_on_samples(network: Network, count: int = 1_000_000) -> Nodes:
    """Plain greedy, on sets whose roots are drawn independently."""
    arcs, nodes = ReversedArcs.of(network), len(network.graph)
    roots = np.random.default_rng(2).multinomial(count, np.full(nodes, 1 / nodes))
    sampler = Sampler(attrs.evolve(arcs, below=roots.cumsum().astype(float)), 2)
    sizes, entries = sampler.draw(count, nodes, 1)
    sets = Adjacency(np.append(0, sizes.cumsum()).astype(np.int32), entries)
    holders, unmet = sets.transposed(nodes), np.ones(len(sets))
    gains, picked = sets.spread(unmet, nodes) + sampler.alone, []
    for _ in range(network.k):
        picked.append(int(gains.argmax()))
        newly = np.zeros(len(sets))
        newly[holders[picked[-1]]] = unmet[holders[picked[-1]]]
        gains, unmet = gains - sets.spread(newly, nodes), unmet - newly
        gains[picked] = -1
    return np.array(picked, np.int32)


def by_peer(network: Network, name: str, epsilon: float) -> tuple[Nodes, float]:
    """PyNetIM's C++ versions of IMM and OPIM-C. Building its graph is not timed."""
    from pynetim import IMGraph, algorithms

    arcs = network.graph.successors
    edges = list(zip(arcs.sources.tolist(), arcs.targets.tolist(), strict=True))
    graph = IMGraph(edges, weights=network.graph.probabilities.tolist(), renumber=False)
    began = time.process_time()
    if name == "IMM":
        nodes = algorithms.IMMAlgorithm(graph, "IC", epsilon, random_seed=1).run(k=network.k)
    else:
        nodes = algorithms.OPIMCAlgorithm(graph, "IC", 1).run(k=network.k, epsilon=epsilon)
    return np.array(sorted(nodes), np.int32), time.process_time() - began


def cascades(args: argparse.Namespace) -> None:
    """All choices are scored on the same simulated cascades, which no solver has seen."""
    for file, chance, k in product(args.graphs, args.probability, args.k):
        options = {"k": k, "probability": chance if chance == "in-degree" else float(chance)}
        problem = KdDSP(**options)
        network, choices = problem.read(heurion.Source.open(file)), {}
        for seconds in args.time:
            result = heurion.solve(
                network if args.peer else file, time=seconds, threads=1, **options
            )
            about = f"{result.notes['samples']:,} samples, bound {result.bound:.1f}, {peak()}"
            choices[f"Heurion, {result.seconds:.3f} s, {about}"] = problem.load(
                network, result.solution
            )
        choices["top degree"] = top_degree(network)
        if args.greedy:
            choices["greedy on a million samples"] = greedy_on_samples(network)
        for name, epsilon in product(["IMM", "OPIM-C"], args.peer):
            nodes, seconds = by_peer(network, name, epsilon)
            choices[f"{name}, epsilon {epsilon}, {seconds:.3f} s"] = nodes
        simulation, first = Simulation(network), None
        simulation.run(choices["top degree"], 2**40, 10)
        runs = max(100, int(args.work * 10 / simulation.work))
        print(f"{Path(file).stem} p={chance} k={k}")
        for name, nodes in choices.items():
            totals = simulation.run(nodes, 2**40, runs)[0]
            first = totals if first is None else first
            margin = 1.96 * (totals - first).std() / runs**0.5
            print(
                f"  {totals.mean():10.2f} ({(totals - first).mean():+.2f} ± {margin:.2f}) {name}",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    commands = parser.add_subparsers(required=True)
    sub = {run: commands.add_parser(run.__name__) for run in (shapes, budgets, cascades)}
    for run, command in sub.items():
        command.set_defaults(run=run)
        command.add_argument("names" if run is shapes else "graphs", nargs="*")
        command.add_argument(
            "--time", type=float, nargs="+", default=[1, 10] if run is shapes else [1]
        )
    sub[budgets].add_argument("--highs", type=float, default=0)
    sub[budgets].add_argument("--every", type=int, default=1)
    sub[budgets].add_argument("--first", type=int, default=0)
    sub[cascades].add_argument("--probability", nargs="+", default=["in-degree", "0.01", "0.1"])
    sub[cascades].add_argument("--k", type=int, nargs="+", default=[50])
    sub[cascades].add_argument("--greedy", action=argparse.BooleanOptionalAction, default=True)
    sub[cascades].add_argument("--peer", type=float, nargs="+", default=[], metavar="EPSILON")
    sub[cascades].add_argument("--work", type=float, default=2e8, help="coins to score a choice")
    args = parser.parse_args()
    with patch("heurion.contracts.clock.perf_counter", time.process_time):
        args.run(args)


if __name__ == "__main__":
    main()
