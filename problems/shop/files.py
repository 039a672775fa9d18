"""The part of a shop problem that reads its inputs, and writes, reads and continues its plans.

`heurion solve shop.csv --out plan.xlsx` calls these methods of `ShopFiles`, in this order:

recognize: sees from the first rows that the file is a shop.
narrower: reads it, in `_read`, to learn which of the four problems it is. Tables go to
    `formats/from_tables.read`, and `formats/__init__` has the map from there on.
read: hands over that same shop. With `--problem` there is no guess, and the file is read here.
resume: with `--start`, matches the earlier plan to the shop.
dump, remarks: after the search, give the result's rows and the summary's lines.
exporter: gives the function in `formats/plans` that writes the plan.
"""

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from heurion.contracts import Match, Problem, option
from heurion.errors import InputError, InvalidSolution
from heurion.io.files import Source
from heurion.problems.shop import document, records
from heurion.problems.shop.arrays import MAX_HORIZON
from heurion.problems.shop.dispatching import DISPATCH, MACHINE, dispatch
from heurion.problems.shop.display import lateness
from heurion.problems.shop.display.changes import Changes
from heurion.problems.shop.display.wording import when
from heurion.problems.shop.formats import benchmarks, from_tables, pyjobshop
from heurion.problems.shop.formats.options import FileOptions
from heurion.problems.shop.formats.plans import table as plan_table
from heurion.problems.shop.formats.plans.workbook import as_xlsx
from heurion.problems.shop.formats.tables.timescale import read_option
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.objectives import Objective
from heurion.problems.shop.replanning import earlier_plan
from heurion.problems.shop.replanning.background import Background
from heurion.problems.shop.replanning.facts import Status
from heurion.problems.shop.replanning.freeze import evolve_whole
from heurion.problems.shop.validation import validate

KINDS = ("jsp", "fjsp", "fjsp-sdst", "shop")
WRITERS = {".csv": plan_table.as_csv, ".xlsx": as_xlsx}

_just_read: list[tuple[object, object, Shop]] = []
"""The input, the options and the shop of `narrower`, so that `read` need not repeat its work."""


def kind(shop: Shop) -> str:
    """Returns the name of the narrowest problem that takes this shop."""
    shop = Background.of(shop).shop
    if shop.extras or shop.labels.origin:
        return "shop"
    if shop.has_setups:
        return "fjsp-sdst"
    return "fjsp" if shop.flexible else "jsp"


def _is_model(given: Source | object) -> bool:
    return pyjobshop.is_model(given) or document.is_document(given)


