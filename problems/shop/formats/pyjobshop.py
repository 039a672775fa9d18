"""PyJobShop's models as shops, and our results as its solutions.

Reading goes through its JSON, so it needs no PyJobShop. The semantics are those of version 0.0.9.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import attrs

from heurion.errors import InputError, require, unknown
from heurion.io.files import Source
from heurion.io.stored import parse_json, plain
from heurion.io.tables import is_workbook
from heurion.problems.shop.builder import After, Mode, ShopBuilder
from heurion.problems.shop.calendars import Calendar, open_time
from heurion.problems.shop.model import Shop

if TYPE_CHECKING:
    from heurion.solving.result import Result

Fields = dict[str, Any]

NO_LIMIT = 2**42
"""PyJobShop's default for a latest time."""
TYPES = ("machine", "renewable", "consumable")
MEASURES = {
    "weight_makespan": "makespan",
    "weight_tardy_jobs": "late_jobs",
    "weight_total_flow_time": "flow_time",
    "weight_total_tardiness": "weighted_tardiness",
    "weight_total_setup_time": "setup_time",
}
HONOURED = {
    "jobs": {"name", "weight", "release_date", "due_date", "tasks"},
    # With the constraints and measures that we take, a task gains nothing by idling.
    "tasks": {"name", "job", "earliest_start", "earliest_end", "allow_idle", "allow_breaks"},
    "resources": {"name", "type", "capacity", "breaks"},
    "modes": {"name", "task", "resources", "duration", "demands"},
    "constraints": {"end_before_start", "setup_times"},
    "objective": set(MEASURES),
}
"""Any other field is refused by its name, unless it has its default."""


def is_model(given: Source | object) -> bool:
    """Whether this is a `Model`, a `ProblemData`, or a file of its `to_json`."""
    if not isinstance(given, Source):
        return any(cls.__module__.startswith("pyjobshop.") for cls in type(given).__mro__)
    if is_workbook(given) or not re.match(rb"\s*\{", given.utf8):
        return False
    return all(re.search(rb'"%b"\s*:\s*\[' % key, given.utf8) for key in (b"resources", b"tasks"))


def read(given: Source | Any) -> Shop:
    """Returns the shop of a model. Raises `InputError` with all that it has and we lack."""
    file = given.name if isinstance(given, Source) else None
    try:
        return _Translation(_fields(given)).shop()
    except InputError as error:
        raise InputError(error.cause, file, error.line) from None
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"this is no model of PyJobShop: {cause}", file) from None


def to_pyjobshop(result: "Result", model: Any) -> Any:
    """Returns a result as a `pyjobshop.Solution` of the solved `Model` or `ProblemData`."""
    pyjobshop, data = require("pyjobshop", "pyjobshop"), _problem_data(model)
    translation = _Translation(_fields(data))
    rows = {str(row["operation"]): row for row in result.solution["operations"]}
    if rows.keys() != set(translation.task_names.values()):
        raise InputError("this result is not of this model")
    tasks = []
    for task, name in translation.task_names.items():
        row = rows[name]
        machine, worker = (row.get(key) for key in ("machine", "worker"))
        start, end = row["start"], row["end"]
        for number, mode in translation.modes_of(task):
            holds = _is_among(machine, mode.machine) and _is_among(worker, mode.worker)
            if holds and open_time([translation.closed(number)], start, end) == mode.duration:
                break
        else:
            raise InputError("this result is not of this model")
        paused, resources = end - start - mode.duration, data.modes[number].resources
        tasks.append(pyjobshop.ScheduledTask(number, resources, start, end, 0, paused))
    return pyjobshop.Solution(data, tasks)


def _is_among(name: str | None, names: Any) -> bool:
    return name in (names or [None])


def _problem_data(model: Any) -> Any:
    return model.data() if hasattr(model, "data") else model


def _fields(given: Source | Any) -> Any:
    if isinstance(given, Source):
        return parse_json(given, "a model of PyJobShop")
    return json.loads(_problem_data(given).to_json(indent=None, default=plain))


