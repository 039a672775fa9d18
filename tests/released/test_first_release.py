"""What Heurion 0.1.0 showed and stored still works.

`manual/` has the Python examples of its manual, and `stored/` has files that it wrote. Never edit
either: a change that breaks them needs a migration.
"""

import runpy
import shutil
from pathlib import Path

import pytest

import heurion
from heurion.evolution import Evolution
from heurion.experiments import Experiment
from heurion.llm import Client

HERE = Path(__file__).parent
SETUPS = {"problem.setups": "setups.csv"}


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(HERE / "stored", tmp_path / "stored"))


@pytest.mark.parametrize("page", sorted(HERE.glob("manual/*.py")), ids=lambda page: page.stem)
def test_the_manuals_examples_run_unchanged(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert runpy.run_path(str(page), run_name="page")


@pytest.mark.usefixtures("stored")
class TestStoredFiles:
    @pytest.mark.parametrize("name", ["shop.json", "plan.csv", "plan.xlsx"])
    def test_a_shops_result_or_plan_is_checked_and_continued(self, name):
        assert heurion.check("shop.csv", name, settings=SETUPS) == 7
        worse = SETUPS | {"solver.name": "dispatch"}
        assert heurion.solve("shop.csv", settings=worse, start=name).trace[0][2] == 7

    def test_a_graphs_result_is_whole(self):
        result = heurion.Result.load("graph.json")
        assert (result.status, result.seed, result.pipeline["problem"]["k"]) == ("optimal", 1, 2)
        assert heurion.check("graph.csv", result) == 6

    def test_a_run_folder_opens_and_resumes_with_no_run_repeated(self):
        files = {path: path.read_bytes() for path in Path("run").rglob("seed-*.json")}
        assert [run.objective for run in Experiment.load("run").runs] == [12] * 4
        assert len(heurion.run("run.toml", "run", jobs=1).runs) == len(files) == 4
        assert all(path.read_bytes() == content for path, content in files.items())

    def test_an_evolution_opens_and_resumes_with_no_new_call(self):
        rule = Path("evolution/best.py").read_text()
        before = Evolution.load(Path("evolution"))
        assert (len(before.candidates), before.winner) == (4, 1)
        after = heurion.evolve("evolve.toml", "evolution", jobs=1)
        assert (after.winner, after.best.text) == (1, before.best.text)
        assert after.best.text in rule

    @pytest.mark.parametrize("folder", ["run", "evolution"])
    def test_a_folder_gets_its_report(self, folder):
        assert "dispatch" in heurion.report(folder).read_text("utf-8")

    def test_a_reply_cache_answers_in_the_models_place(self):
        class Parrot(heurion.LLMBackend):
            name = "parrot"

            def complete(self, request):
                pytest.fail("the model was asked again")

        requests = [heurion.Request("good morning"), heurion.Request("good night")]
        replies = Client(Parrot(), folder="replies").ask(requests)
        assert [reply.text for reply in replies] == ["GOOD MORNING", "GOOD NIGHT"]
