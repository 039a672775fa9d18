"""Solves a cascade on ever larger samples, each as weighted coverage with its bound."""

import math
from collections.abc import Callable

import attrs
import numpy as np

from heurion.contracts import Search
from heurion.plugins.coverage._knapsack import Knapsack
from heurion.plugins.coverage._matrix_swaps import MatrixSwaps
from heurion.plugins.coverage._reductions import select
from heurion.plugins.coverage.cover import Cover, Duals
from heurion.plugins.coverage.relaxation import duals_of, relax
from heurion.plugins.coverage.samples import ReversedArcs, Sample, Thinning
from heurion.plugins.coverage.starts import ranked
from heurion.problems.kddsp._simulation import Simulation
from heurion.problems.kddsp.graph import Adjacency, Nodes, Weights, no_nodes
from heurion.problems.kddsp.network import Network

CONFIDENCE = 0.95
FIRST_WORK, GROWTH = 100_000, 8
"""The nodes in the first sample, and how much larger each later one is."""
SAMPLING_SHARE = 0.6
"""The last sample is drawn for this share of the time that is left."""
COLUMNS_PER_PICK, LEAST_COLUMNS = 2, 128
WELL_SAMPLED = 200
"""With fewer sets than this for each pick, chance may have picked worse than degrees would."""
DUEL_WORK = 20_000_000


@attrs.define
class _Best:
    """The best solution of one sample."""

    rating: int
    solution: Nodes
    expired: Callable[[], bool]

    def consider(self, rating: int, solution: Nodes, finder: str) -> None:
        if rating > self.rating:
            self.rating, self.solution = rating, solution


def solve_cascade(search: Search) -> None:
    """Each sample is drawn afresh, and starts from the solution of the one before."""
    network, clock = search.instance, search.clock
    likely = network.weights + network.expected_step(network.weights)
    if network.d > 1:
        likely = network.weights + network.expected_step(likely)
    by_degree = network.completed(ranked(network, likely))
    solution = by_degree if search.start is None else search.start
    search.offer(0, solution)
    if not network.weights.any():
        return
    arcs, thinning = ReversedArcs.of(network), Thinning()
    wanted, count, seconds, bound = float(FIRST_WORK), 16, 0.0, None
    try:
        while True:
            began = clock.elapsed
            left = math.inf if search.time_limit is None else search.time_limit - began
            is_last = left < 4 * GROWTH * seconds or search.allowance(2) < 2
            if is_last and search.time_limit is not None and search.iteration_limit is None:
                wanted = math.inf
            sample = Sample.draw(
                search,
                arcs,
                thinning,
                count,
                _enough(search, wanted, began + SAMPLING_SHARE * left),
            )
            is_last |= sample.is_full or sample.work < wanted
            if sample.count < count and bound is not None:
                break  # it was cut short, and says less than the one before
            solution, rating, most = _solve_sample(search, sample, solution, is_last)
            bound = sample.confident_bound(most, CONFIDENCE)
            search.revise(min(rating * sample.scale, 0.999999 * network.weights.sum()), solution)
            search.notes["samples"] = sample.count
            search.spend()
            if is_last or search.done:
                break
            thinning = sample.best_thinning(sample.hits(solution, len(network.graph)))
            wanted, count, seconds = wanted * GROWTH, sample.count // 8, clock.elapsed - began
        if rating < WELL_SAMPLED * len(solution) or search.start is not None:
            rivals = [solution, by_degree, *([] if search.start is None else [search.start])]
            search.revise(*_winner(network, rivals))
    finally:
        search.tighten(bound)  # only the last, since the least of several would be less certain


def _enough(search: Search, wanted: float, deadline: float) -> Callable[[int], bool]:
    return lambda work: work >= wanted or search.done or search.clock.elapsed > deadline