@attrs.frozen
class ShopFiles(FileOptions, Problem[Shop, Schedule]):
    """The base class of the shop problems."""

    objective: tuple[str | Mapping[str, float], ...] | None = option(
        None, "What to minimise instead, the most important first: measures, or tables of weights."
    )
    pick: int | str | None = option(None, "The instance to read from a file that holds several.")

    @classmethod
    def recognize(cls, given: Source | object) -> Mapping[str, Match]:
        if isinstance(given, Shop):
            return {kind(given): Match.CERTAIN}
        try:
            match = Match.CERTAIN if _is_model(given) else from_tables.recognize(given)
        except InputError:  # it is no text, and `read` will say why
            return {"jsp": Match.POSSIBLE}
        if match or not isinstance(given, Source):
            return {"shop": match}
        return benchmarks.recognize(given)

    def narrower(self, given: Source | object) -> Sequence[str]:
        if self.name != "shop" or isinstance(given, Shop) or _is_model(given):
            return ()
        shop = self._read(given)
        _just_read[:] = [(given, self._file_options(), shop)]
        return KINDS[KINDS.index(kind(shop)) :]

    def read(self, source: Source) -> Shop:
        return self.adopt(source)

    def adopt(self, given: Any) -> Shop:
        last = _just_read.pop() if _just_read else None
        is_known = last and last[0] is given and last[1] == self._file_options()
        shop = last[2] if last and is_known else self._read(given)
        if KINDS.index(kind(shop)) > KINDS.index(self.name):
            has = "setup times" if shop.has_setups else "a choice of machines"
            has = " and ".join(shop.extras) or ("dates" if shop.labels.origin else has)
            cause = f"this shop has {has}, so it is {kind(shop)}, not {self.name}"
            raise InputError(cause, given.name if isinstance(given, Source) else None)
        return self._with_objective(shop)

    def _file_options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in attrs.fields_dict(FileOptions)}

    def _read(self, given: Any) -> Shop:
        is_file = isinstance(given, Source)
        if isinstance(given, Shop):
            shop = given if given.frozen else validate(given)
        elif pyjobshop.is_model(given):
            shop = pyjobshop.read(given)
        elif document.is_document(given):
            shop = document.read(given)
        elif not is_file or from_tables.holds_tables(given):
            if self.pick is not None:
                raise InputError("a table holds one shop, so problem.pick does not apply")
            return from_tables.read(given, self)
        else:
            shop = benchmarks.read(given, self.pick, self.name != "jsp")
        for path in self.side_tables():
            raise InputError("this table can only go with a table of operations", path)
        if not (now := self._moment(shop, "now")):
            return shop
        background = attrs.evolve(Background.of(shop), now=now)
        return background.remainder(background.progress, now)

    def _with_objective(self, shop: Shop) -> Shop:
        if not self.objective:
            return shop
        return evolve_whole(shop, objective=Objective.parse(self.objective))

    def _moment(self, shop: Shop, name: str) -> float | None:
        """Returns the option `now` or `freeze` in the shop's unit, counted from its tick 0."""
        value, origin = getattr(self, name), shop.labels.origin
        if value is None:
            return None
        if isinstance(value, str) != bool(origin):
            wanted = "a date and time" if origin else "a number, since this shop has no dates"
            raise InputError(f"problem.{name} must be {wanted}, not {value!r}")
        if origin:
            value = (read_option(name, value, self.day_first) - origin) / timedelta(minutes=1)
        if not 0 <= value <= MAX_HORIZON:
            raise InputError(f"problem.{name} must not be before the plan begins, or far beyond it")
        return round(float(value), 9)

    def dump(self, instance: Shop, solution: Schedule) -> Any:
        shop, schedule = instance.whole(solution)
        data, background = records.dump(shop, schedule, self.name == "shop"), Background.of(shop)
        status = background.status[schedule.sorted_by(schedule.start)]
        for row in np.flatnonzero(status).tolist():
            data["operations"][row]["status"] = Status(status[row]).name.lower()
        if background.tables and background.tables.fingerprint:
            data[plan_table.FINGERPRINT] = background.tables.fingerprint
        return data

    def load(self, instance: Shop, data: Any) -> Schedule:
        rows = self._rows(instance, data)
        return earlier_plan.load(instance, rows, self._moment(instance, "freeze"))

    def exporter(self, path: Path) -> Callable[[Shop, Schedule], bytes] | None:
        if write := WRITERS.get(path.suffix.lower()):
            return lambda instance, solution: write(*instance.whole(solution))
        if path.suffix.lower() in (".xls", ".xlsm", ".ods", ".tsv"):
            raise InputError("a plan is written as .xlsx or .csv", path)
        return None

    def start_needed_by(self) -> str | None:
        if self.freeze is not None:
            return "freeze"
        return "replan" if self.replan == "retime" else None

    def resume(self, instance: Shop, earlier: Source | Any) -> tuple[Shop, Schedule]:
        how = self.replan or ("improve" if self.objective else "repair")
        rows, freeze = self._rows(instance, earlier), self._moment(instance, "freeze")
        return earlier_plan.resume(instance, rows, freeze, how)

    def only_solution(self, instance: Shop) -> Schedule | None:
        return None if instance.operations else Schedule((), (), (), ())

    def keeps_start(self, instance: Shop) -> bool:
        return Background.of(instance).keeps_start

    def _rows(self, shop: Shop, given: Source | Any) -> earlier_plan.PlanRows:
        if isinstance(given, Source):
            return plan_table.read(given, shop.labels, self.day_first)
        rows = records.parse(given, shop.labels)
        try:
            status = [Status[row.get("status", "open").upper()] for row in given["operations"]]
        except (KeyError, AttributeError):
            raise InvalidSolution("a status is open, pinned, running or done") from None
        return earlier_plan.PlanRows(rows, status, given.get(plan_table.FINGERPRINT))

    def remarks(self, instance: Shop, solution: Schedule) -> Mapping[str, str]:
        shop, schedule = instance.whole(solution)
        lines: dict[str, str] = {}
        if shop.has_due_dates:
            part = solution.shop or instance
            rules = DISPATCH.builtin("edd"), MACHINE.builtin("eet")
            by_due_date = part.whole(dispatch(part, *rules))[1] if part.operations else None
            lines |= lateness.summary(shop, schedule, by_due_date)
        if shop.labels.origin:
            lines["ends"] = when(shop, schedule.end.max())
        if Background.of(shop).earlier and Background.of(shop).tables:
            lines |= Changes(shop, schedule).summary()
        return lines