class _Translation:
    """Holds a model's parts by their numbers, and decides what each resource becomes."""

    def __init__(self, model: Fields) -> None:
        self.model: Fields = {"constraints": {}, "objective": {}, "jobs": []} | model
        self.tasks, self.resources = (dict(enumerate(model[key])) for key in ("tasks", "resources"))
        self.task_names = dict(enumerate(_names(model["tasks"], "task")))
        self._setups = self.model["constraints"].get("setup_times", [])
        self.refused: dict[str, None] = {}
        self.modes: dict[int, dict[int, Fields]] = {task: {} for task in self.tasks}
        """For each task, the modes that its resources and its pinned start allow, by number."""
        for number, mode in enumerate(model["modes"]):
            if self._is_possible(number, mode):
                self.modes[mode["task"]][number] = mode
        self.units = self._units()
        """The names of the machines or workers that stand for each resource that can be scarce."""
        self.is_worker = self._roles()

    def shop(self) -> Shop:
        """Returns the shop, or raises `InputError`."""
        self._refuse_fields()
        releases = [self._release(task) for task in self.tasks]
        arcs = self.model["constraints"].get("end_before_start", [])
        if any(arc.get("delay", 0) < 0 for arc in arcs):
            self.refused["a negative delay"] = None
        if self.refused:
            raise InputError(f"Heurion cannot honour, in this model: {'; '.join(self.refused)}")

        weights = self.model["objective"]
        level = {MEASURES[name]: weight for name, weight in weights.items() if weight}
        builder = ShopBuilder([level or "makespan"])
        self._add_resources(builder)
        families = self._add_setups(builder)
        job_of = self._add_jobs(builder)
        names, after = self.task_names, defaultdict(list)
        for arc in arcs:
            earlier = After(names[arc["task1"]], job_of[arc["task1"]], arc.get("delay", 0))
            after[names[arc["task2"]]].append(earlier)
        for task, job in job_of.items():
            builder.add_operation(
                job,
                names[task],
                [mode for _, mode in self.modes_of(task)],
                after=after[names[task]],
                family=names[task] if task in families else None,
                release=releases[task],
                start=self._pin(task),
                pause=self.tasks[task].get("allow_breaks", False),
            )
        return attrs.evolve(builder.build(), setups_when_closed=True)

    def modes_of(self, task: int) -> Iterator[tuple[int, Mode]]:
        """Yields each of a task's possible modes, with its number."""
        for number, mode in self.modes[task].items():
            held = self._held(mode)
            by_role = {self.is_worker[resource]: self.units[resource] for resource in held}
            others = self._breaks([each for each in mode["resources"] if each not in held])
            calendar = others if others.closed else None
            machines, workers = by_role.get(False), by_role.get(True)
            yield number, Mode(mode["duration"], machines, workers, calendar=calendar)

    def closed(self, number: int) -> Calendar:
        """Returns the calendar with the breaks of all a mode's resources."""
        return self._breaks(self.model["modes"][number]["resources"])

    def _breaks(self, resources: Sequence[int]) -> Calendar:
        breaks = (self.resources[each].get("breaks", []) for each in resources)
        return Calendar(closed=[window for windows in breaks for window in windows])

    def _pin(self, task: int) -> int | None:
        start = self.tasks[task].get("earliest_start", 0)
        return start if self.tasks[task].get("latest_start") == start else None

    def _is_possible(self, number: int, mode: Fields) -> bool:
        pin, closed = self._pin(mode["task"]), self.closed(number).closed
        if closed and not mode["duration"]:
            self.refused["a duration of 0 on a resource with breaks"] = None
        if pin is not None and any(begin <= pin < end for begin, end in closed):
            return False
        return all(n <= self.resources[each].get("capacity", n) for each, n in _demands(mode))

    def _units(self) -> dict[int, list[str]]:
        demands: dict[int, dict[int, set[int]]] = {n: defaultdict(set) for n in self.resources}
        for task, modes in self.modes.items():
            for mode in modes.values():
                for resource, demand in _demands(mode):
                    demands[resource][task].add(demand)
        units = {}
        for number, name in enumerate(_names(self.model["resources"], "resource")):
            resource, by_task = self.resources[number], demands[number].values()
            if resource["type"] not in TYPES:
                raise InputError(unknown("type of resource", str(resource["type"]), TYPES))
            if resource["type"] == "machine":
                units[number] = [name]
            elif sum(map(max, by_task)) > resource["capacity"]:
                # If any so many tasks fit and no more, the resource is that many equal units.
                fitting = {resource["capacity"] // each for each in set().union(*by_task) if each}
                count = fitting.pop()
                if resource["type"] != "renewable":
                    self.refused[f"the consumable {name!r}, which can run out"] = None
                elif fitting:
                    self.refused[f"the renewable {name!r}, whose demands differ in size"] = None
                else:
                    numbered = [f"{name} #{n + 1}" for n in range(count)]
                    units[number] = numbered if count > 1 else [name]
        return units

    def _held(self, mode: Fields) -> list[int]:
        """Returns the resources that a mode keeps others from."""
        return [
            resource
            for resource, demand in _demands(mode)
            if resource in self.units
            and (self.resources[resource]["type"] == "machine" or (demand and mode["duration"]))
        ]

    def _roles(self) -> dict[int, bool]:
        """Splits the resources into machines and workers, such that no mode needs two of a kind."""
        partners: dict[int, set[int]] = defaultdict(set)
        for modes in self.modes.values():
            for held in map(self._held, modes.values()):
                for resource in held:
                    partners[resource].update(set(held) - {resource})
        with_setups = {each["machine"] for each in self._setups if each["duration"]}
        is_worker: dict[int, bool] = {}
        is_other = {n: self.resources[n]["type"] != "machine" for n in self.units}
        for first in sorted(self.units, key=lambda n: (n not in with_setups, is_other[n])):
            waiting = [] if first in is_worker else [(first, False)]
            while waiting:
                resource, role = waiting.pop()
                if resource not in is_worker:
                    is_worker[resource] = role
                    waiting += [(partner, not role) for partner in partners[resource]]
                if is_worker[resource] != role or (role and resource in with_setups):
                    cause = "modes that need more than one machine and one other resource at once"
                    self.refused[cause] = None
        return is_worker

    def _refuse_fields(self) -> None:
        for part, honoured in HONOURED.items():
            items = self.model[part] if isinstance(self.model[part], list) else [self.model[part]]
            for number, item in enumerate(items):
                is_pinned = part == "tasks" and self._pin(number) is not None
                for key in item.keys() - honoured - {"latest_start" if is_pinned else ""}:
                    if item[key] and item[key] != NO_LIMIT:
                        self.refused[f"{key} ({part})"] = None

    def _release(self, task: int) -> int:
        """Returns the earliest start, which for a task of fixed length covers its earliest end."""
        start, end = (self.tasks[task].get(key, 0) for key in ("earliest_start", "earliest_end"))
        modes = self.modes[task]
        if not modes:
            raise InputError(f"{self.task_names[task]!r} has no mode that is possible")
        durations = {mode["duration"] for mode in modes.values()}
        if end <= start + min(durations):
            return int(max(start, 0))
        has_breaks = any(self.closed(number).closed for number in modes)
        may_pause = has_breaks and self.tasks[task].get("allow_breaks")
        if len(durations) > 1 or may_pause or self._pin(task) is not None:
            cause = "earliest_end of a task whose length can vary or whose start is fixed"
            self.refused[cause] = None
        return int(max(end - min(durations), 0))

    def _add_resources(self, builder: ShopBuilder) -> None:
        for resource, names in self.units.items():
            add = builder.add_worker if self.is_worker[resource] else builder.add_machine
            for name in names:
                add(name, calendar=self._breaks([resource]))

    def _add_setups(self, builder: ShopBuilder) -> set[int]:
        """Adds the setups, in which each task is a family. Returns the tasks that have any."""
        last = {(s["machine"], s["task1"], s["task2"]): s["duration"] for s in self._setups}
        names, families = self.task_names, set()
        for (machine, before, after), duration in last.items():
            if duration and before != after:
                builder.add_setup(self.units[machine][0], names[before], names[after], duration)
                families |= {before, after}
        return families

    def _add_jobs(self, builder: ShopBuilder) -> dict[int, str]:
        """Returns each task's job. A task outside all jobs gets one of its own, with no weight."""
        jobs = self.model["jobs"]
        job_of: dict[int, str] = {}
        names = _names(jobs, "job")
        for name, job in zip(names, jobs, strict=True):
            release, due = job.get("release_date", 0), job.get("due_date")
            builder.add_job(name, release=release, due=due, weight=job.get("weight", 1))
            job_of |= dict.fromkeys(job["tasks"], name)
        for task, name in self.task_names.items():
            if task not in job_of:
                job_of[task] = f"{name} (no job)"
                builder.add_job(job_of[task], weight=0)
        return job_of


def _demands(mode: Fields) -> Iterator[tuple[int, int]]:
    return zip(mode["resources"], mode.get("demands") or [0] * len(mode["resources"]), strict=True)


def _names(items: Sequence[Fields], kind: str) -> list[str]:
    """Returns the items' own names if they tell them all apart, and otherwise numbers them."""
    names = [str(item.get("name", "")) for item in items]
    if all(names) and len(set(names)) == len(names):
        return names
    return [f"{kind} {number}" for number in range(len(items))]
