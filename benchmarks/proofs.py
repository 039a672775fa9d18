"""How soon the default search proves a shop optimal, on one thread. Needs the extra `ortools`.

    python benchmarks/proofs.py                       generated shops of up to 60 operations
    python benchmarks/proofs.py ta01 ta02 --time 60   these instances

The clock counts CPU time, so that a busy machine gives the same figures. Only the first proof pays
for importing OR-Tools, which takes about 0.3 s.
"""

import argparse
import time
from itertools import permutations, product

import numpy as np

import heurion
from heurion.contracts import clock
from heurion.problems.shop import Mode, ShopBuilder, factories, random_shop


def stages(rng, jobs, count, machines, families=0, unrelated=False):
    """Returns a shop whose jobs all pass the same stages of parallel machines."""
    builder, family = ShopBuilder(), rng.integers(max(families, 1), size=jobs)
    for stage in range(count):
        names = [f"{stage}.{machine}" for machine in range(machines)]
        setup = rng.integers(5, 40, (families, families))
        for name, pair in product(names, permutations(range(families), 2)):
            builder.add_setup(name, *pair, setup[pair])
        for job in range(jobs):
            durations = np.broadcast_to(rng.integers(1, 60, machines if unrelated else 1), machines)
            builder.add_operation(job, stage, map(Mode, durations, names), family=family[job])
    return builder.build()


SHAPES = {
    "job shop": lambda rng: random_shop(rng, 10, 6),
    "flexible": lambda rng: random_shop(rng, 10, 6, flexibility=3),
    "setups": lambda rng: random_shop(rng, 10, 6, longest_setup=40),
    "flexible, setups": lambda rng: random_shop(rng, 8, 4, flexibility=2, longest_setup=40),
    "due dates": lambda rng: factories.with_due_dates(rng, random_shop(rng, 10, 5)),
    "workers": lambda rng: factories.with_workers(rng, random_shop(rng, 6, 5, flexibility=2), 4),
    "factory": lambda rng: factories.random_factory(rng, 6),
    "flow shop": lambda rng: stages(rng, 12, 5, 1),
    "hybrid flow shop": lambda rng: stages(rng, 15, 3, 2),
    "unrelated machines": lambda rng: stages(rng, 60, 1, 5, unrelated=True),
    "one line, families": lambda rng: stages(rng, 30, 1, 1, 5),
    "three lines, families": lambda rng: stages(rng, 30, 1, 3, 4),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("instances", nargs="*")
    parser.add_argument("--time", type=float, help="by default, no limit is given")
    arguments = parser.parse_args()
    clock.perf_counter = time.process_time
    cases = {name: name for name in arguments.instances} or {
        f"{name} {seed}": draw(np.random.default_rng(seed))
        for (name, draw), seed in product(SHAPES.items(), (11, 12, 13))
    }
    proofs = []
    for name, instance in cases.items():
        result = heurion.solve(instance, time=arguments.time, threads=1)
        proofs += [result.seconds] if result.status == "optimal" else []
        print(
            f"{name:24} {result.objective:8} {result.bound:8} {result.seconds:6.2f} s", flush=True
        )
    print(f"{len(proofs)} of {len(cases)} proved, {sum(each <= 4 for each in proofs)} within 4 s")


if __name__ == "__main__":
    main()
