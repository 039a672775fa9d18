"""The decisions that dispatching leaves to rules. The kernel numbers the inputs in this order."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from heurion.problems.shop import urgency
from heurion.problems.shop.arrays import Indices, indices
from heurion.problems.shop.model import Shop
from heurion.rules import Output, Rule, Slot

_RULES = Path(__file__).parent / "builtin_rules"


def _next_duration(shop: Shop) -> ArrayLike:
    following = np.roll(shop.shortest, -1)
    following[shop.first_operation[1:] - 1] = 0
    return following


def _skew(shop: Shop) -> ArrayLike:
    work = shop.shortest.astype(np.float64)
    steps_left = shop.after(np.ones_like(work))
    moment = shop.after(work * (steps_left + 0.5)) + work * (steps_left + 0.5)
    return 0.5 - moment / np.maximum((shop.after(work) + work) * (steps_left + 1), 1)


def _bottleneck_work(shop: Shop) -> ArrayLike:
    cycle = shop.hours.cycles[shop.hours.machine_cycle]
    open_share = (cycle["worked_per_period"] + 1) / (cycle["period"] + 1)
    load = np.append(shop.load / open_share, 0)[shop.machine[shop.quickest]]
    return urgency.onward(shop, shop.shortest * (load / max(load.max(), 1)) ** 8)


FACTS: dict[str, tuple[str, Callable[[Shop], ArrayLike]]] = {
    "work_remaining": (
        "the job's remaining work, this operation included",
        lambda shop: shop.work_after + shop.shortest,
    ),
    "work_done": ("the job's work before this operation", lambda shop: shop.before(shop.shortest)),
    "operations_remaining": (
        "the job's remaining operations, this one included, and those of any assembly it feeds",
        lambda shop: 1 + urgency.onward(shop, np.ones(shop.operations)),
    ),
    "operations_done": (
        "the job's operations before this one",
        lambda shop: np.arange(shop.operations) - shop.first_operation[shop.job],
    ),
    "next_duration": ("the duration of the job's next operation, or 0", _next_duration),
    "skew": (
        "from -0.5 to 0.5: positive if the job's remaining work lies late in its route",
        _skew,
    ),
    "bottleneck_work": (
        "the job's work after this operation, each part weighted by the 8th power of its"
        " machine's total load over the greatest, both per open hour",
        _bottleneck_work,
    ),
    "release": ("the job's release time", lambda shop: shop.opening.job_time[shop.job]),
    "due": (
        "the due date of its job, or of the assembly that it feeds if that is earlier; 4e15 if"
        " there is none",
        urgency.due_dates,
    ),
    "weight": ("the weight of its job, or of the assembly that it feeds", urgency.weights),
    "latest_start": (
        "the latest start that meets that due date if the job never waits for a machine, given"
        " the calendars; so its slack is `latest_start` less the present time",
        urgency.latest_starts,
    ),
    "jobs": ("the number of jobs", lambda shop: shop.jobs),
    "machines": ("the number of machines", lambda shop: shop.machines),
    "flexibility": (
        "the mean number of machines that an operation may use",
        lambda shop: len(shop.machine) / shop.operations,
    ),
    "mean_duration": ("the shop's mean duration", lambda shop: shop.shortest.mean()),
    "machine_time_remaining": (
        "as `work_remaining`, but without outside work and lags, which occupy no machine",
        urgency.machine_time_onward,
    ),
    "order_work": (
        "the machine time of its whole order, with all the parts of an assembly",
        lambda shop: urgency.order_totals(shop, urgency.machine_times(shop)),
    ),
}
"""The inputs that are known in advance: what each means, and its value by operation."""


def tabulate_facts(shop: Shop, rule: Rule) -> tuple[NDArray[np.float64], Indices]:
    """Returns by operation the `FACTS` that a rule reads, and each column's number as an input."""
    names = [name for name in rule.reads if name in FACTS]
    table = np.empty((shop.operations, len(names)))
    for column, name in enumerate(names):
        table[:, column] = FACTS[name][1](shop)
    return table, indices([list(rule.slot.inputs).index(name) for name in names])


DISPATCH = Slot(
    "dispatch",
    "Builds a schedule for a shop in one pass. Whenever a machine is free and"
    " an operation is waiting for it, the rule scores each candidate, and the one with the LOWEST"
    " score runs next. The candidates are the waiting operations; a rule that uses `idle` is also"
    " offered those whose job is still running its previous operation.",
    {
        "duration": "the operation's duration on this machine",
        "arrival": "when its job is ready for it",
        "now": "the time of this decision",
        "idle": "how long the machine would wait for it; 0 if it has arrived",
        "setup": "the setup time that it would need",
        "queue": "the number of operations waiting for this machine",
        "machine_work": "the work that this machine has left, up to the end of the schedule",
        "next_backlog": "how long from now the job's next machine is busy with the work that it"
        " is running, has waiting or has on the way; 0 for a last operation",
        "next_machine_work": "the work that the job's next machine has left;"
        " 0 for a last operation",
        "second_backlog": "as `next_backlog`, for the machine after the next",
        "second_machine_work": "as `next_machine_work`, for the machine after the next",
        "mean_machine_work": "the mean over all machines of the work that they have left",
        "horizon": "a lower bound on the makespan, given the decisions so far",
        "delay": "how much later than its duration suggests it would end if it started now, because"
        " it waits for a worker or pauses while a calendar is closed",
        "worker_wait": "the part of `delay` before it could start, if it needs a worker; the"
        " machine would stand idle meanwhile",
        "free_workers": "how many of the workers who can do it are idle now; 1 if it needs none",
        "open_slack": "how long the machine is open from now until `latest_start`, which leaves out"
        " nights and weekends; negative if that is past",
        **{name: doc for name, (doc, _) in FACTS.items()},
    },
    (Output("score", "lowest first"),),
    _RULES / "dispatch",
    default="evolved",
    candidates="the operations that the machine may take next, in no special order; of a very long"
    " queue, only those that scored best on arrival",
)

MACHINE = Slot(
    "machine",
    "Chooses an operation's machine: in a flexible job shop when the job's previous operation"
    " starts, and in a shop with due dates, calendars or workers when it arrives. The rule scores"
    " each machine that can do it, and the LOWEST score wins.",
    {
        "duration": "the operation's duration on this machine",
        "arrival": "when its job is ready for it",
        "free": "when the machine finishes what it is running",
        "backlog": "the work that is waiting for the machine or on its way there",
        "setup": "the setup time from what the machine is running",
        "machine_work": "its backlog, plus its even share of the later operations that it can do",
        "expected_end": "when the operation would end here, after the backlog and the setup, given"
        " the calendars and the workers' present tasks",
        "alternatives": "the number of machines and modes that the operation can choose from",
        "urgent_backlog": "the part of the backlog that has an earlier `latest_start`",
        "family_backlog": "the part of the backlog after which it would need no setup",
        "first_end": "as `expected_end`, if it went ahead of the backlog",
        **{name: FACTS[name][0] for name in ("due", "weight", "latest_start", "mean_duration")},
    },
    (Output("score", "lowest first"),),
    _RULES / "machine",
    default="eet",
)
