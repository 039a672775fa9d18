"""The decisions that the search over priorities leaves to rules."""

from pathlib import Path

from heurion import Output, Slot

_RULES = Path(__file__).parents[1] / "builtin_rules"

ORDER_FACTS = {
    "deadline": "when the order should end: its due date, or its earliest possible end if that is"
    " later; under an objective without due dates, an end that would improve the schedule",
    "room": "how long before its deadline the order would end if it had the shop to itself",
    "weight": "the order's weight, over that of the median job",
    "order_work": "the machine time of the whole order, with all the parts of an assembly",
    "congested_work": "as `order_work`, with each operation weighted by how long work waits at its"
    " machines in the dispatched schedule; the mean of those weights is 1",
    "mean_duration": "the shop's mean duration",
}
"""The inputs of both slots, which are known in advance."""

BOOKING_PRIORITY = Slot(
    "booking_priority",
    "Gives each operation its priority, once, for a search that follows dispatching in a shop with"
    " due dates, calendars or workers. That search builds schedules by booking the operations one"
    " by one, LOWEST priority first but never before a predecessor, each into the gap on any of its"
    " machines where it ends first. A booking never moves an earlier one.",
    {
        "latest_start": "the latest start that meets the deadline if the order never waits for a"
        " machine, given the calendars",
        "earliest_start": "the earliest start that releases and predecessors allow",
        "duration": "the operation's shortest duration",
        "machine_time_remaining": "the machine time from this operation to the end of its order",
        "usual_wait": "how long work waits at its machines in the dispatched schedule, on average",
        "dispatched_start": "its start in the dispatched schedule",
        "dispatched_lateness": "its order's end there less the deadline; negative if early",
        **ORDER_FACTS,
    },
    (Output("priority", "in units of time, lowest first", -1e17, 1e17),),
    _RULES / "booking_priority",
    default="evolved",
    candidates="all operations of the shop",
)

ORDER_SHIFT = Slot(
    "order_shift",
    "Makes one step of the search over priorities. Each order has an offset, at first 0, which is"
    " added to the `booking_priority` of all its operations. A step adds this rule's result to"
    " every order's offset, and books the whole shop anew. If the schedule is worse than before,"
    " the whole step is undone. Tabu search later goes on from the best schedule.",
    {
        "lateness": "the order's end in the present schedule less its deadline; negative if early",
        "offset": "its present offset",
        "steps": "the steps so far; a run has from some dozens to many thousands",
        "stagnation": "the steps since the last gain",
        "random": "a number in [0, 1), drawn for each order and step",
        "random2": "another such number",
        "random3": "a third one",
        "shared_random": "a number in [0, 1), drawn once a step for all orders",
        **ORDER_FACTS,
    },
    (Output("shift", "in units of time; negative to book the order sooner", -1e15, 1e15),),
    _RULES / "order_shift",
    default="evolved",
    candidates="all orders of the shop",
)
