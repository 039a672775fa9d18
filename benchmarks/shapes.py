"""Invented shops, each solved beside the simple methods that suit it. Exits 1 on any loss.

python benchmarks/shapes.py [NAME...] [--objective MEASURE] [--time SECONDS] [--seed N]
"""

import argparse

import attrs
import numpy as np
import simple_methods as simple

import heurion
from heurion.problems.shop import Shop
from heurion.problems.shop.model import Boundary

FOR_OBJECTIVE = {
    "makespan": [],
    "weighted_tardiness": [simple.earliest_due_date, simple.apparent_tardiness_cost],
    "max_lateness": [simple.earliest_due_date],
    "flow_time": [simple.shortest_first],
    "setup_time": [],
}
"""The simple methods that each objective adds to a shape's own."""


def shop_of(duration, centre=0, *, family=None, setup=None, release=None):
    """Builds a shop from durations by job, step and line, where 0 means that a line cannot do it.

    `centre` is each step's work centre. `family` is by job, or by job and step with -1 for none.
    """
    jobs, steps, lines = duration.shape
    can = duration > 0
    kept = can.any(axis=2)
    machine = np.broadcast_to(centre, (jobs, steps))[..., None] * lines + np.arange(lines)
    machines, more = int(machine.max()) + 1, {}
    if family is not None:
        more["family"] = np.broadcast_to(family.reshape(jobs, -1), (jobs, steps))[kept] + 1
        setup = np.broadcast_to(setup, (machines, *setup.shape[-2:]))
        more["setup"] = np.pad(setup * (1 - np.eye(setup.shape[1])), ((0, 0), (1, 0), (1, 0)))
    if release is not None:
        more["opening"] = Boundary(release, np.zeros(machines), np.zeros(machines))
    return Shop(
        first_operation=np.append(0, kept.sum(axis=1).cumsum()),
        first_option=np.append(0, can.sum(axis=2)[kept].cumsum()),
        machine=machine[can],
        duration=duration[can],
        machines=machines,
        **more,
    )


