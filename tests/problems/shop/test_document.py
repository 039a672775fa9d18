import copy
import json
from importlib.resources import files

import attrs
import jsonschema
import numpy as np
import pytest

import heurion
from heurion import InputError, InvalidSolution
from heurion.problems.shop import GeneralShop, Shop, document
from heurion.problems.shop.arrays import indices

SCHEMA = json.loads((files("heurion.problems.shop") / "assets/shop.schema.json").read_text())
WORKS = {
    "format": 1,
    "objective": ["weighted_tardiness", {"makespan": 1, "setup_time": 0.5}],
    "calendars": {"days": {"period": 24, "open": [[8, 16]]}},
    "machines": [
        {"name": "Paint", "calendar": "days", "setups": [{"from": "red", "to": "white", "time": 3}]}
    ],
    "workers": [{"name": "Ana", "calendar": "days"}],
    "jobs": [
        {
            "name": "Shaft",
            "operations": [
                {"name": "10", "family": "red", "modes": [{"machine": "Paint", "duration": 6}]}
            ],
        },
        {
            "name": "Pump",
            "due": 30,
            "weight": 2,
            "operations": [
                {
                    "name": "10",
                    "after": [{"job": "Shaft", "operation": "10", "lag": 1}],
                    "modes": [{"machine": ["Bench 1", "Bench 2"], "worker": "Ana", "duration": 2}],
                },
                {"name": "20", "modes": [{"duration": 1}]},
                {"name": "30", "family": "white", "modes": [{"machine": "Paint", "duration": 4}]},
            ],
        },
    ],
}
PLAN = [
    ("Shaft", "10", "Paint", None, 8, 14),
    ("Pump", "10", "Bench 1", "Ana", 15, 33),
    ("Pump", "20", None, None, 33, 34),
    ("Pump", "30", "Paint", None, 34, 38),
]


def rows(plan):
    fields = ("job", "operation", "machine", "worker", "start", "end")
    return {"operations": [dict(zip(fields, row, strict=True)) for row in plan]}


def changed(path, value):
    """The document with the value at a dotted path replaced."""
    result = part = copy.deepcopy(WORKS)
    *keys, last = (int(key) if key.isdigit() else key for key in path.split("."))
    for key in keys:
        part = part[key]
    part[last] = value
    return result


@pytest.mark.parametrize("solver", ["memetic", "dispatch", "brkga"])
def test_a_file_is_solved_with_every_measure(tmp_path, solver):
    (tmp_path / "works.json").write_text(json.dumps(WORKS))
    result = heurion.solve(tmp_path / "works.json", iterations=5, settings={"solver.name": solver})
    assert (result.problem, result.objective, result.status) == ("shop", 16, "optimal")
    assert result.objectives == {
        "makespan": 38,
        "weighted_tardiness": 16,
        "late_jobs": 2,
        "max_lateness": 8,
        "flow_time": 90,
        "setup_time": 3,
    }
    found = result.solution["operations"]
    found[1]["machine"] = "Bench 1"
    assert found == rows(PLAN)["operations"]


def test_a_solver_refuses_what_it_does_not_support():
    with pytest.raises(InputError, match=r"'ns4s' cannot solve this.*calendars"):
        heurion.solve(WORKS, iterations=5, settings={"solver.name": "ns4s"})


@pytest.mark.parametrize(
    ("given", "expected"), [("flow_time", 90), (["late_jobs + 2 * setup_time", "makespan"], 8)]
)
def test_the_objective_can_be_overridden(given, expected):
    assert heurion.solve(WORKS, iterations=5, objective=given).objective == expected


def test_the_checker_lists_every_broken_constraint():
    problem, shop = GeneralShop(), document.read(WORKS)
    plan = [PLAN[0], ("Pump", "10", "Bench 1", "Ana", 14, 17), ("Pump", "20", None, None, 17, 19)]
    with pytest.raises(InvalidSolution) as error:
        problem.check(
            shop, problem.load(shop, rows([*plan, ("Pump", "30", "Paint", None, 32, 36)]))
        )
    assert list(error.value.args) == [
        "operation '10' of job 'Pump' starts at 14, but the wait after operation '10' of job"
        " 'Shaft' ends at 15",
        "operation '20' of job 'Pump' runs from 17 to 19, but takes 1",
        "operation '30' of job 'Pump' starts at 32, but the setup of machine 'Paint' takes 3 of"
        " open time from 14",
    ]


