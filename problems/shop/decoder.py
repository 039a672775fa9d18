"""Random keys for shops."""

from typing import ClassVar

import attrs
import numpy as np

from heurion import CompiledDecoder, Search, option
from heurion.contracts.decoder import Kernel, Vector
from heurion.problems.shop import urgency
from heurion.problems.shop.arrays import NEVER
from heurion.problems.shop.dispatching import DISPATCH, MACHINE, Dispatcher
from heurion.problems.shop.dispatching._keys import DispatchKernel, TimetableKernel
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.problem import KINDS
from heurion.problems.shop.retiming import lay_out, make_timetable


@attrs.frozen
class PriorityDecoder(CompiledDecoder):
    """Schedules a shop with each operation's key as its priority.

    A plain shop is dispatched. In any other, the operations are placed one by one into the
    earliest gap, in the order of their latest starts as the keys shift them. A flexible shop has a
    further key for each option, which is added to its expected end.
    """

    name: ClassVar[str] = "priority"
    problems: ClassVar[tuple[str, ...]] = KINDS

    patience: float = option(
        0.5,
        "For how long, in mean durations, a machine may wait or set up for a better priority.",
        low=0.001,
    )

    def size(self, search: Search) -> int:
        """Returns one key for each operation and, in a flexible shop, each option."""
        shop: Shop = search.instance
        return shop.operations + (shop.options if shop.flexible else 0)

    def is_exact(self, search: Search) -> bool:
        """Whether the kernel's value is the objective. After a freeze it covers only a part."""
        return not search.instance.extras and not search.instance.frozen

    def kernel(self, search: Search) -> Kernel:
        """Returns a fresh dispatcher or timetable behind the decoders' binary interface."""
        shop: Shop = search.instance
        mean_duration = max(float(shop.shortest.mean()), 1.0)
        option_scale = 2 * mean_duration if shop.flexible else 0
        if not shop.extras:
            delay = DISPATCH.compile("def delay(idle, setup): return max(idle, setup)")
            dispatcher = Dispatcher(shop, delay, MACHINE.builtin("eet"))
            return DispatchKernel(dispatcher, self.patience * mean_duration, option_scale)
        latest = urgency.latest_starts(shop)
        typical = lay_out(shop, np.argsort(latest, kind="stable"), fill_gaps=True)
        span = float(typical.end.max(where=typical.end < NEVER, initial=1))
        priority = np.minimum(latest, latest.min() + 2 * span)
        timetable = make_timetable(shop, typical)
        return TimetableKernel(shop, timetable, priority, 2 * span, option_scale)

    def encode(self, search: Search, solution: Schedule) -> Vector:
        """Returns keys that rise along the schedule's order, and favour its options."""
        keys = np.ones(self.size(search))
        keys[solution.order] = np.linspace(0, 1, len(solution.order))
        if search.instance.flexible:
            keys[len(solution.order) + solution.option] = 0
        return keys
