"""Heurion beside CP-SAT through PyJobShop on shop documents, with the same cores, in turn.

    python benchmarks/beside_pyjobshop.py FOLDER/tardiness/la16.json.gz FOLDER/factory/*-30.json.gz

A file's folder names its suite. Both minimise the first level of the objective. Three things favour
CP-SAT: building its model is off the clock, its setups may lie in closed time, and it is told a
horizon. Needs the extra `pyjobshop`.
"""

import argparse
from collections import defaultdict
from itertools import permutations
from pathlib import Path

import numpy as np
from pyjobshop import Model

import heurion
from heurion.pipeline.budget import available_cores
from heurion.problems.shop import GeneralShop
from heurion.problems.shop.arrays import NEVER, NONE
from heurion.problems.shop.calendars import open_windows
from heurion.problems.shop.formats.pyjobshop import MEASURES, NO_LIMIT
from heurion.problems.shop.retiming import lay_out

HORIZON = 1.5
"""Breaks are listed up to this multiple of the makespan of a plan by due date."""


def as_model(shop):
    """Returns the shop as a user of PyJobShop would state it."""
    if shop.unattended.any() or shop.option_calendar.any() or (shop.pin != NONE).any():
        raise SystemExit("this script states no partial attendance, modes' calendars or pins")
    model, horizon = Model(), NO_LIMIT
    if len(shop.calendars) > 1:
        by_due_date = lay_out(shop, np.argsort(shop.due[shop.job], kind="stable"), fill_gaps=True)
        horizon = int(HORIZON * by_due_date.end.max())

    def resource(calendar, available):
        edges = [0, *open_windows([shop.calendars[calendar]], horizon, available).ravel().tolist()]
        closed = zip(edges[::2], [*edges[1::2], horizon], strict=True)
        return model.add_machine([(begin, end) for begin, end in closed if begin < end])

    machines = list(map(resource, shop.machine_calendar, shop.opening.machine_time))
    workers = list(map(resource, shop.worker_calendar, shop.opening.worker_time))
    jobs = [
        model.add_job(int(weight), int(release), due_date=int(due if due < NEVER else NO_LIMIT))
        for weight, release, due in zip(shop.weight, shop.opening.job_time, shop.due, strict=True)
    ]
    pauses = ~shop.unbroken & (len(shop.calendars) > 1)
    tasks = [
        model.add_task(jobs[job], int(release), latest_end=horizon, allow_breaks=bool(may_pause))
        for job, release, may_pause in zip(shop.job, shop.release, pauses, strict=True)
    ]
    for option, machine in enumerate(shop.machine):
        for worker in shop.crews[shop.crew[option]] or [NONE]:
            needs = [of[n] for of, n in ((machines, machine), (workers, worker)) if n != NONE]
            model.add_mode(tasks[shop.owner[option]], needs, int(shop.duration[option]))
    arcs = shop.precedence
    for earlier, later, lag in zip(arcs.earlier, arcs.later, arcs.lag.tolist(), strict=True):
        model.add_end_before_start(tasks[earlier], tasks[later], lag)
    for machine in np.flatnonzero(shop.setup.any(axis=(1, 2))):
        for before, after in permutations(set(shop.owner[shop.machine == machine]), 2):
            if setup := int(shop.setup[machine, shop.family[before], shop.family[after]]):
                model.add_setup_time(machines[machine], tasks[before], tasks[after], setup)
    level = shop.objective.levels[0]
    model.set_objective(**{key: level[name] for key, name in MEASURES.items() if name in level})
    return model


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", nargs="+", type=Path)
    parser.add_argument("--ours", type=float, default=1, help="Heurion's seconds")
    parser.add_argument("--theirs", type=float, default=10, help="CP-SAT's seconds")
    parser.add_argument("--cores", type=int, default=available_cores())
    arguments = parser.parse_args()

    print(f"| Suite | Case | Heurion, {arguments.ours:g} s | CP-SAT, {arguments.theirs:g} s |")
    print("|---|---|--:|--:|")
    outcomes = defaultdict(list)
    for path in arguments.documents:
        ours = heurion.solve(path, time=arguments.ours, threads=arguments.cores).objective
        model = as_model(GeneralShop().read(heurion.Source.open(path)))
        theirs = model.solve(
            time_limit=arguments.theirs, display=False, num_workers=arguments.cores
        ).objective
        outcomes[path.parent.name].append(np.sign(ours - theirs))
        shown = f"{theirs:,.0f}" if np.isfinite(theirs) else "no schedule"
        case = path.name.partition(".")[0]
        print(f"| {path.parent.name} | {case} | {ours:,} | {shown} |", flush=True)
    for suite, signs in outcomes.items():
        better, equal, worse = (signs.count(sign) for sign in (-1, 0, 1))
        print(f"{suite}: Heurion is better on {better}, equal on {equal} and worse on {worse}")


if __name__ == "__main__":
    main()
