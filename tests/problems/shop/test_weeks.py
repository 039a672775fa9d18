"""Simulated weeks with random delays and breakdowns, replanned daily and judged by the minute."""

from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np
import pytest

import heurion
from heurion.problems.shop import build_shop

MONDAY = datetime(2027, 3, 22, 6)
MINUTE = timedelta(minutes=1)
MACHINES = [("machine", "work centre", "calendar", "operator needed")] + [
    (f"{centre}{n}", centre, "Days", need)
    for centre, need in (("A", "setup"), ("B", "all"))
    for n in (1, 2)
]
SHIFTS = [("Days", "Mon-Fri", "06:00", "18:00")]
OPERATORS = [(name, "Days", "A, B") for name in ("Ann", "Bob", "Cem")]


def open_minutes(machine, start, end, breakdowns):
    minutes = (start + n * MINUTE for n in range((end - start) // MINUTE))
    return sum(
        moment.weekday() < 5
        and 6 <= moment.hour < 18
        and not any(
            machine == name and since <= moment < until for name, since, until in breakdowns
        )
        for moment in minutes
    )


def rows_of(result):
    return {
        (row["job"], row["operation"]): row
        | {key: datetime.fromisoformat(row[key]) for key in ("start", "end")}
        for row in result.solution["operations"]
    }


def report(rng, plan, now, progress):
    """Adds what the floor reports: it follows the plan, but steps overrun, and then others wait."""
    blocked = set()
    for step, row in plan.items():
        needs = {row["job"], row["machine"], row["worker"]} - {None}
        if progress.get(step, {}).get("status") == "done" or row["start"] >= now:
            continue
        if step not in progress and needs & blocked:
            blocked |= needs
            continue
        is_done = row["end"] <= now and rng.random() > 0.15
        end = max(row["start"], row["end"] - int(rng.integers(30)) * MINUTE) if is_done else None
        progress[step] = {key: row[key] for key in ("job", "operation", "machine", "start")}
        progress[step] |= {"status": "done" if is_done else "running", "end": end}
        blocked |= set() if is_done else needs


@pytest.mark.parametrize("seed", range(4))
def test_a_week_of_delays_and_breakdowns(seed, tmp_path):
    rng = np.random.default_rng(seed)
    steps = [
        {"job": f"J{job}", "operation": step, "work centre": "AB"[rng.integers(2)]}
        | {"setup (min)": 20, "duration (min)": int(rng.integers(60, 400))}
        for job in range(12)
        for step in range(3)
    ]
    work = {(step["job"], str(step["operation"])): 20 + step["duration (min)"] for step in steps}
    orders = [{"job": f"J{job}", "due": MONDAY + timedelta(hours=9 * job)} for job in range(12)]
    tables = {"orders": orders, "machines": MACHINES, "shifts": SHIFTS, "operators": OPERATORS}
    progress, breakdowns, start = {}, [], None
    for day in range(4):
        now = MONDAY + timedelta(days=day, hours=int(rng.integers(12)) if day else 0)
        if day:
            report(rng, plan, now, progress)  # noqa: F821
            broken = MACHINES[1 + rng.integers(4)][0]
            breakdowns.append((broken, now, now + timedelta(hours=int(rng.integers(1, 30)))))
        facts = {"progress": list(progress.values()), "exceptions": breakdowns} if day else {}
        shop = build_shop(steps, now=now, **tables, **facts)
        out = tmp_path / f"{day}.{['xlsx', 'csv', 'json'][(seed + day) % 3]}"
        result = heurion.solve(shop, start=start, out=out, iterations=300, threads=1)
        assert heurion.check(shop, out) == result.objective
        plan, start = rows_of(result), out

        assert plan.keys() == work.keys()
        for step, row in plan.items():
            if fact := progress.get(step):
                assert (row["machine"], row["start"]) == (fact["machine"], fact["start"])
                assert row["end"] == fact["end"] if fact["end"] else row["end"] > now
            else:
                assert row["start"] >= now
            if not fact or not fact["end"]:
                worked = open_minutes(row["machine"], row["start"], row["end"], breakdowns)
                assert worked >= work[step] if fact else worked == work[step]
        for field, turn in (("job", "operation"), ("machine", "start")):
            queue = sorted(plan.values(), key=lambda row: (row[field], row[turn], row["end"]))
            assert all(a["end"] <= b["start"] for a, b in pairwise(queue) if a[field] == b[field])
