"""PyJobShop's models are solved with its semantics, as its own solver confirms."""

import json
from itertools import pairwise, permutations

import numpy as np
import pytest
from pyjobshop import Model
from pyjobshop.solvers.ortools.CPModel import CPModel

import heurion
from heurion.problems.shop import GeneralShop, to_pyjobshop
from heurion.problems.shop.display.load import load_by_centre
from heurion.problems.shop.retiming import lay_out

EXACTLY = {"settings": {"solver.name": "cpsat"}, "threads": 1}
WEIGHTS = ("makespan", "tardy_jobs", "total_flow_time", "total_tardiness", "total_setup_time")


def random_model(seed):
    rng, model = np.random.default_rng(seed), Model()

    def number(stop, share=1.0):
        return int(rng.integers(stop)) if rng.random() < share else 0

    def breaks():
        return [
            (begin, begin + 1 + number(4)) for begin in (number(8), 12 + number(8)) if number(2)
        ]

    machines = [model.add_machine(breaks()) for _ in range(2)]
    demand = 1 + number(2)
    helpers = [
        (model.add_machine(breaks()), 0),
        (model.add_renewable(demand * (1 + number(2)) + number(demand), breaks()), demand),
        (model.add_consumable(100, breaks()), 3),
    ]
    jobs = [model.add_job(1 + number(3), number(5, 0.5), due_date=number(15)) for _ in range(3)]
    tasks = [
        model.add_task(job, number(9, 0.3), allow_breaks=bool(number(2)), allow_idle=not number(4))
        for job in [*jobs, jobs[0], jobs[1], None]
    ]
    for task in tasks:
        for machine in machines[number(2) :][: 1 + number(2)]:
            needs = [(machine, 0), *([helpers[number(3)]] if number(2) else [])][number(2, 0.2) :]
            model.add_mode(task, [each for each, _ in needs], 1 + number(5), [n for _, n in needs])
    for earlier, later in pairwise(rng.permutation(len(tasks))):
        if number(2):
            model.add_end_before_start(tasks[earlier], tasks[later], number(4, 0.4))
    for before, after in permutations(tasks, 2):
        model.add_setup_time(machines[0], before, after, number(6, 0.6))
    model.set_objective(**{f"weight_{name}": 1 + number(3) for name in rng.choice(WEIGHTS, 2)})
    return model


def is_feasible_for_pyjobshop(data, solution):
    theirs = CPModel(data)
    for task, variable in zip(solution.tasks, theirs.variables.task_vars, strict=True):
        theirs.model.add(variable.start == task.start)
        theirs.model.add(variable.end == task.end)
        theirs.model.add(variable.breaks == task.breaks)
        theirs.model.add(theirs.variables.mode_vars[task.mode] == 1)
    return theirs.solve(num_workers=1).objective == solution.objective


@pytest.mark.parametrize("seed", range(8))
def test_both_solvers_agree_and_ours_is_a_solution_of_theirs(seed):
    model = random_model(seed)
    result = heurion.solve(model, **EXACTLY)
    solution = to_pyjobshop(result, model)
    assert result.objective == solution.objective
    assert result.objective == model.solve(display=False, num_workers=1).objective
    assert is_feasible_for_pyjobshop(model.data(), solution)


def test_its_json_is_recognized_and_the_default_search_takes_it(tmp_path):
    data, path = random_model(0).data(), tmp_path / "model.json"
    path.write_text(data.to_json())
    result = heurion.solve(path, iterations=300, threads=1)
    assert heurion.check(data, result) == to_pyjobshop(result, data).objective
    assert is_feasible_for_pyjobshop(data, to_pyjobshop(result, data))


def test_a_fixed_start_and_an_earliest_end_are_kept():
    model = Model()
    machine = model.add_machine(name="Saw")
    for task in (model.add_task(None, 2, 2, name="a"), model.add_task(earliest_end=9, name="b")):
        model.add_mode(task, machine, 3)
    rows = heurion.solve(model, **EXACTLY).solution["operations"]
    assert [(row["operation"], row["start"]) for row in rows] == [("a", 2), ("b", 6)]


def test_one_message_names_all_that_we_cannot_honour():
    model = Model()
    job = model.add_job(deadline=50, due_date=9)
    machines = [model.add_machine(no_idle=True) for _ in range(3)]
    pool, stock = model.add_renewable(4), model.add_consumable(3)
    tasks = [model.add_task(job, optional=True), model.add_task(job), model.add_task(job)]
    for task, demand in zip(tasks, (1, 2, 3), strict=True):
        model.add_mode(task, [*machines, pool, stock], 2, [0, 0, 0, demand, 2])
    model.add_start_before_start(*tasks[:2])
    model.add_end_before_start(*tasks[1:], -1)
    model.set_objective(weight_total_earliness=1)
    with pytest.raises(heurion.InputError) as caught:
        heurion.solve(model)
    names = "deadline no_idle optional start_before_start earliness negative renewable consumable"
    assert all(name in str(caught.value) for name in [*names.split(), "more than one machine"])


@pytest.mark.parametrize(
    "damage", [{"modes": None}, {"tasks": [1]}, {"resources": [{}]}, {"jobs": [{"tasks": [-1]}]}]
)
def test_a_damaged_file_gets_a_message(tmp_path, damage):
    path = tmp_path / "model.json"
    path.write_text(json.dumps(json.loads(random_model(0).data().to_json()) | damage))
    with pytest.raises(heurion.InputError, match=r"model\.json"):
        heurion.solve(path)


def setup_over_a_break():
    """Work from 0 to 10, a setup up to 18 that spans a break of 5, and work up to 22."""
    model = Model()
    machine = model.add_machine([(10, 15)])
    first, second = model.add_task(), model.add_task()
    model.add_mode(first, machine, 10)
    model.add_mode(second, machine, 4)
    model.add_end_before_start(first, second)
    model.add_setup_time(machine, first, second, 8)
    return model


def test_the_load_leaves_out_the_part_of_a_setup_that_lies_in_a_break():
    shop = GeneralShop().adopt(setup_over_a_break())
    [load] = load_by_centre(shop, lay_out(shop, [0, 1]), np.array([0, 22])).values()
    assert load.tolist() == [[17, 17]]


def test_a_freeze_credits_the_part_of_a_setup_that_lay_in_a_break():
    model = setup_over_a_break()
    earlier = heurion.solve(model, iterations=10)
    later = heurion.solve(model, iterations=10, start=earlier, settings={"problem.freeze": 16})
    assert earlier.objective == later.objective == 10 + 8 + 4
