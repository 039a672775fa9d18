"""The time of one tabu search iteration by size of shop, and what rules add to it.

python benchmarks/shop_moves.py
"""

from time import process_time

import numpy as np

from heurion.plugins.shop_search.slots import TENURE, WEIGHT_UPDATE
from heurion.plugins.shop_search.walker import make_walker
from heurion.problems.shop import random_shop
from heurion.problems.shop.dispatching import DISPATCH, MACHINE, Dispatcher

SHOPS = [
    *(("JSP", size, {}) for size in [(15, 15), (20, 20), (50, 20), (100, 100), (1000, 100)]),
    ("FJSP", (20, 10), {"flexibility": 4}),
    ("FJSP-SDST", (20, 10), {"flexibility": 4, "longest_setup": 30}),
]
PLAIN = {
    "weight_update": WEIGHT_UPDATE.builtin("none"),
    "tenure": TENURE.compile("def tenure(random): return 6 + 7 * random"),
}
VARIANTS = {"no rules": PLAIN} | {
    name: {"weight_update": WEIGHT_UPDATE.builtin(name), "tenure": TENURE.builtin("tuned")}
    for name in WEIGHT_UPDATE.builtins
}


def microseconds(shop, start, rules, seed):
    walker = make_walker(shop, rules, np.random.default_rng(seed))
    walker.start(start.order, start.option)
    began, made = process_time(), 0
    while process_time() < began + 0.1:
        made += walker.advance(10**6)
    return 1e6 * (process_time() - began) / made


def main():
    print("Microseconds an iteration, and the share of the rate that rules cost")
    print("| Shop | Operations |", " | ".join(VARIANTS), "|")
    for kind, size, traits in SHOPS:
        shop = random_shop(1, *size, **traits)
        dispatcher = Dispatcher(shop, DISPATCH.builtin("fdd-wkr"), MACHINE.builtin("eet"))
        dispatcher.run()
        rounds = [
            [microseconds(shop, dispatcher.schedule(), rules, seed) for rules in VARIANTS.values()]
            for seed in range(5)
        ]
        plain, *others = np.median(rounds, axis=0)
        cells = [f"{plain:.2f}", *(f"{each:.2f} ({1 - plain / each:.0%})" for each in others)]
        print(f"| {kind} | {shop.operations:,} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