def _solve_sample(
    search: Search, sample: Sample, start: Nodes, is_last: bool
) -> tuple[Nodes, int, float]:
    """Returns a solution, the weight of the sets that it meets, and a bound on that weight."""
    network, nodes = search.instance, len(search.instance.graph)
    hits = sample.hits(start, nodes)
    weights = sample.weights
    if len(network.forced):
        weights = weights * (sample.hits(network.forced, nodes) == 0)
    guess = weights * np.array([1, 0.5, 0])[np.minimum(hits, 2).astype(np.intp)]
    cover = _core(network, sample, weights, start, [weights * (hits == 0), guess])
    best = _Best(int(sample.weights @ (hits > 0)), start, lambda: search.done or not is_last)

    multipliers, duals = cover.from_origin(guess), Duals()
    if len(cover.nodes):
        knapsack, prices = Knapsack(cover.limits), cover.columns.sums(multipliers)
        knapsack.best(prices)
        duals = Duals.of(prices, cover.limits, knapsack.rate)
        swaps = MatrixSwaps(cover, duals, int(search.rng.integers(2**63)))
        rating, columns = swaps.solve(np.ones(len(cover.nodes)), 2 * cover.size, 0)
        best.consider(rating, cover.solution(columns), "greedy")
    if relaxed := relax(cover, multipliers, None, best, search.rng):
        multipliers, duals = np.asarray(relaxed.multipliers), duals_of(relaxed, cover)

    extended = cover.to_origin(cover.levelled(multipliers, duals), weights)
    extended = np.where(cover.origin_rows < 0, weights, extended)
    paid = Knapsack(network.limits, duals.rate).best(sample.sets.spread(extended, nodes))
    return best.solution, best.rating, sample.weights.sum() - extended.sum() + paid


def _core(
    network: Network, sample: Sample, weights: Weights, start: Nodes, guesses: list[Weights]
) -> Cover:
    """Returns the cover of the start's nodes, and of the dearest under each guess at multipliers."""
    nodes, free = len(network.graph), np.flatnonzero(network.free).astype(np.int32)
    count = max(LEAST_COLUMNS, COLUMNS_PER_PICK * len(start))
    is_column = np.zeros(nodes, bool)
    is_column[start] = network.free[start]
    for guess in guesses:
        is_column[ranked(network, sample.sets.spread(guess, nodes), free)[:count]] = True
    columns = np.flatnonzero(is_column).astype(np.int32)
    names = np.where(is_column, is_column.cumsum() - 1, -1).astype(np.int32)
    rows = np.flatnonzero(weights).astype(np.int32)
    origin_rows = np.full(len(weights), -1, np.int32)
    origin_rows[rows] = np.arange(len(rows), dtype=np.int32)
    by_row = Adjacency(*select(sample.sets.offsets, sample.sets.targets, rows, names))
    cover = Cover(
        columns=by_row.transposed(len(columns)),
        weights=weights[rows],
        limits=network.limits.after(no_nodes(), columns),
        unit=1.0,
        nodes=columns,
        taken=network.forced,
        secured=int(sample.weights.sum() - weights.sum()),
        origin_rows=origin_rows,
    )
    cover = cover.narrowed(np.ones(len(columns), bool))
    # The budget may buy fewer of these columns than of all nodes, which the bound cannot assume.
    k = min(network.limits.k, len(cover.nodes))
    return attrs.evolve(cover, limits=attrs.evolve(cover.limits, k=k))


def _winner(network: Network, solutions: list[Nodes]) -> tuple[float, Nodes]:
    """Returns the best of these solutions in the same simulated cascades, none the checker's."""
    simulation, totals, runs = Simulation(network), np.zeros(len(solutions)), 0
    while simulation.work < DUEL_WORK and runs < 10_000:
        more = 1 + runs // 2
        totals += [simulation.run(nodes, 2**32 + runs, more)[0].sum() for nodes in solutions]
        runs += more
    return totals.max() / runs, solutions[int(totals.argmax())]
