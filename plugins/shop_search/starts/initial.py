"""Schedules to start a trajectory from."""

from collections.abc import Mapping

import numpy as np

from heurion import Rule
from heurion.plugins.shop_search.starts.johnson import Johnson
from heurion.plugins.shop_search.walker import Start
from heurion.problems.shop.arrays import Indices
from heurion.problems.shop.dispatching import DISPATCH, Dispatcher
from heurion.problems.shop.model import Shop

STRETCH = 3
"""The time that a job is expected to take, as a multiple of its work."""
STAGED = 0.3
"""Where `Johnson.flow` is greater, the machines fall into an early and a late group."""


def random_start(shop: Shop, rng: np.random.Generator) -> Start:
    """Returns the paper's start, in which jobs take random turns on random machines."""
    turns = rng.permutation(shop.job)
    order = np.empty(shop.operations, np.int32)
    order[np.argsort(turns, kind="stable")] = np.arange(shop.operations)
    option = rng.integers(shop.first_option[:-1], shop.first_option[1:], dtype=np.int32)
    return Start(shop.precedence.repair(order), option)


def paced_order(shop: Shop) -> Indices:
    """Returns the operations as they would come if each job spread its work evenly over time.

    Where hardly a job can afford to wait, that is close to the order of a good schedule, although
    its own makespan is poor.
    """
    work = np.bincount(shop.job, shop.shortest)[shop.job]
    pace = (shop.before(shop.shortest) + shop.shortest / 2) / np.maximum(work, 1)
    return shop.precedence.sort(pace)


def follow_busiest_machine(shop: Shop, sequences: Indices, option: Indices) -> Start:
    """Returns a start in which each job takes its turn from the busiest machine that it visits.

    `sequences` lists the operations machine by machine, with no regard to the jobs' routes.
    """
    duration, machine = shop.duration[option], shop.machine[option]
    before, family = shop.family[np.roll(sequences, 1)], shop.family[sequences]
    busy = duration[sequences] + shop.setup[machine[sequences], before, family]
    load = np.bincount(machine[sequences], busy)
    end = np.cumsum(busy)[np.argsort(sequences)] - (np.cumsum(load) - load)[machine]
    anchor = np.lexsort((load[machine], shop.job))[shop.first_operation[1:] - 1][shop.job]
    done = shop.before(duration)
    return Start(shop.precedence.sort(end[anchor] + STRETCH * (done - done[anchor])), option)


def dispatch_on(shop: Shop, rules: Mapping[str, Rule], option: Indices) -> Start:
    """Returns the start that the pipeline's rule dispatches with these options."""
    dispatcher = Dispatcher(shop, rules["dispatch"], rules["machine"])
    dispatcher.option_bias = np.where(option[shop.owner] == np.arange(shop.options), 0, np.inf)
    dispatcher.run()
    return Start.of(dispatcher.schedule())


class InitialSchedules:
    """Varied and fairly good schedules, dispatched in one of two ways with noise on each job.

    One way is the pipeline's rule. The other is Johnson's order of the jobs.
    """

    def __init__(self, shop: Shop, rules: Mapping[str, Rule]) -> None:
        self._shop = shop
        self._by_rule = Dispatcher(shop, rules["dispatch"], rules["machine"])
        self._by_job = Dispatcher(shop, DISPATCH.compile("def f(): return 0"), rules["machine"])
        self._johnson = Johnson(shop)

    def draw(self, rng: np.random.Generator) -> Start:
        """Returns a new start."""
        shop, johnson = self._shop, self._johnson
        if not shop.objective.is_longest_path:
            dispatcher, bias = self._by_rule, rng.normal(0, 0.5, shop.jobs)[shop.job]
        elif rng.random() < 0.5:
            dispatcher, bias = self._by_rule, rng.normal(0, 0.25, shop.jobs)[shop.job]
        else:  # the depth lets a job's first operations pass the last ones of those just ahead
            places = johnson.balanced_places if johnson.flow > STAGED else johnson.places
            dispatcher, bias = self._by_job, places(rng)[shop.job] + 0.25 * johnson.depth
        dispatcher.bias = bias
        if shop.flexible:  # quick options are favoured, since they leave room for the others
            noise = rng.exponential(shop.shortest.mean() / 2, len(shop.machine))
            dispatcher.option_bias = noise + 2 * shop.duration
        dispatcher.run()
        return Start.of(dispatcher.schedule())