def test_the_schema_has_the_keys_that_the_reader_takes():
    jsonschema.validate(WORKS, SCHEMA)
    for kind, (required, optional) in document.KEYS.items():
        described = SCHEMA if kind == "document" else SCHEMA["$defs"][kind]
        assert described.get("required", []) == required.split()
        assert set(described["properties"]) == {*required.split(), *optional.split()}


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("format", 2, "reads format 1"),
        ("objective", ["weighted_tardyness"], "did you mean 'weighted_tardiness'"),
        ("jobs.1.dew", 3, "job 'Pump': unknown key.*did you mean 'due'"),
        ("jobs.1.due", "2027-01-01", "job 'Pump': due must be a whole number"),
        ("jobs.1.weight", -1, "weight must be a number from 0"),
        ("jobs.1.name", "Shaft", "two operations named '10'"),
        ("jobs.0.operations.0.modes.0.duration", 1.5, "operation '10': duration must be a whole"),
        ("jobs.0.operations.0.modes.0.duration", True, "duration must be a whole"),
        ("jobs.0.operations.0.modes", [], "needs a mode"),
        ("jobs.0.operations.0.modes.0.machine", [], "list of machines is empty"),
        ("jobs.1.operations.0.after.0.job", "Shafts", "did you mean 'Shaft'"),
        ("machines.0.calendar", "day", "did you mean 'days'"),
        ("calendars.days.open", [[16, 8]], "ends before it begins"),
        ("calendars.days.period", None, "no period is always open"),
        ("workers", {"Ana": {}}, "workers must be a list"),
    ],
)
def test_a_fault_is_named_with_its_place(path, value, message):
    with pytest.raises(InputError, match=message):
        heurion.solve(changed(path, value), problem="shop", iterations=1)


def test_a_key_that_is_given_twice_is_not_lost(tmp_path):
    (tmp_path / "works.json").write_text(json.dumps(WORKS).replace('"due"', '"due": 1, "due"'))
    with pytest.raises(InputError, match="the key 'due' twice"):
        heurion.solve(tmp_path / "works.json")


def pinned_twice():
    result = changed("jobs.0.operations.0.start", 8)
    paint = {"name": "1", "start": 10, "modes": [{"machine": "Paint", "duration": 1}]}
    return result | {"jobs": [*result["jobs"], {"name": "Lid", "operations": [paint]}]}


def apart():
    result = changed("jobs.0.operations.0.modes.0.worker", "Bo")
    result["calendars"]["nights"] = {"period": 24, "open": [[22, 30]]}
    return result | {"workers": [{"name": "Bo", "calendar": "nights"}]}


def too_long():
    result = changed("jobs.0.operations.0.pause", False)
    result["jobs"][0]["operations"][0]["modes"][0]["duration"] = 9
    return result


@pytest.mark.parametrize(
    ("impossible", "message"),
    [
        (
            changed("jobs.0.operations.0.after", [{"job": "Pump", "operation": "20"}]),
            "cycle: .*'10' of job 'Pump' must precede .*'20' of job 'Pump', which must precede"
            " .*'10' of job 'Shaft'",
        ),
        (changed("calendars.days.open", []), "machine 'Paint' is never open"),
        (too_long(), "may not pause, and machine 'Paint' is never open for 9 at a stretch"),
        (apart(), "machine 'Paint' and worker 'Bo' are never open together"),
        (
            pinned_twice(),
            "'Shaft' and operation '1' of job 'Lid' are both pinned to machine 'Paint'",
        ),
        (changed("jobs.1.operations.1.start", 5), "pinned to 5, but .* no start before"),
        (changed("jobs.1.operations.1.start", 20), "pinned to 20"),
    ],
)
def test_an_impossible_shop_is_refused_with_the_cause(impossible, message):
    with pytest.raises(InputError, match=message):
        heurion.solve(impossible, iterations=300, threads=1)


def test_a_part_of_a_shop_keeps_every_column():
    shop = document.read(WORKS)
    part, options = shop.restrict(indices([1, 3]), shop.opening)
    assert (options.tolist(), part.labels.operations, part.labels.jobs) == (
        [1, 2, 4],
        ["10", "30"],
        ["Pump"],
    )
    kept = {"jobs": [1], "operations": [1, 3], "options": options}
    for field in attrs.fields(Shop):
        own, whole = getattr(part, field.name), getattr(shop, field.name)
        if field.metadata:
            assert np.array_equal(own, whole[kept.get(field.metadata["axis"], slice(None))])
        elif isinstance(own, np.ndarray):
            assert field.name in ("first_operation", "first_option", "setup")
