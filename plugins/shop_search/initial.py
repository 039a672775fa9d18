"""Schedules to start a trajectory from."""

from collections.abc import Mapping

import numpy as np

from heurion import Rule
from heurion.plugins.shop_search.johnson import Johnson
from heurion.problems.shop.dispatching import DISPATCH, Dispatcher
from heurion.problems.shop.model import Indices, Shop, indices


def random_start(shop: Shop, rng: np.random.Generator) -> tuple[Indices, Indices]:
    """Returns the paper's start, in which jobs take random turns on random machines."""
    turns = rng.permutation(shop.job)
    order = np.empty(shop.operations, np.int32)
    order[np.argsort(turns, kind="stable")] = np.arange(shop.operations)
    return order, rng.integers(shop.first_option[:-1], shop.first_option[1:], dtype=np.int32)


def paced_order(shop: Shop) -> Indices:
    """The operations as they would come if every job spread its work evenly over the schedule.

    Where hardly a job can afford to wait, that is close to the order of a good schedule, although
    its own makespan is poor.
    """
    work = np.bincount(shop.job, shop.shortest)[shop.job]
    pace = (shop.before(shop.shortest) + shop.shortest / 2) / np.maximum(work, 1)
    return indices(np.argsort(pace, kind="stable"))


class InitialSchedules:
    """Varied and fairly good schedules, dispatched in one of two ways with noise on each job.

    One way is the pipeline's rule. The other is Johnson's order of the jobs.
    """

    def __init__(self, shop: Shop, rules: Mapping[str, Rule]) -> None:
        self._shop = shop
        self._by_rule = Dispatcher(shop, rules["dispatch"], rules["machine"])
        self._by_job = Dispatcher(shop, DISPATCH.compile("def f(): return 0"), rules["machine"])
        self._johnson = Johnson(shop)

    def draw(self, rng: np.random.Generator) -> tuple[Indices, Indices]:
        """Returns the order and the options of a new schedule."""
        shop = self._shop
        if rng.random() < 0.5:
            dispatcher, bias = self._by_rule, rng.normal(0, 0.25, shop.jobs)[shop.job]
        else:  # the depth lets a job's first operations pass the last ones of those just ahead
            dispatcher = self._by_job
            bias = self._johnson.places(rng)[shop.job] + 0.25 * self._johnson.depth
        dispatcher.bias = bias
        if shop.flexible:  # quick options are favoured, since they leave room for the others
            noise = rng.exponential(shop.shortest.mean() / 2, len(shop.machine))
            dispatcher.option_bias = noise + 2 * shop.duration
        dispatcher.run()
        schedule = dispatcher.schedule()
        return schedule.order, schedule.option
