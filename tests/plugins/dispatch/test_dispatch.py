import numpy as np
import pytest
from support.odd_shops import earliest_starts, makespan, odd_shop

from heurion.problems.shop import Shop, random_shop
from heurion.problems.shop.dispatching import DISPATCH, MACHINE, Dispatcher


def dispatched(shop, rule, routing="eet"):
    dispatcher = Dispatcher(shop, rule, MACHINE.builtin(routing))
    value, schedule = dispatcher.run(), dispatcher.schedule()
    assert makespan(shop, schedule) == value == dispatcher.run()
    return schedule


def non_delay(shop, score):
    """The textbook scheme: the earliest possible start fixes the machine, and the rule chooses."""
    pending, ready = shop.first_operation[:-1].tolist(), [0] * shop.operations
    free, start = [0] * shop.machines, [0] * shop.operations
    while pending:
        now, machine = min((max(ready[o], free[shop.machine[o]]), shop.machine[o]) for o in pending)
        queue = [o for o in pending if shop.machine[o] == machine and ready[o] <= now]
        op = min(queue, key=lambda o: (score(o, ready[o]), o))
        start[op], free[machine] = now, now + shop.duration[op]
        pending.remove(op)
        if op + 1 not in shop.first_operation:
            pending.append(op + 1)
            ready[op + 1] = free[machine]
    return start


@pytest.mark.parametrize("rule", ["spt", "mwkr", "mopnr", "fifo", "fdd-wkr"])
@pytest.mark.parametrize("seed", range(3))
def test_classic_rules_give_the_textbook_schedule(rule, seed):
    shop = random_shop(seed, 8, 6)
    work = shop.duration.reshape(8, 6)
    left, done = work[:, ::-1].cumsum(1)[:, ::-1].ravel(), work.cumsum(1).ravel()
    score = {
        "spt": lambda op, _: shop.duration[op],
        "mwkr": lambda op, _: -left[op],
        "mopnr": lambda op, _: op % 6,
        "fifo": lambda _, arrival: arrival,
        "fdd-wkr": lambda op, _: done[op] / left[op],
    }[rule]
    assert dispatched(shop, DISPATCH.builtin(rule)).start.tolist() == non_delay(shop, score)


@pytest.mark.parametrize("seed", range(60))
def test_any_rule_gives_a_feasible_left_shifted_schedule(seed):
    shop, rng = odd_shop(seed), np.random.default_rng(seed)
    names = rng.choice(list(DISPATCH.inputs), 5, replace=False)
    rule = DISPATCH.compile(f"def f({', '.join(names)}): return sin({' + '.join(names)})")
    schedule = dispatched(shop, rule, ["eet", "spt"][seed % 2])
    assert schedule.start.tolist() == earliest_starts(shop, schedule.order, schedule.option)


def test_only_a_rule_that_uses_idle_can_wait():
    # On machine 1, a long operation is there at once, and a short one arrives at time 1.
    shop = Shop([0, 1, 3], [0, 1, 2, 3], [1, 0, 1], [10, 1, 1], 2)
    assert dispatched(shop, DISPATCH.builtin("spt")).start.tolist() == [0, 0, 10]
    patient = DISPATCH.compile("def f(duration, idle): return duration + idle")
    assert dispatched(shop, patient).start.tolist() == [2, 0, 1]


def test_a_rule_sees_the_machine_after_the_next():
    # Two jobs share machines 0 and 1, and then part: the second for the busier machine.
    shop = Shop([0, 3, 6], np.arange(7), [0, 1, 2, 0, 1, 3], [1, 1, 2, 1, 1, 5], 4)
    for sign, first in (("+", 0), ("-", 3)):
        rule = DISPATCH.compile(f"def f(second_machine_work): return {sign}second_machine_work")
        assert dispatched(shop, rule).order[0] == first


def test_eet_spreads_work_where_spt_does_not():
    shop = Shop([0, 1, 2], [0, 2, 4], [0, 1, 0, 1], [5, 6, 5, 6], 2)
    rule = DISPATCH.builtin("fifo")
    assert dispatched(shop, rule, "eet").option.tolist() == [0, 3]
    assert dispatched(shop, rule, "spt").option.tolist() == [0, 2]


def test_queues_longer_than_the_evaluator_are_ordered():
    shop = random_shop(1, 300, 1)
    for text in ("def f(duration): return duration", "def f(duration, now): return duration + now"):
        order = dispatched(shop, DISPATCH.compile(text)).order
        assert np.all(np.diff(shop.duration[order]) >= 0)


def test_a_late_pass_hurries_to_a_feasible_end():
    shop = random_shop(1, 3000, 5)
    dispatcher = Dispatcher(shop, DISPATCH.builtin("evolved"), MACHINE.builtin("eet"))
    assert dispatcher.run(lambda: 1) == makespan(shop, hurried := dispatcher.schedule())
    dispatcher.run()
    assert hurried.order.tolist() != dispatcher.schedule().order.tolist()
