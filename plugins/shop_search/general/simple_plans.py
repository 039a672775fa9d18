"""The schedules that a planner would script, so that the search starts from the best of them."""

from collections.abc import Iterable, Iterator

import numpy as np

from heurion import Rule
from heurion.problems.shop import urgency
from heurion.problems.shop.dispatching import DISPATCH, MACHINE
from heurion.problems.shop.dispatching.passes import around_pins
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.objectives import DUE_DATE_MEASURES
from heurion.problems.shop.retiming import lay_out

SHORTEST_FIRST = """
def dispatch(work_remaining, setup, weight):
    return (work_remaining + {setup_weight} * setup) / (weight + 1e-9)
"""
SHORTEST_SETUP = """
def dispatch(setup, due, horizon):
    return setup + min(due / (2 * horizon + 1), 0.5)
"""
APPARENT_COST = """
def dispatch(duration, now, setup, weight, latest_start, mean_duration):
    slack = max(latest_start - now, 0) / ({look_ahead} * mean_duration + 1)
    return log((duration + 1e-9) / (weight + 1e-9)) + slack + setup / {setup_scale}
"""
JOIN_FAMILY = """
def machine(expected_end, family_backlog, mean_duration):
    return expected_end + 30 * mean_duration * (family_backlog <= 0)
"""
LOOK_AHEADS = 1, 3, 30
"""No one look-ahead suits every shop, so these are tried beside that of the rule `atc`."""
SETUP_WEIGHTS = 1, 5
"""A setup also delays all that waits, so it can count for more than work does."""


def with_builtins(own: Rule, names: Iterable[str]) -> Iterator[Rule]:
    """Yields a dispatching rule, and then these built-in ones unless they are the same."""
    yield own
    yield from (rule for rule in map(DISPATCH.builtin, names) if rule.program != own.program)


def classic_rules(shop: Shop, own: Rule) -> Iterator[Rule]:
    """Yields the pipeline's dispatching rule, and the built-in ones for this objective."""
    names = ("atc", "slack", "edd") if _counts_each_job(shop) else ("slack", "evolved")
    return with_builtins(own, names)


def further_rules(shop: Shop) -> Iterator[Rule]:
    """Yields dispatching rules that put short jobs first, or keep families together."""
    texts = [SHORTEST_SETUP] if shop.has_setups else []
    if _counts_each_job(shop):
        weights = SETUP_WEIGHTS if shop.has_setups else SETUP_WEIGHTS[:1]
        texts += [SHORTEST_FIRST.format(setup_weight=weight) for weight in weights]
    if shop.objective.uses("weighted_tardiness"):
        scale = shop.setup.mean(where=shop.setup > 0) / 4 + 1 if shop.setup.any() else 1
        texts += [APPARENT_COST.format(look_ahead=each, setup_scale=scale) for each in LOOK_AHEADS]
    return map(DISPATCH.compile, texts)


def routings(shop: Shop, own: Rule) -> list[Rule]:
    """Returns the pipeline's machine rule, and with setups one that sends work to its family."""
    return [own, MACHINE.compile(JOIN_FAMILY)] if shop.flexible and shop.has_setups else [own]


def sorted_plans(shop: Shop) -> Iterator[Schedule]:
    """Yields schedules that book whole orders by work per weight, by due date, or by family."""
    if _counts_each_job(shop):
        work = urgency.order_totals(shop, urgency.machine_times(shop))
        for key in work / (urgency.weights(shop) + 1e-9), urgency.due_dates(shop):
            yield around_pins(shop, lay_out(shop, np.argsort(key, kind="stable"), fill_gaps=True))
    if shop.has_setups:
        family = np.maximum.reduceat(shop.family, shop.first_operation[:-1])[shop.job]
        yield around_pins(shop, lay_out(shop, np.argsort(family, kind="stable")))


def _counts_each_job(shop: Shop) -> bool:
    return any(map(shop.objective.uses, (*DUE_DATE_MEASURES, "flow_time")))