def shapes(seed):
    """Yields each shape's name, its shop and its simple methods."""
    rng = np.random.default_rng(seed)
    draw = rng.integers

    def alike(jobs, steps, lines, low=1, high=100):
        return draw(low, high, (jobs, steps, 1)).repeat(lines, axis=2)

    def routes(jobs, steps):
        return rng.random((jobs, steps)).argsort(axis=1)

    def families(jobs, count, low, high):
        return {"family": draw(count, size=jobs), "setup": draw(low, high, (count, count))}

    batching = [simple.by_family, simple.shortest_setup]

    yield "few-long-jobs", shop_of(alike(50, 1, 12, 200, 900)), [simple.longest_first]
    speeds = shop_of((alike(400, 1, 8, 20, 200) * rng.uniform(1, 4, 8)).astype(int))
    yield "old-and-new-machines", speeds, [simple.longest_first, simple.unload]
    can = rng.random((1000, 1, 25)) * np.linspace(1, 3, 25)
    can = can <= np.sort(can, axis=2)[..., 2:3]
    yield "qualified-machines", shop_of(alike(1000, 1, 25) * can), [simple.longest_first]
    duration = alike(3000, 1, 30) + draw(0, 30, (3000, 1, 30)) + draw(0, 40, 30)
    yield "unrelated-correlated", shop_of(duration), [simple.unload, simple.longest_first]
    moulds = families(600, 30, 40, 120)
    duration = alike(600, 1, 6, 2, 12) * draw(1, 4, (30, 1, 6))[moulds["family"]]
    yield "moulding", shop_of(duration, **moulds), [simple.whole_families, simple.shortest_setup]

    shop = shop_of(alike(300, 1, 1, 1, 10), family=np.arange(300), setup=draw(1, 500, (300, 300)))
    yield "asymmetric-tour", shop, [simple.split_tour]
    darker = np.subtract.outer(np.arange(60), np.arange(60))
    setup = np.where(darker < 0, 2 - darker // 4, 60 + darker)
    shop = shop_of(alike(900, 1, 3, 2, 20), family=draw(60, size=900), setup=setup)
    yield "light-to-dark", shop, [simple.split_tour, simple.shortest_setup]
    points = rng.random(400) + 1j * rng.random(400)
    setup = np.rint(300 * abs(np.subtract.outer(points, points)))
    shop = shop_of(alike(400, 1, 5, 5, 15), family=np.arange(400), setup=setup)
    yield "five-tours", shop, [simple.split_tour, simple.shortest_setup]
    shop = shop_of(alike(600, 1, 3, 2, 20), **families(600, 12, 20, 60), release=draw(0, 2400, 600))
    yield "arriving-families", shop, batching
    shop = shop_of(draw(10, 100, (800, 1, 6)), release=draw(0, 2500, 800))
    yield "arriving-unrelated", shop, [simple.most_work_remaining]

    yield "two-machine-flow", shop_of(alike(2000, 2, 1), np.arange(2)), [simple.johnson]
    yield "long-flow", shop_of(alike(500, 20, 1), np.arange(20)), [simple.neh]
    setups = {"family": np.arange(80), "setup": draw(1, 100, (10, 80, 80))}
    yield "flow-with-setups", shop_of(alike(80, 10, 1), np.arange(10), **setups), [simple.neh]
    shop = shop_of(alike(400, 6, 1, 1, 20), np.arange(6), **families(400, 15, 30, 90))
    yield "flow-of-families", shop, [simple.neh, *batching]
    duration = alike(150, 15, 1) * (rng.random((150, 15, 1)) < [[1], *[[0.6]] * 14])
    shop = shop_of(duration, np.arange(15))
    yield "skipped-stages", shop, [simple.neh, simple.most_work_remaining]
    shop = shop_of(draw(1, 100, (300, 4, 4)), np.arange(4))
    yield "unrelated-stages", shop, [simple.most_work_remaining]
    shop = shop_of(alike(80, 18, 1), np.tile(np.arange(6), 3))
    yield "re-entrant", shop, [simple.most_work_remaining]

    shop = shop_of(alike(150, 8, 1, 1, 20), routes(150, 8), **families(150, 8, 30, 60))
    yield "job-shop-of-families", shop, batching
    centre, paint = routes(300, 6), families(300, 12, 40, 80)
    paint["family"] = np.where(centre == 0, paint["family"][:, None], -1)
    yield "paint-booth", shop_of(alike(300, 6, 1, 1, 20), centre, **paint), batching
    parts = families(400, 20, 30, 90)
    duration, centre = alike(20, 6, 3, 2, 20)[parts["family"]], routes(20, 6)[parts["family"]]
    yield "repeated-parts", shop_of(duration, centre, **parts), batching
    shop = shop_of(draw(1, 100, (500, 8, 5)), routes(500, 8))
    yield "unrelated-work-centres", shop, [simple.most_work_remaining]
    shop = shop_of(alike(1500, 3, 4, 1, 12), np.arange(3), **families(1500, 40, 20, 50))
    yield "lines-of-families", shop, batching


def with_due_dates(shop, method, seed):
    """Gives the jobs weights, and due dates that are spread over the method's makespan."""
    rng, makespan = np.random.default_rng(seed), next(method(shop)).job_end.max()
    due = np.maximum(rng.uniform(0.2, 1, shop.jobs) * makespan, shop.opening.job_time)
    return attrs.evolve(shop, due=due, weight=rng.integers(1, 5, shop.jobs))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--objective", choices=FOR_OBJECTIVE, default="makespan")
    parser.add_argument("--time", type=float, default=2)
    parser.add_argument("--seed", type=int, default=1, help="of the shops")
    args, changes = parser.parse_args(), []
    print("| Shape | Operations | Best simple method | Its value | Heurion | Change, % |")
    for name, shop, methods in shapes(args.seed):
        if args.names and name not in args.names:
            continue
        if args.objective == "setup_time" and not shop.has_setups:
            continue
        if args.objective != "makespan":
            shop = with_due_dates(shop, methods[0], args.seed)
        theirs, method = min(
            (int(plan.measure(shop, args.objective)), method.__name__)
            for method in methods + FOR_OBJECTIVE[args.objective]
            for plan in method(shop)
        )
        settings = {"problem.objective": args.objective}
        ours = heurion.solve(shop, time=args.time, threads=1, seed=1, settings=settings).objective
        changes.append(100 * (ours - theirs) / max(abs(theirs), 1))
        cells = name, f"{shop.operations:,}", method, theirs, ours, f"{changes[-1]:.1f}"
        print("|", " | ".join(map(str, cells)), "| LOSS" if ours > theirs else "|", flush=True)
    print(f"Median change {np.median(changes):.1f}%, worst {max(changes):.1f}%")
    raise SystemExit(int(max(changes) > 0))


if __name__ == "__main__":
    main()
