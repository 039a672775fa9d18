"""A short, seeded run of the fuzzer, and what longer runs have found."""

import contextlib
import io
import json
import random
import re
import zipfile
from pathlib import Path

import pytest
from support.planning import OPERATIONS, WORKSHOP, refusal, solution, source, workbook

from heurion import InputError, InvalidSolution
from heurion.problems.shop import FlexibleJobShop, JobShop, SetupJobShop

SAMPLES = [
    "3 2\n0 3 1 2\n1 4 0 0\n0 1\n",
    "instance a\n2 2\n0 3 -1 -1\n1 4 -1 -1\n+++\ninstance b\n1 1\n0 1\n",
    "Nb of jobs\n2 2 11 22 9 9\nTimes\n3 2\n4 0\nMachines\n1 2\n2 1\n",
    "2 2 1.5\n2 1 1 3 2 1 4 2 5\n1 1 2 6\n1 9\n9 9\n0 2\n3 0\n",
    OPERATIONS.replace(",", ";") + "machine;from;Gear;Shaft\nSaw;Gear;-;2\n*;Shaft;3,5;\n",
    WORKSHOP,
    json.dumps({"data": [{"job": 0, "operation": 0, "machine": 1, "duration": 2}]}),
    workbook(Jobs=[line.split(",") for line in WORKSHOP.splitlines()]),
]
PIECES = [
    *"\n\n,,;\t \"'#*-.01129[]{}\0é²",
    *("", "", "-1", "9" * 15, "9" * 19, "1e99", "1e-99", "0.001", "1,000", "null", "nan", "=A1"),
    *("job", "machine", "from", "to", "setup", "family", "step", "start", "release", "Total"),
]


def damage(content, rng):
    data = content.encode() if isinstance(content, str) else content
    parts = re.findall(rb"\w+|\W", data) if rng.random() < 0.7 else data.splitlines(keepends=True)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(parts) + 1)
        new = rng.choice(parts) if parts and rng.random() < 0.4 else rng.choice(PIECES).encode()
        parts[at : at + rng.choice([0, 1, 1, 1, 3, 9999])] = [new]
    return b"".join(parts)


def exercise(data, rng):
    """Whatever is accepted can be planned, written and read back. The rest gets a message."""
    given, problem = source(data), SetupJobShop(pick="a" if b"instance" in data else None)
    for kind in (JobShop, FlexibleJobShop, SetupJobShop):
        kind.recognize(given)
    try:
        shop = problem.read(given)
    except InputError:
        return False
    first = (shop.labels.jobs[0], shop.labels.operations[0], shop.labels.machines[0], 0, 0)
    shop, schedule = problem.resume(shop, solution(first))
    makespan = problem.check(shop, schedule)
    assert problem.bound(shop) <= makespan
    plan = problem.exporter(Path("plan.csv"))(shop, schedule)
    assert problem.check(shop, problem.load(shop, source(plan))) == makespan
    with contextlib.suppress(InputError, InvalidSolution):
        problem.check(shop, problem.load(shop, source(damage(plan, rng))))
    with contextlib.suppress(InputError, InvalidSolution):
        frozen = SetupJobShop(freeze=rng.choice([None, 0, 2.5, 1e300]))
        problem.check(*frozen.resume(shop, source(damage(plan, rng))))
    return True


@pytest.mark.parametrize("sample", range(len(SAMPLES)))
def test_damage_ends_in_a_shop_or_a_message(sample):
    rng = random.Random(sample)
    assert exercise(source(SAMPLES[sample]).data, rng)
    assert not all([exercise(damage(SAMPLES[sample], rng), rng) for _ in range(60)])  # noqa: C419


def test_a_workbook_that_has_lost_its_sheets():
    content = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(SAMPLES[-1])) as old, zipfile.ZipFile(content, "w") as new:
        for name in old.namelist():
            if "worksheets/" not in name:
                new.writestr(name, old.read(name))
    assert "sheets is missing" in refusal(content.getvalue())
