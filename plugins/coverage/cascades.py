"""Solves a cascade on ever larger samples, each as weighted coverage with its bound."""

import math
from functools import partial

import numpy as np

from heurion.contracts import Search
from heurion.errors import InputError
from heurion.plugins.coverage.sample_core import SampleCore
from heurion.plugins.coverage.samples import Enough, ReversedArcs, Sample, Thinning
from heurion.plugins.coverage.starts import ranked
from heurion.problems.kddsp._simulation import Simulation
from heurion.problems.kddsp.graph import Nodes
from heurion.problems.kddsp.network import Network

CONFIDENCE = 0.95
FIRST_WORK, GROWTH = 50_000, 8
"""The nodes in the first sample, and how much larger each later one is."""
BOUNDING_SHARE = 0.35
"""The part of the last sample's time that is kept for its bound."""
WELL_SAMPLED = 200
"""With fewer sets than this for each pick, chance may have picked worse than degrees would."""
PLENTY = 1_000_000
"""With more sets than this for each pick, further samples could gain no more than 0.1%."""
DUEL_WORK = 20_000_000
"""The coins that are tossed to settle that."""


def solve_cascade(search: Search) -> None:
    """Solves samples until the time or the memory is used up. Each is drawn afresh."""
    if search.advice:
        raise InputError("an advisor's prior does not apply to a cascade; leave it out")
    network = search.instance
    likely = network.weights + network.expected_step(network.weights)
    if network.d > 1:
        likely = network.weights + network.expected_step(likely)
    rivals = [network.completed(ranked(network, likely))]
    search.offer(0, rivals[0])
    if not network.weights.any():
        return
    core = _solve_samples(search)
    if search.start is not None:
        rivals.append(search.start)
    if core.rating < WELL_SAMPLED * len(core.solution):
        search.revise(*_winner(network, [core.solution, *rivals]))


def _solve_samples(search: Search) -> SampleCore:
    network, clock = search.instance, search.clock
    arcs, thinning, end = ReversedArcs.of(network), Thinning(), search.time_limit
    wanted, count, seconds, drawing_share = float(FIRST_WORK), 16, 0.0, 0.5
    while True:
        began = clock.elapsed
        left = math.inf if end is None else end - began
        is_last = left < 4 * GROWTH * seconds
        deadline = began + left * drawing_share * (1 - BOUNDING_SHARE)
        enough = _enough(search, math.inf if is_last else wanted, deadline)
        sample = Sample.draw(search, arcs, thinning, count, enough if seconds else _is_first_done)
        drawing = clock.elapsed - began
        # Pricing all nodes for the bound takes less than a quarter of the time of drawing.
        expired = _enough(search, math.inf, began + left - drawing / 4)
        core = SampleCore(network, sample, search.solution, partial(expired, 0))
        core.improve(search.rng)
        is_last |= sample.is_full or sample.work < wanted or search.allowance(2) < 2 or search.done
        seconds = clock.elapsed - began
        is_last |= left - seconds < 3 * seconds  # there is no time for a much larger sample
        is_last |= core.rating > PLENTY * sample.thinning.factor * len(core.solution)
        # Only the last sample gives a bound, since the least of several would be less certain.
        bound = sample.confident_bound(core.bound(search.rng), CONFIDENCE) if is_last else None
        # A sample in which every set is met is no proof, and must not end the search.
        search.revise(min(core.rating, sample.count - 1) * sample.scale, core.solution)
        search.tighten(bound)
        search.notes["samples"] = sample.count
        search.spend()
        if is_last:
            return core
        thinning = sample.best_thinning(core.solution, len(network.graph))
        wanted, count, drawing_share = wanted * GROWTH, 1 + sample.count // 8, drawing / seconds


def _is_first_done(work: int) -> bool:
    """The first sample is small, and is drawn however little time is left."""
    return work >= FIRST_WORK


def _enough(search: Search, wanted: float, deadline: float) -> Enough:
    return lambda work: work >= wanted or search.done or search.clock.elapsed > deadline


def _winner(network: Network, solutions: list[Nodes]) -> tuple[float, Nodes]:
    """Returns the best of these solutions in the same simulated cascades, none the checker's."""
    simulation, totals, runs = Simulation(network), np.zeros(len(solutions)), 0
    while simulation.work < DUEL_WORK and runs < 10_000:
        more = 1 + runs // 2
        totals += [simulation.run(nodes, 2**32 + runs, more)[0].sum() for nodes in solutions]
        runs += more
    return totals.max() / runs, solutions[int(totals.argmax())]
