"""Compares the rules of the bin-packing and TSP examples on fresh instances."""

import runpy
from pathlib import Path

import numpy as np
from scipy.stats import wilcoxon

EXAMPLES = Path(__file__).parents[1] / "examples"
FIRST_SEED = 2**31  # evolutions draw their seeds below this


def compare(slot, score, published, count, instances):
    """Prints each rule's mean score, and how the evolved rule fares against the published one."""
    seeds = range(FIRST_SEED, FIRST_SEED + instances)
    rules = {name: slot.builtin(name) for name in (slot.default, published, "evolved")}
    scores = {
        name: np.array([score(r, seed, count) for seed in seeds]) for name, r in rules.items()
    }
    means = ", ".join(f"{name} {values.mean():.3f}" for name, values in scores.items())
    gain = scores[published] - scores["evolved"]
    record = f"{(gain > 0).sum()} wins, {(gain < 0).sum()} losses, p = {wilcoxon(gain).pvalue:.1g}"
    print(f"{slot.name}, {instances} of size {count}: {means}; {record}", flush=True)


def main():
    packing = runpy.run_path(EXAMPLES / "bin-packing" / "packing.py")
    tours = runpy.run_path(EXAMPLES / "tsp" / "tours.py")

    def excess(rule, seed, count):
        """Returns the bins used beyond the items' total size, in percent."""
        bound = np.ceil(packing["instance"](seed, count).sum() / packing["CAPACITY"])
        return 100 * (packing["bins_used"](rule, seed, count) / bound - 1)

    for count, instances in [(1000, 100), (5000, 100), (10_000, 30)]:
        compare(packing["SLOT"], excess, "funsearch", count, instances)
    for count, instances in [(20, 500), (50, 500), (100, 200), (200, 50)]:
        compare(tours["SLOT"], tours["tour_length"], "reevo", count, instances)


if __name__ == "__main__":
    main()
