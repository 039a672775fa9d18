"""The kernel's moves, their scores, and the inputs of rules, against naive versions."""

from itertools import groupby, pairwise, permutations

import numpy as np
import pytest
from support.odd_shops import odd_shop
from support.walks import started

from heurion.plugins.shop_search.slots import TENURE, WEIGHT_UPDATE
from heurion.plugins.shop_search.starts.johnson import Johnson
from heurion.problems.shop import random_shop


class Snapshot:
    """A walker's current schedule in plain lists. None stands for a machine's boundary."""

    def __init__(self, shop, walker):
        schedule = walker.graph.schedule()
        self.shop, self.makespan = shop, walker.graph.makespan
        self.option, self.machine = schedule.option, shop.machine[schedule.option]
        self.head, self.tail = schedule.start, walker.graph.tails()
        self.duration = shop.duration[schedule.option]
        self.sequences = [
            [op for op in schedule.order.tolist() if self.machine[op] == machine]
            for machine in range(shop.machines)
        ]
        self.operation = {node: op for op, node in enumerate(walker.graph.nodes.tolist())}

    def path(self, walker):
        critical = walker.scan.critical
        return [self.operation[node] for node in critical.nodes[: critical.length]]

    def arrival(self, op):
        if op in self.shop.first_operation:
            return self.shop.opening.job_time[self.shop.job[op]]
        return self.head[op - 1] + self.duration[op - 1]

    def remaining(self, op):
        return 0 if op + 1 in self.shop.first_operation else self.tail[op + 1]

    def setup(self, machine, first, second):
        shop = self.shop
        before = shop.opening.machine_family[machine] if first is None else shop.family[first]
        return 0 if second is None else shop.setup[machine, before, shop.family[second]]

    def through(self, machine, left, ops, right, duration):
        """The longest path through each of `ops`, if all other heads and tails stay as they are."""
        time = self.shop.opening.machine_time[machine]
        if left is not None:
            time = self.head[left] + self.duration[left]
        ends = []
        for first, op in pairwise([left, *ops]):
            time = max(self.arrival(op), time + self.setup(machine, first, op)) + duration[op]
            ends.append(time)
        time, paths = 0 if right is None else self.tail[right], {}
        for later, op in pairwise([right, *ops[::-1]]):
            time = max(self.remaining(op), time + self.setup(machine, op, later))
            paths[op] = ends.pop() + time
            time += duration[op]
        return paths

    def after(self, op, option, left):
        """The machines' sequences after a move."""
        sequences = [[other for other in each if other != op] for each in self.sequences]
        target = sequences[self.shop.machine[option]]
        target.insert(0 if left is None else target.index(left) + 1, op)
        return sequences

    def estimate(self, op, option, left, weight):
        machine = self.shop.machine[option]
        new = [None, *self.after(op, option, left)[machine], None]
        old = [None, *self.sequences[self.machine[op]], None]
        if option == self.option[op]:
            low, high = sorted([old.index(op), new.index(op)])
            ops = new[low : high + 1]
            paths = self.through(machine, new[low - 1], ops, new[high + 1], self.duration)
            return max(length + weight[other] for other, length in paths.items())
        duration = {op: self.shop.duration[option]}
        length = self.through(machine, left, [op], new[new.index(op) + 1], duration)[op]
        machine, first, second = self.machine[op], old[old.index(op) - 1], old[old.index(op) + 1]
        bridge = self.shop.opening.machine_time[machine]
        if first is not None:
            bridge = self.head[first] + self.duration[first]
        bridge += self.setup(machine, first, second) + (0 if second is None else self.tail[second])
        return max(length, bridge) + weight[op]


def acyclic(shop, sequences):
    queues, done = [list(each) for each in sequences], set()
    while ready := [
        queue
        for queue in queues
        if queue and (queue[0] in shop.first_operation or queue[0] - 1 in done)
    ]:
        done.update(queue.pop(0) for queue in ready)
    return len(done) == shop.operations


def listed(now, walker):
    """The kernel's moves as {(operation, option, machine predecessor): score}."""
    return {
        (now.operation[move["node"]], move["option"], now.operation.get(move["after"])): score
        for move, score in walker.scan.moves(walker.iteration)
    }


@pytest.mark.parametrize("seed", range(80))
def test_each_move_is_feasible_and_scored_as_a_naive_pass_scores_it(seed):
    shop = odd_shop(seed, 8, 4)
    # With an age of 0, a weight counts in full whatever is drawn for Eq. 2.
    walker = started(shop, seed, ["none", "def f(duration): return duration, 0"][seed % 2])
    walker.advance(1, target=-1)
    now = Snapshot(shop, walker)
    weight = np.asarray(walker.weights.weight)[walker.graph.nodes]
    for move, score in listed(now, walker).items():
        assert acyclic(shop, now.after(*move))
        assert score == now.estimate(*move, weight)


def naive_n7(now, path, critical):
    """Without setups, the first block's start and the last block's end are left alone."""
    blocks = [list(ops) for _, ops in groupby(path, lambda op: now.machine[op])]
    for index, block in enumerate(blocks):
        ends = {0, len(block) - 1}
        if now.shop.has_setups:
            ends = set(range(len(block)))
        elif index == 0 and critical.from_source:
            ends = {len(block) - 1}
        elif index == len(blocks) - 1 and critical.to_sink:
            ends = {0}
        sequence = [None, *now.sequences[now.machine[block[0]]]]
        for origin, target in permutations(range(len(block)), 2):
            if {origin, target} & ends:
                left = sequence[sequence.index(block[target]) - (target < origin)]
                yield block[origin], now.option[block[origin]], left


