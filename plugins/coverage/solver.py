"""Greedy, then rounds of bounding and breeding on a core of the instance."""

from concurrent.futures import ThreadPoolExecutor

import attrs

from heurion.contracts import Metaheuristic, option
from heurion.contracts.search import Search
from heurion.plugins.brkga.parameters import Parameters
from heurion.plugins.coverage.evaluator import ReachEvaluator
from heurion.plugins.coverage.greedy import Greedy
from heurion.plugins.coverage.incumbent import Incumbent
from heurion.plugins.coverage.populations import Populations
from heurion.plugins.coverage.proof import Proof, whole
from heurion.plugins.coverage.selection import Core, Selection
from heurion.problems.kddsp.graph import Nodes

PRICING_ROUNDS = 3
"""How often a core may be dropped unsearched, because dearer columns turned up outside it."""
GREEDY_SECONDS = 0.25
"""Greedy may take this long however little time is left. Cut short, it loses up to a tenth."""


@attrs.frozen
class Coverage(Metaheuristic):
    """BRKGA with marginal coverage and swaps, beside a Lagrangian bound that proves optima.

    It starts from the greedy solution. With an advisor, an advised and an unadvised population
    compete. An iteration is a generation, with a share of branch and bound.
    """

    name = "coverage"
    problems = ("kddsp",)

    population: int = option(12, "Individuals, each improved by swaps.", low=4, high=1000)

    def solve(self, search: Search) -> None:
        breeding = Parameters(
            population=self.population, elite=0.3, mutants=0.1, inheritance=0.6, restart=30
        )
        incumbent = Incumbent(search)
        rounds = Rounds(search, incumbent, breeding)
        try:
            incumbent.offer(_greedy(search), "greedy")
            if search.instance.k == len(search.instance.forced):
                search.tighten(incumbent.value)
            if not search.done:
                rounds.run()
        finally:
            search.notes |= rounds.notes()


def _greedy(search: Search) -> Nodes:
    earliest = search.clock.elapsed + GREEDY_SECONDS
    evaluator = ReachEvaluator(
        search.instance, lambda: search.done and search.clock.elapsed > earliest
    )
    return Greedy(evaluator).solve()


class Rounds:
    """Each round bounds and searches one core, and the next mends what that one lacked."""

    def __init__(self, search: Search, incumbent: Incumbent, breeding: Parameters) -> None:
        self._search, self._incumbent, self._breeding = search, incumbent, breeding
        self._records: dict[str, float] = {}
        self._cores = self._branches = 0

    def run(self) -> None:
        search, incumbent = self._search, self._incumbent
        selection = Selection(ReachEvaluator(search.instance, incumbent.expired), search.solution)
        while not search.done and (core := selection.core(search.solution)):
            self._cores += 1
            self._explore(core, selection)
            for solution in incumbent.forget_overrated():
                selection.add_rows(solution)

    def notes(self) -> dict[str, object]:
        found_by = self._incumbent.found_by
        notes = {"found_by": found_by, "cores": self._cores, "branches": self._branches}
        if self._search.advice:
            notes["winner"] = "advised" if found_by == "advised" else "unadvised"
            notes["populations"] = self._records
        return notes

    def _explore(self, core: Core, selection: Selection) -> None:
        """Returns when the budget is spent, or the core is exhausted or has proved too small."""
        search, incumbent = self._search, self._incumbent
        multipliers = core.cover.from_origin(selection.multipliers)
        proof = Proof(core.cover, multipliers, incumbent, search.rng.spawn(1)[0])
        outside = whole(selection.price(core, proof.multipliers))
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

        populations = Populations(self._breeding, search, proof.root, self._incumbent)
        with populations, ThreadPoolExecutor(1) as pool:
            try:
                while not self._is_over(proof):
                    proving = pool.submit(prove) if search.threads > 1 else None
                    work = populations.step()
                    # Branching closes a gap of a few nodes, and hardly dents a wide one.
                    gap = max(1, proof.bound - self._incumbent.value)
                    allowed += work * min(4, 0.05 + 8 / gap**2)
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
