"""The decisions that the tabu search leaves to rules. Kernels number the inputs in this order."""

from pathlib import Path

from heurion import Output, Slot

_RULES = Path(__file__).parent / "builtin_rules"

_OUTCOME = {
    "makespan": "the makespan after the move",
    "previous_makespan": "the makespan before the move",
    "best_makespan": "the trajectory's best makespan before the move",
    "stagnation": "iterations since that best was found",
    "progress": "the share of the search's budget that is spent, from 0 to 1",
    "passed": "how many operations the move passed; 0 for a change of machine",
    "johnson": "how much the move did for Johnson's order of the jobs: up to 1 for each operation"
    " that it put on the right side of the moved one, and down to -1 for each on the wrong side;"
    " ten or more times smaller where the jobs' routes share no direction",
    "random": "a number in [0, 1), drawn once a move",
}
_MEAN_DURATION = {"mean_duration": "the shop's mean duration, as a scale for times"}

WEIGHT_UPDATE = Slot(
    "weight_update",
    "Updates an operation's weight after each move of a tabu search for the makespan. A move"
    " shifts one critical operation past others on its machine, or to another machine. Its score,"
    " lowest first, is the greatest head + duration + tail + W over the operations that it"
    " reorders, where W = weight * max(1 - t / r, 0) and r is drawn from 1 to span. So a weight"
    " discourages moves that reorder its operation, and fades as t nears span. The rule runs for"
    " each operation that the move reordered, and after a new best makespan for all that have a"
    " weight.",
    {
        **_OUTCOME,
        "weight": "the operation's weight, in units of time; 0 at first",
        "t": "its age, which rises by 1 an iteration by itself; about 1e9 at first",
        "span": "the age at which its weight has faded; at first the number of operations a job",
        "moved": "1 for the operation that was moved, 0 for the others",
        "critical": "1 if it is on a critical path after the move, else 0",
        "duration": "its duration",
        "head": "its earliest start",
        "tail": "the longest path from its end to the end of the schedule",
        **_MEAN_DURATION,
    },
    (
        Output("weight", "the new weight", 0, 1e15),
        Output("t", "optional; the new age, where 0 gives the weight its full effect", 0, 1e9),
        Output("span", "optional; the new span", 1, 1e8),
    ),
    _RULES / "weight_update",
    default="none",
)

TENURE = Slot(
    "tenure",
    "Sets for how many iterations a move of a tabu search for the makespan may not be undone. A"
    " move shifts one critical operation past others on its machine, or to another machine.",
    {
        **_OUTCOME,
        "path_length": "the number of operations on the critical path",
        "jobs": "the number of jobs",
        "machines": "the number of machines",
        "operations": "the number of operations",
        "flexibility": "the mean number of machines that an operation may use",
        **_MEAN_DURATION,
    },
    (Output("tenure", "a number of iterations, rounded down", 0, 9999),),
    _RULES / "tenure",
    default="tuned",
)
