"""`heurion evolve FILES`, with no pipeline."""

import sys
from pathlib import Path

import numpy as np
import pytest
from support.curve import Inline

import heurion
from heurion import InputError
from heurion.cli import app
from heurion.evolution import Evolution

DAYS = ["2027-03-01", "2027-03-08", "2027-03-15"]
FILES = [f"orders {day}.csv" for day in DAYS]
BRIEF = {"problem.now": "{date} 06:00", "evolve.evaluations": 3, "evolve.variations": 2}


@pytest.fixture(autouse=True)
def weeks(tmp_path, monkeypatch):
    """Each week has two days of work, all due within its first."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys.modules[heurion.evolve.__module__], "open_workers", Inline)
    rng = np.random.default_rng(1)
    for name, day in zip(FILES, DAYS, strict=True):
        rows = [
            f"J{n},1,Saw,{rng.integers(2, 9)},{day} {rng.integers(10, 24)}:00" for n in range(9)
        ]
        Path(name).write_text("\n".join(["job,operation,machine,duration (h),due", *rows]))


def test_one_command_breeds_from_the_shops_default_rule_and_says_what_it_was_tested_on(capsys):
    sets = [word for key, value in BRIEF.items() for word in ("--set", f"{key}={value}")]
    app(["evolve", *FILES, "--out", "mine", *sets], standalone_mode=False)
    assert "none, with the evolver 'mutation'" in capsys.readouterr().out
    evolution = Evolution.load("mine")
    assert [evolution.pipeline["evolve"][split] for split in ("train", "test")] == [
        FILES[:1],
        FILES[2:],
    ]
    settings = {"problem.now": f"{DAYS[0]} 06:00", "solver.name": "dispatch"}
    default = heurion.solve(FILES[0], settings=settings)
    assert evolution.candidates[0].text.partition("def ")[2] in default.rules["dispatch"]
    assert f'"levels": [{float(default.objective)},' in Path("mine/evaluations.jsonl").read_text()
    assert heurion.solve(FILES[0], settings=settings | {"rules.dispatch": "mine/best.py"})


def test_the_verdict_counts_files_and_not_only_their_variations():
    better = {"rules.dispatch": "mwkr", "evolve.evaluations": 20}
    verdict = heurion.evolve(FILES, "mine", settings=BRIEF | better).verdict
    assert "on 2 test instances (variations of 1 held-out file)" in verdict


@pytest.mark.parametrize(
    ("files", "now", "message"),
    [
        (FILES[:2], "{date} 06:00", "at least 3 files, not 2"),
        (FILES, "2027-03-01 06:00", 'same day for all files.*"{date} 06:00"'),
        ([*FILES, "ta01"], "{date} 06:00", "ta01.*needs a date"),
    ],
)
def test_files_that_cannot_serve_are_refused_before_anything_is_written(files, now, message):
    with pytest.raises(InputError, match=message):
        heurion.evolve(files, "mine", settings=BRIEF | {"problem.now": now})
    assert not Path("mine").exists()
