"""What a second thread is worth on generated shops: two for half the time, beside one, in turn.

    python benchmarks/threads.py [SAMPLE...]

A gain is by how much the search improves on one pass of the default dispatching rule.
"""

import sys

import numpy as np

import heurion
from heurion.problems.shop import random_factory, random_shop

SAMPLES = {  # how to draw a shop, how many, and one thread's seconds
    "400": (lambda seed: random_shop(seed, 20, 20), 6, 4),
    "10000": (lambda seed: random_shop(seed, 100, 100), 3, 10),
    "factory": (lambda seed: random_factory(seed, 1000, load=0.75, crews=seed % 2 == 1), 4, 10),
}


def main():
    print("| Sample | Gain of one thread, % | Two, for half the time | Ratio |")
    for name in sys.argv[1:] or SAMPLES:
        draw, count, seconds = SAMPLES[name]
        gains = []
        for shop in map(draw, range(101, 101 + count)):
            first = heurion.solve(shop, settings={"solver.name": "dispatch"}).objective
            ends = [heurion.solve(shop, time=seconds / n, threads=n).objective for n in (1, 2)]
            gains.append([100 * (1 - end / first) for end in ends])
        one, two = np.mean(gains, axis=0)
        print(f"| {name} | {one:.2f} | {two:.2f} | {two / one:.2f} |", flush=True)


if __name__ == "__main__":
    main()