def surely_feasible(now, op, _, left):
    """Balas and Vazacopoulos's conditions, with strict inequalities."""
    sequence = [None, *now.sequences[now.machine[op]]]
    if sequence.index(left) > sequence.index(op):
        return now.tail[left] > now.remaining(op)
    right = sequence[sequence.index(left) + 1]
    return now.head[right] + now.duration[right] > now.arrival(op)


@pytest.mark.parametrize("seed", range(60))
def test_the_moves_within_blocks_are_those_of_n7(seed):
    shop = random_shop(seed, 9, 4, longest_setup=seed % 2 * 20)
    walker = started(shop, seed)
    walker.advance(seed)
    now = Snapshot(shop, walker)
    got = {str(now.after(*move)) for move in listed(now, walker)}
    path = now.path(walker)
    assert all(now.head[op] + now.tail[op] == now.makespan for op in path)
    assert (now.head[path[0]], now.tail[path[-1]]) == (0, now.duration[path[-1]])
    n7 = list(naive_n7(now, path, walker.scan.critical))
    assert got <= {str(now.after(*move)) for move in n7}
    assert got >= {str(now.after(*move)) for move in n7 if surely_feasible(now, *move)}


@pytest.mark.parametrize("seed", range(20))
def test_the_first_move_is_one_with_the_lowest_score(seed):
    shop = random_shop(seed, 8, 4, flexibility=2, longest=10**6)  # so one path is critical
    walker = started(shop, seed)
    scores = walker.scan.moves(walker.iteration)
    walker.advance(1)
    assert (walker.scan.move, min(score for _, score in scores)) in scores


def inputs_of_a_move(shop, walker):
    """Makes a move, and returns the moved node and what rules should have been told of it."""
    before, best, stagnation = Snapshot(shop, walker), walker.best_makespan, walker.stagnation
    walker.advance(1)
    now, move = Snapshot(shop, walker), walker.scan.move
    op, path = now.operation[move["node"]], now.path(walker)
    low, high = sorted([move["origin"], move["target"]])
    johnson = Johnson(shop)
    place = johnson.flow * johnson.places()[shop.job]
    gain = np.sum(place[op] - place[path[low : high + 1]])
    return move["node"], {
        "makespan": now.makespan,
        "previous_makespan": before.makespan,
        "best_makespan": best,
        "stagnation": stagnation + 1,
        "progress": 0.5,
        "passed": high - low,
        "johnson": gain if move["origin"] == low else -gain,
        "moved": 1,
        "critical": now.head[op] + now.tail[op] == now.makespan,
        "duration": now.duration[op],
        "head": now.head[op],
        "tail": now.tail[op] - now.duration[op],
        "mean_duration": shop.shortest.mean(),
        "path_length": len(path),
        "jobs": shop.jobs,
        "machines": shop.machines,
        "operations": shop.operations,
        "flexibility": len(shop.machine) / shop.operations,
    }


SHOP = random_shop(1, 9, 6, routing="two-stage", flexibility=2, longest=30)


@pytest.mark.parametrize(
    "name", sorted({*WEIGHT_UPDATE.inputs} - {"random", "weight", "t", "span"})
)
def test_the_weight_rule_gets_each_input(name):
    walker = started(SHOP, weights=f"def f({name}): return 100 + {name}")
    for _ in range(40):
        node, inputs = inputs_of_a_move(SHOP, walker)
        assert walker.weights.weight[node] == pytest.approx(100 + inputs[name])


@pytest.mark.parametrize("name", sorted({*TENURE.inputs} - {"random"}))
def test_the_tenure_rule_gets_each_input(name):
    walker = started(SHOP, tenure=f"def f({name}): return 100.01 + 8 * {name}")
    for _ in range(40):
        _, inputs = inputs_of_a_move(SHOP, walker)
        assert walker.last_tenure == int(100.01 + 8 * inputs[name])


@pytest.mark.parametrize(
    ("rule", "first", "later"),
    [
        ("def f(weight): return weight + 1", 1, lambda weight, age: weight + 1),
        ("def f(t): return min(t, 999), 3", 999, lambda weight, age: 3 + age),
        ("def f(span): return span, 0, 77", 6, lambda weight, age: 77),
    ],
)
def test_the_weight_rule_gets_back_what_it_returned(rule, first, later):
    walker, seen = started(SHOP, weights=rule), {}
    for iteration in range(60):
        walker.advance(1)
        move, weights = walker.scan.move, walker.weights.weight
        low, high = sorted([move["origin"], move["target"]])
        for node in (
            {move["node"], *seen}
            if walker.stagnation == 0
            else (walker.scan.critical.nodes[low : high + 1])
        ):
            weight, then = seen.get(node, (None, 0))
            assert weights[node] == (first if weight is None else later(weight, iteration - then))
            seen[node] = weights[node], iteration


def test_the_input_random_is_uniform():
    walker = started(SHOP, tenure="def f(random): return 5 + 4 * random")
    tenures = [walker.advance(1) and walker.last_tenure for _ in range(800)]
    assert np.bincount(tenures)[5:] == pytest.approx([200] * 4, rel=0.25)
