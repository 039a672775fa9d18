"""Folders that Heurion 0.1.0 wrote open and resume, whatever plugins and prompts have gained."""

import shutil
import sys
from pathlib import Path

import pytest
from support.curve import Inline

import heurion
from heurion.evolution import Evolution
from heurion.experiments import Experiment
from heurion.llm import AwaitingReplies
from heurion.pipeline import Settings


@pytest.fixture(autouse=True)
def released(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("released"), tmp_path / "copy"))
    monkeypatch.setattr("heurion.experiments.running.open_workers", Inline)
    monkeypatch.setattr(sys.modules[heurion.evolve.__module__], "open_workers", Inline)
    Inline.calls = 0


def test_a_run_folder_gains_a_seed_and_still_notices_a_change():
    before = Experiment.load("run").runs
    assert [(run.variant, run.objective) for run in before] == [("dispatch", 12), ("default", 11)]
    after = heurion.run("run.toml", "run", settings={"run.seeds": [1, 2]}).runs
    assert (after[::2], Inline.calls) == (before, 2)
    with pytest.raises(heurion.InputError, match=r"rules\.dispatch has changed\. "):
        heurion.run("run.toml", "run", settings={"variants.dispatch.rules.dispatch": "spt"})


def test_an_evolution_resumes_with_no_call_and_no_run():
    before = Evolution.load("evolution")
    assert "'due'" in before.candidates[2].error  # a repair's prompt quotes this message
    after = heurion.evolve("evolve.toml", "evolution")
    assert [c.error for c in after.candidates] == [c.error for c in before.candidates]
    assert (after.best.code, after.test, Inline.calls) == (before.best.code, before.test, 0)
    assert after.usage["cached"] == before.usage["calls"]


def test_an_evolution_goes_on_with_the_task_that_it_began_with():
    with pytest.raises(AwaitingReplies):
        heurion.evolve("evolve.toml", "evolution", settings={"evolve.evaluations": 5})
    prompt = next(Path("evolution/llm").glob("batch-*/01-*.prompt.md")).read_text()
    assert "No loops, lists or other functions." in prompt
    assert prompt.count("The shops are small.") == 1


def test_an_evolution_tells_an_improved_builtin_rule_from_another_one():
    with pytest.raises(heurion.InputError, match=r"rules\.machine has changed"):
        heurion.evolve("evolve.toml", "evolution", settings={"rules.machine": "spt"})
    assert heurion.evolve("evolve.toml", "evolution", settings={"rules.machine": "eet"}).winner


@pytest.mark.parametrize("record", ["evolution", "evolution/llm/replies.jsonl"])
def test_replies_alone_repeat_an_evolution(record):
    before = Evolution.load("evolution")
    settings = {"llm": {"name": "replay", "record": record}}
    after = heurion.evolve(Settings.read("evolve.toml").without("llm"), "again", settings=settings)
    assert [c.text for c in after.candidates] == [c.text for c in before.candidates]
    assert (after.best.code, after.test) == (before.best.code, before.test)
