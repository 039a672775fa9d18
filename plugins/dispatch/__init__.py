"""Priority dispatching as a solver."""

from typing import ClassVar

import attrs

from heurion import InputError, Metaheuristic, Search, Slot, hookimpl
from heurion.problems.shop.checker import faults
from heurion.problems.shop.dispatching import DISPATCH, MACHINE, dispatch
from heurion.problems.shop.objectives import evaluate
from heurion.problems.shop.problem import KINDS


@attrs.frozen
class Dispatch(Metaheuristic):
    """One pass of priority dispatching. It takes no randomness, and counts as one iteration."""

    name: ClassVar[str] = "dispatch"
    problems: ClassVar[tuple[str, ...]] = KINDS
    takes_advice: ClassVar[bool] = False
    slots: ClassVar[tuple[Slot, ...]] = (DISPATCH, MACHINE)

    def solve(self, search: Search) -> None:
        """Offers the schedule that the rules give."""
        shop, rules = search.instance, search.rules
        schedule = dispatch(shop, rules["dispatch"], rules["machine"], lambda: search.progress)
        search.spend()
        if shop.extras and (found := faults(shop, schedule)):
            raise InputError(
                f"one pass of dispatching gives no feasible plan: {found[0]}. The default solver"
                " may find one"
            )
        search.offer(evaluate(shop, schedule), schedule)


@hookimpl
def register_metaheuristics() -> list[type[Metaheuristic]]:
    return [Dispatch]
