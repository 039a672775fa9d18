"""The evolved rules for due dates beside the classic ones, paired and in turn, on one thread.

    python benchmarks/due_date_rules.py FOLDER/tardiness/*            one pass of dispatching
    python benchmarks/due_date_rules.py --time 5 --factories 30       the default search

Generated factories have seeds that no evolution has seen.
"""

import argparse

import numpy as np
from scipy.stats import wilcoxon

import heurion
from heurion.problems.shop import random_factory

CLASSIC_SEARCH = {"booking_priority": "classic", "order_shift": "classic"}
ORDERS = 300, 400, 600, 1000, 2000


def factories(count):
    rng = np.random.default_rng(2027)
    for number in range(count):
        orders, load, crews = ORDERS[number % len(ORDERS)], rng.uniform(0.6, 1), number % 2 == 1
        name = f"{orders} orders, load {load:.2f}{', crews' if crews else ''}"
        yield name, random_factory(rng, orders, load=load, crews=crews)


def tardiness(shop, seconds, rules):
    """Returns the value of one pass or of the search. Slots that are left out have the default."""
    settings = {"rules": rules} | ({} if seconds else {"solver.name": "dispatch"})
    return heurion.solve(shop, time=seconds, threads=1, settings=settings).objective


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--factories", type=int, default=0, help="how many to generate")
    parser.add_argument("--time", type=float, help="seconds of the default search")
    args, evolved, classic = parser.parse_args(), [], []
    names = ["atc"] if args.time else ["atc", "slack", "edd"]  # the search tries the others itself
    others = {"machine": "eet"} | (CLASSIC_SEARCH if args.time else {})
    print("Shop, evolved,", ", ".join(names))
    for name, shop in [*zip(args.files, args.files, strict=True), *factories(args.factories)]:
        evolved.append(tardiness(shop, args.time, {}))
        classic.append([tardiness(shop, args.time, {"dispatch": each} | others) for each in names])
        print(name, evolved[-1], *classic[-1], sep=", ", flush=True)
    ours, table = np.array(evolved), np.array(classic)
    for name, theirs in [*zip(names, table.T, strict=True), ("each shop's best", table.min(1))]:
        change = (ours - theirs) / np.maximum(theirs, 1)
        print(
            f"Against {name}: mean change {change.mean():+.1%}, median {np.median(change):+.1%},"
            f" {np.sum(change < 0)} wins, {np.sum(change > 0)} losses,"
            f" Wilcoxon p = {wilcoxon(change).pvalue:.1g}"
        )


if __name__ == "__main__":
    main()
