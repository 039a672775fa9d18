"""Priority dispatching as a solver."""

from typing import ClassVar

import attrs

from heurion import Metaheuristic, Search, Slot, hookimpl
from heurion.problems.shop.dispatching import DISPATCH, MACHINE, Dispatcher
from heurion.problems.shop.problem import KINDS


@attrs.frozen
class Dispatch(Metaheuristic):
    """One pass of priority dispatching. It takes no randomness, and counts as one iteration."""

    name: ClassVar[str] = "dispatch"
    problems: ClassVar[tuple[str, ...]] = KINDS
    takes_advice: ClassVar[bool] = False
    slots: ClassVar[tuple[Slot, ...]] = (DISPATCH, MACHINE)

    def solve(self, search: Search) -> None:
        dispatcher = Dispatcher(search.instance, search.rules["dispatch"], search.rules["machine"])
        makespan = dispatcher.run(lambda: search.progress)
        search.spend()
        search.offer(makespan, dispatcher.schedule())


@hookimpl
def register_metaheuristics() -> list[type[Metaheuristic]]:
    return [Dispatch]
