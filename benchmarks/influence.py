"""The figures of docs/influence.md. Times are CPU time on one thread.

influence.py solve GRAPH... [--k K...] [--d D...] [--time SECONDS] [--highs]
influence.py metrics GRAPH [--networkx]
influence.py read GRAPH...
influence.py write FILE [--nodes N] [--arcs M] [--skew S] [--layout LAYOUT]
"""

import argparse
import resource
import time
from itertools import product
from pathlib import Path
from statistics import median

import numpy as np

import heurion
from heurion.contracts.search import Search
from heurion.plugins.coverage.evaluator import ReachEvaluator, batches
from heurion.plugins.coverage.greedy import Greedy
from heurion.problems.kddsp import KdDSP, Network

LAYOUTS = {
    "plain": ("", "%d %d\n"),
    "csv": ("source,target\n", "%d,%d\n"),
    "names": ("source,target\n", "Member %d,Member %d\n"),
}


def load(path: str, k: int = 1, d: int = 1) -> Network:
    return KdDSP(k=k, d=d).read(heurion.Source.open(path))


def peak() -> str:
    return f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB"


def solve(args: argparse.Namespace) -> None:
    ours, theirs, proved = [], [], 0
    for path, d, k in product(args.graphs, args.d, args.k):
        result, first, seconds = timed(path, k, d, args.time)
        ours.append(seconds)
        proved += result.status == "optimal"
        network = load(path, k, d)
        greedy = KdDSP().check(network, Greedy(ReachEvaluator(network, lambda: False)).solve())
        line = f"{Path(path).name} k={k} d={d}: greedy {greedy}, first at {first:.3f} s,"
        line += f" found {result.objective}, bound {result.bound}, {seconds:.3f} s"
        if args.highs:
            value, seconds = by_highs(network)
            theirs.append(seconds)
            line += f"; HiGHS {value}, {seconds:.2f} s"
        print(line, flush=True)
    print(f"proved {proved} of {len(ours)}, median {median(ours):.3f} s, {peak()}")
    if theirs:
        print(f"HiGHS: median {median(theirs):.2f} s")


def timed(path: str, k: int, d: int, limit: float) -> tuple[heurion.Result, float, float]:
    """The result, with the CPU time to the first solution and to the end."""
    began, found = time.process_time(), []

    def watch(search: Search) -> None:
        search.on_improvement = lambda *_: found.append(time.process_time() - began)

    result = heurion.solve(path, k=k, d=d, time=limit, threads=1, watch=watch)
    return result, found[0], time.process_time() - began


def by_highs(network: Network, seconds: float = 20) -> tuple[float, float]:
    """The textbook model; building it is not timed. HiGHS can overrun its limit by minutes."""
    from scipy import optimize, sparse

    size, reach = len(network.graph), network.backward()
    nodes = np.arange(size, dtype=np.int32)
    counts, found = zip(*(reach.sweep(part).members(nodes) for part in batches(nodes)), strict=True)
    reachers, offsets = np.concatenate(found), np.append(0, np.concatenate(counts).cumsum())
    matrix = sparse.csr_array((-np.ones(len(reachers)), reachers, offsets), (size, size))
    sizes, valued = np.stack([np.ones(size), network.limits.costs]), network.weights > 0
    limits = sparse.bmat([[matrix[valued], sparse.eye(valued.sum())], [sizes, None]])
    began = time.process_time()
    outcome = optimize.milp(
        np.append(np.zeros(size), -network.weights[valued]),
        integrality=np.repeat([1, 0], [size, valued.sum()]),
        bounds=(0, 1),
        constraints=optimize.LinearConstraint(
            limits, ub=[0] * valued.sum() + [network.k, network.limits.budget]
        ),
        options={"time_limit": seconds, "mip_rel_gap": 0},
    )
    return network.shown(round(-(outcome.fun or 0))), time.process_time() - began


def metrics(args: argparse.Namespace) -> None:
    network = load(args.graph)
    began = time.process_time()
    dict(KdDSP().features(network))
    print(f"Heurion {time.process_time() - began:.2f} s", flush=True)
    if args.networkx:
        import networkx as nx

        arcs = network.graph.successors
        graph = nx.DiGraph({node: arcs[node].tolist() for node in range(len(arcs))})
        began = time.process_time()
        nx.in_degree_centrality(graph)
        nx.out_degree_centrality(graph)
        nx.closeness_centrality(graph.reverse())
        nx.betweenness_centrality(graph, endpoints=True)
        nx.pagerank(graph.reverse())
        print(f"networkx {time.process_time() - began:.1f} s")


def read(args: argparse.Namespace) -> None:
    for path in args.graphs:
        began = time.process_time()
        try:
            outcome = f"{load(path).graph.arcs:,} arcs"
        except heurion.InputError as error:
            outcome = error.cause
        print(f"{Path(path).name}: {outcome}, {time.process_time() - began:.2f} s, {peak()}")


def write(args: argparse.Namespace) -> None:
    """Both ends of an arc are uniform numbers raised to the skew, so above 1 there are hubs."""
    rng = np.random.default_rng(1)
    labels, (header, row) = rng.permutation(args.nodes), LAYOUTS[args.layout]
    with Path(args.file).open("w") as file:
        file.write(header)
        for done in range(0, args.arcs, 100_000):
            spots = rng.random((min(100_000, args.arcs - done), 2)) ** args.skew
            ends = labels[(args.nodes * spots).astype(int)]
            file.write(row * len(ends) % tuple(ends.ravel().tolist()))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    commands = parser.add_subparsers(required=True)
    sub = {run: commands.add_parser(run.__name__) for run in (solve, metrics, read, write)}
    for run, command in sub.items():
        command.set_defaults(run=run)
    sub[solve].add_argument("graphs", nargs="+")
    sub[solve].add_argument("--k", type=int, nargs="+", default=[32, 64, 128])
    sub[solve].add_argument("--d", type=int, nargs="+", default=[1, 2, 3])
    sub[solve].add_argument("--time", type=float, default=1)
    sub[solve].add_argument("--highs", action="store_true")
    sub[metrics].add_argument("graph")
    sub[metrics].add_argument("--networkx", action="store_true")
    sub[read].add_argument("graphs", nargs="+")
    sub[write].add_argument("file")
    sub[write].add_argument("--nodes", type=int, default=1_000_000)
    sub[write].add_argument("--arcs", type=int, default=10_000_000)
    sub[write].add_argument("--skew", type=float, default=1)
    sub[write].add_argument("--layout", choices=LAYOUTS, default="plain")
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
