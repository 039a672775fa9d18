"""Quick solutions and greedy, then rounds of bounding and breeding on a core of the instance."""

import math
from concurrent.futures import ThreadPoolExecutor

import attrs

from heurion.contracts import Metaheuristic, option
from heurion.contracts.search import Search
from heurion.plugins.brkga.parameters import Parameters
from heurion.plugins.coverage.cascades import solve_cascade
from heurion.plugins.coverage.cover import Cover
from heurion.plugins.coverage.descent import descend, without_idle_nodes
from heurion.plugins.coverage.evaluator import ReachEvaluator
from heurion.plugins.coverage.greedy import Greedy
from heurion.plugins.coverage.incumbent import Incumbent
from heurion.plugins.coverage.populations import Populations
from heurion.plugins.coverage.proof import Proof
from heurion.plugins.coverage.relaxation import whole
from heurion.plugins.coverage.selection import Selection
from heurion.plugins.coverage.starts import quick_solutions

BREEDING = Parameters(elite=0.3, mutants=0.1, inheritance=0.6, restart=30)
PRICING_ROUNDS = 3
"""How often a core may be dropped unsearched, because dearer columns turned up outside it."""
GREEDY_SECONDS = 0.25
"""Greedy may take this long however little time is left. Cut short, it loses up to a tenth."""
GREEDY_SHARE = 0.5
"""If greedy needs more of the time, so would a core, and swaps on the graph get the rest."""


@attrs.frozen
class Coverage(Metaheuristic):
    """BRKGA with marginal coverage and swaps, beside a Lagrangian bound that proves optima.

    It starts from the greedy solution. With an advisor, an advised and an unadvised population
    compete. An iteration is a generation, with a share of branch and bound.

    A cascade is solved on ever larger samples of reverse-reachable sets, one an iteration.
    """

    name = "coverage"
    problems = ("kddsp",)
    takes_advice = True

    population: int = option(12, "Individuals, each improved by swaps.", low=4, high=1000)

    def solve(self, search: Search) -> None:
        """Searches until the budget is spent or the optimum is proved."""
        network = search.instance
        if network.is_cascade:
            solve_cascade(search)
            return
        incumbent = Incumbent(search)
        rounds = Rounds(search, incumbent, attrs.evolve(BREEDING, population=self.population))
        try:
            _start(search, incumbent)
            if not search.done:
                rounds.run()
        finally:
            search.notes |= rounds.notes()
        if network.costs or search.objective == network.weights.sum():
            search.revise(incumbent.value, without_idle_nodes(network, search.solution))


def _start(search: Search, incumbent: Incumbent) -> None:
    """Finds good solutions on the graph itself, and goes on if it is too large for a core."""
    network, clock = search.instance, search.clock
    if network.limits.k == 0:
        search.tighten(incumbent.offer(network.forced, "greedy"))
        return
    earliest, deadline = clock.elapsed + GREEDY_SECONDS, math.inf
    if search.time_limit is not None:
        deadline = max(earliest, clock.elapsed + GREEDY_SHARE * (search.time_limit - clock.elapsed))

    def expired() -> bool:
        return clock.elapsed > (earliest if search.done else deadline)

    evaluator = ReachEvaluator(network, expired)
    greedy, is_small = Greedy(evaluator), evaluator.is_quick(network.weights)
    for finder, solution in () if is_small else quick_solutions(network, search.rng):
        incumbent.offer(solution, finder)
        if search.proved:
            return
    if is_small or clock.elapsed + evaluator.least_seconds() < deadline:
        incumbent.offer(greedy.solve(), "greedy")
    if not (search.done or (is_small and greedy.is_exact)):
        descend(search, incumbent, to_the_end=not greedy.is_exact)


class Rounds:
    """Each round bounds and searches one core. The next adds the rows and columns it lacked."""

    def __init__(self, search: Search, incumbent: Incumbent, breeding: Parameters) -> None:
        self._search, self._incumbent, self._breeding = search, incumbent, breeding
        self._records: dict[str, float] = {}
        self._cores = self._branches = 0

    def run(self) -> None:
        """Returns when the search is done."""
        search, incumbent = self._search, self._incumbent
        selection = Selection(ReachEvaluator(search.instance, incumbent.expired), search.solution)
        while not search.done and (core := selection.core(search.solution)):
            self._cores += 1
            self._explore(core, selection)
            for solution in incumbent.forget_overrated():
                selection.add_rows(solution)

    def notes(self) -> dict[str, object]:
        """Returns what the result file says of the search."""
        found_by = self._incumbent.found_by
        notes = {"found_by": found_by, "cores": self._cores, "branches": self._branches}
        if self._search.advice:
            notes["winner"] = "advised" if found_by == "advised" else "unadvised"
            notes["populations"] = self._records
        return notes

    def _explore(self, core: Cover, selection: Selection) -> None:
        """Returns when the budget is spent, or the core is exhausted or has proved too small."""
        search, incumbent = self._search, self._incumbent
        multipliers = core.from_origin(selection.multipliers)
        proof = Proof(core, multipliers, incumbent, search.rng.spawn(1)[0])
        outside = whole(selection.price(core, proof.multipliers, proof.duals))
        search.tighten(max(proof.bound, outside))
        lacks_columns = outside - proof.bound > (proof.bound - incumbent.value) / 2
        if not (lacks_columns and self._cores <= PRICING_ROUNDS) and not self._is_over(proof):
            self._compete(proof, outside)
        self._branches += proof.branches
        if proof.is_complete and not incumbent.has_overrated and not search.done:
            selection.widen()
            search.spend()

    def _is_over(self, proof: Proof) -> bool:
        return self._search.done or self._incumbent.has_overrated or proof.is_complete

    def _compete(self, proof: Proof, outside: int) -> None:
        """Generations and branches share the work, at once if there are threads for it."""
        search, allowed = self._search, float(proof.work)

        def prove() -> None:
            proof.advance(lambda: proof.work >= allowed or self._is_over(proof))
            search.tighten(max(proof.bound, outside))

        populations = Populations(self._breeding, search, proof, self._incumbent)
        with populations, ThreadPoolExecutor(1) as pool:
            try:
                while not self._is_over(proof):
                    proving = pool.submit(prove) if search.threads > 1 else None
                    work = populations.step()
                    # Branching closes a gap of a few nodes, and hardly dents a wide one. Under
                    # a budget it always pays, since a few dear nodes make most of the gap.
                    gap = max(1, (proof.bound - self._incumbent.value) / proof.root.unit)
                    allowed += work * (4 if proof.duals.rate else min(4, 0.05 + 8 / gap**2))
                    if proving:
                        proving.result()
                    else:
                        prove()
                    search.spend()
            except BaseException:
                search.stop()
                raise
            finally:
                for side, record in populations.records.items():
                    self._records[side] = max(record, self._records.get(side, 0))
