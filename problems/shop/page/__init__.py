"""A schedule as one HTML file that a planner can work from, offline and without Python.

This module lays out the data, to which `annotations` adds the user's columns. The scripts
in `assets` draw it.
"""

import base64
import hashlib
import html
from collections.abc import Mapping, Sequence
from datetime import UTC
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np
from numpy.typing import NDArray

from heurion.charts.labels import short_labels, shortest_tags
from heurion.charts.saving import FAINT, INK, MUTED, to_json
from heurion.charts.specs import BLUE, RED
from heurion.problems.shop.arrays import NEVER, NONE
from heurion.problems.shop.display.timeline import JOB_COLOURS, OUTSIDE, SHADES, Timeline
from heurion.problems.shop.labels import Name
from heurion.problems.shop.model import Schedule, Shop

Annotations = Mapping[str, Mapping[str, Sequence[str]]]
"""The user's own columns by title, under "jobs", "operations" or "machines"."""

SCRIPTS = ("plan", "time", "views", "frame", "drawing", "panel", "state", "controls")
"""The scripts in `assets`, which are joined in this order into one module."""
LABEL_LENGTHS = (13, 28)
"""The characters of a row's name in a narrow and in a wide window."""
COLOURS = {"ink": INK, "muted": MUTED, "faint": FAINT, "accent": BLUE, "late": RED} | SHADES


def plan_page(
    shop: Shop, schedule: Schedule, title: str = "Plan", annotations: Annotations | None = None
) -> str:
    """Returns the page's HTML. The annotations are shown in its lists, and can be searched."""
    timeline, assets = Timeline(shop, schedule), files(__package__) / "assets"
    script = "\n".join((assets / f"{name}.js").read_text("utf-8") for name in SCRIPTS)
    return Template((assets / "plan.html").read_text("utf-8")).substitute(
        title=html.escape(title),
        heading=html.escape(timeline.heading()),
        subheading=html.escape(timeline.subheading()),
        colours=" ".join(f"--{name}: {colour};" for name, colour in COLOURS.items()),
        style=(assets / "plan.css").read_text("utf-8"),
        data=to_json(_data(timeline, annotations or {})),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _data(timeline: Timeline, annotations: Annotations) -> dict[str, Any]:
    """Returns what `plan.js` reads. Times are in ticks, and lists are columns."""
    shop, labels = timeline.shop, timeline.shop.labels
    calendars = np.union1d(shop.machine_calendar, shop.worker_calendar).tolist()
    return {
        "origin": labels.origin and 1000 * labels.origin.replace(tzinfo=UTC).timestamp(),
        "decimals": labels.decimals,
        "makespan": timeline.makespan,
        "firstTick": timeline.first_tick,
        "now": timeline.now,
        "words": {"job": timeline.noun, "outside": OUTSIDE, "now": timeline.now_caption},
        "colours": COLOURS | {"jobs": JOB_COLOURS},
        "closed": {each: timeline.closed(each) for each in calendars},
        "offHours": timeline.off_hours(),
        "machines": _names(labels.machines, annotations.get("machines"))
        | {"calendar": shop.machine_calendar, "available": shop.opening.machine_time},
        "workers": _names(labels.workers, None)
        | {"calendar": shop.worker_calendar, "available": shop.opening.worker_time},
        "jobs": _names(labels.jobs, annotations.get("jobs"))
        | {
            "first": shop.first_operation,
            "end": timeline.job_end,
            "due": [due if due < NEVER else None for due in shop.due.tolist()],
            "release": shop.opening.job_time,
            "weight": shop.weight,
        },
        "operations": _operations(timeline) | {"notes": _notes(annotations.get("operations"))},
        "arcs": shop.arcs and [shop.arcs.earlier, shop.arcs.later],
        "criticalPath": timeline.critical_path,
    }


def _operations(timeline: Timeline) -> dict[str, Any]:
    shop, start, end = timeline.shop, timeline.start, timeline.end
    numbers: dict[Name, int] = {}
    step = [numbers.setdefault(name, len(numbers)) for name in shop.labels.operations]
    operation, begin, stop = timeline.stretches.T
    paused = np.bincount(operation, stop - begin, shop.operations) < end - start
    return {
        "steps": list(map(str, numbers)),
        "step": step,
        "start": start,
        "length": end - start,
        "machine": timeline.machine,
        "worker": _compact(timeline.worker),
        "unattended": _compact(end - timeline.worker_end),
        "setup": _compact(timeline.setup),
        "setupLead": _compact(start - timeline.setup_start),
        "pinned": _compact((shop.pin != NONE).astype(int)),
        "outsideLane": _compact(timeline.outside_lane),
        "jobLane": _compact(timeline.job_lane),
        "stretches": timeline.stretches[paused[operation]],
    }


def _names(names: Sequence[Name], notes: Mapping[str, Sequence[str]] | None) -> dict[str, Any]:
    short = [short_labels(names, length) for length in LABEL_LENGTHS]
    texts = list(map(str, names))
    return {"name": texts, "labels": short, "tag": shortest_tags(names), "notes": _notes(notes)}


def _notes(columns: Mapping[str, Sequence[str]] | None) -> list[tuple[str, Sequence[str]]]:
    """Returns pairs, since a title such as `__proto__` is no safe key in JavaScript."""
    return list((columns or {}).items())


def _compact(column: NDArray[Any]) -> Any:
    """Returns a column, or its one value if that is the same throughout."""
    return column if np.ptp(column) else int(column[0])
