import csv
import os
import shutil
import sys
from pathlib import Path

import pytest

import heurion
from heurion import HeurionError, InputError
from heurion.batch.locking import EXPERIMENT_FILE, claim
from heurion.experiments import Experiment


def rows(lab):
    with (lab.out / "results.csv").open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def beginnings(experiment):
    return {(run.label, run.seed): run.notes["began"] for run in experiment.runs}


def test_seeds_variants_and_instances_can_be_added_without_repeating_a_run(lab):
    first = beginnings(lab.run("[variants.x]"))
    lab.write("cases/d.txt", 40)
    second = beginnings(lab.run("[variants.x]\n[variants.y]", "run.seeds=[1, 2]"))
    assert first.items() < second.items()
    assert len(second) == len(rows(lab)) == 4 * 2 * 2


def test_a_narrower_command_loses_no_row(lab):
    text = "[variants.x]\n[variants.y]"
    lab.run(text, "run.variants=x")
    experiment = lab.run(text, "run.variants=y", "problem.instances=cases/a.txt")
    assert [run.label for run in experiment.runs] == ["a x", "a y", "b x", "c x"]
    assert len(rows(lab)) == 4


def test_an_instance_keeps_its_name_in_other_company(lab):
    lab.write("more/a.txt", 11)
    lab.run("[variants.x]", "problem.instances=*/a.txt")
    experiment = lab.run("[variants.x]\n[variants.y]", "problem.instances=more/a.txt")
    assert [run.label for run in experiment.runs] == ["cases/a x", "more/a x", "more/a y"]


def test_a_grid_can_gain_values_but_no_keys(lab):
    lab.run("[grid]\nproblem.scale = [1]")
    assert len(lab.run("[grid]\nproblem.scale = [2]").runs) == 6
    with pytest.raises(InputError, match="not change its keys"):
        lab.run("[grid]\nproblem.scale = [1]\nsolver.extra = [0]")


def test_a_deleted_result_is_computed_again(lab):
    before = lab.run()
    before.runs[1].path.unlink()
    assert len(beginnings(before).items() & beginnings(lab.run()).items()) == 2


@pytest.mark.parametrize(
    ("file", "assignments", "message"),
    [
        (None, ["budget.time=5"], "budget.time was unset and is now 5.0"),
        (None, ["solver.extra=1"], "solver.extra was 0 and is now 1"),
        ("cases/b.txt", [], "the instance b has changed"),
        ("cases/b.txt", ["variants.new.solver.extra=1"], "the instance b has changed"),
        ("number.txt", [], "solver.addend has changed"),
    ],
)
def test_changed_input_is_refused_and_leaves_the_folder_alone(lab, file, assignments, message):
    lab.write("number.txt", 1)
    lab.run('[solver]\naddend = "number.txt"')
    before = {path: path.read_bytes() for path in lab.out.rglob("*.*") if path.is_file()}
    if file:
        lab.write(file, 2)
    with pytest.raises(InputError, match=message):
        lab.run('[solver]\naddend = "number.txt"', *assignments)
    assert {path: path.read_bytes() for path in before} == before


def test_a_changed_plugin_file_is_refused(lab):
    lab.run()
    lab.write("toy_plugin.py", Path(lab.plugin).read_text() + "\n# edited")
    lab.registry = heurion.Registry(["toy_plugin.py"])
    with pytest.raises(InputError, match="plugin file has changed"):
        lab.run()


def test_a_rule_counts_by_what_it_computes(lab):
    def run(body):
        lab.write("rule.py", f"def rule(duration):\n    {body}\n")
        tables = {"solver.name": "dispatch", "rules.dispatch": "rule.py"}
        return heurion.run({"problem.instances": "ta01", **tables}, lab.out)

    run("return duration")
    assert len(run("return duration  # a comment").runs) == 1
    with pytest.raises(InputError, match="dispatch has changed"):
        run("return -duration")


def test_a_project_can_be_moved_and_resumed(lab, tmp_path_factory, monkeypatch):
    lab.write("number.txt", 1)
    text = '[solver]\naddend = "{data}/number.txt"\n[run]\ndata = "."'
    before = beginnings(lab.run(text))
    monkeypatch.chdir(shutil.copytree(".", tmp_path_factory.mktemp("elsewhere") / "project"))
    assert beginnings(lab.run(text)) == before


def test_failures_are_recorded_and_tried_again(lab):
    lab.write("cases/a.txt", "ten")
    with pytest.warns(UserWarning, match="failed"):
        experiment = lab.run("[solver]\nraise_on = 20")
    assert [run.instance for run in experiment.runs] == ["c"]
    assert {row["instance"]: row["error"] for row in rows(lab) if row["status"] == "failed"} == {
        "a": f"{Path('cases/a.txt')}, line 1: not a number",
        "b": "ZeroDivisionError: a fault in the plugin",
    }
    assert "in solve" in (lab.out / "runs/b/default/seed-1.error.txt").read_text()

    lab.write("cases/a.txt", 10)
    experiment = lab.run("[solver]\nraise_on = 20", "problem.instances=cases/[ac].txt")
    assert [run.instance for run in experiment.runs] == ["a", "c"]
    assert not experiment.failures


def test_names_stay_text_in_the_table_and_inside_the_folder(lab):
    lab.write("cases/=1+1.txt", 1)
    names = ["@x", "../../up", "Y", "y"]
    text = "".join(f'[variants."{name}"]\n' for name in names) + "[grid]\nsolver.extra = [-1]"
    experiment = lab.run(text, "problem.instances=cases/=*")
    first = rows(lab)[0]
    assert (first["instance"], first["variant"], first["solver.extra"]) == ("'=1+1", "'@x", "-1")
    assert [run.variant for run in experiment.runs] == names
    assert len({str(run.path).lower() for run in experiment.runs}) == 4
    assert len({run.path.resolve().parent.parent for run in experiment.runs}) == 1


def test_a_stored_run_is_an_ordinary_result(lab):
    run = lab.run("[solver]\nextra = 3").runs[0]
    assert run.result().solution == 3
    assert heurion.check("cases/a.txt", run.path, registry=lab.registry) == 13


def test_a_second_command_is_kept_out(lab):
    with claim(lab.out, EXPERIMENT_FILE), pytest.raises(HeurionError, match="another command"):
        lab.run()
    assert len(lab.run().runs) == 3


def test_someone_elses_table_is_not_overwritten(lab):
    lab.write("out/results.csv", "precious")
    with pytest.raises(InputError, match="choose another folder"):
        lab.run()
    assert (lab.out / "results.csv").read_text() == "precious"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("experiment.json", '{"format": 2}', "newer Heurion"),
        ("experiment.json", "[", "not the manifest"),
        ("runs/a/default/seed-1.json", "", "delete it to repeat the run"),
    ],
)
def test_a_damaged_or_newer_folder_is_named(lab, name, content, message):
    lab.run()
    lab.write(lab.out / name, content)
    with pytest.raises(InputError, match=message):
        Experiment.load(lab.out)


def test_a_variant_named_like_a_device_of_windows_gets_another_folder(lab):
    assert lab.run("[variants.aux]").runs[0].path.parent.name.startswith("aux~")


def test_a_table_that_a_spreadsheet_has_locked_stops_no_run(lab, monkeypatch):
    def open_unless_locked(path, *arguments, unlocked=Path.open, **keywords):
        if path.name == "results.csv":
            raise PermissionError
        return unlocked(path, *arguments, **keywords)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", open_unless_locked)
        lab.run()
    assert len((lab.out / "results.csv").read_text().splitlines()) == 1 + 3


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, names are always Unicode")
def test_a_file_whose_name_is_not_utf8_keeps_its_result(lab):
    lab.write(name := os.fsdecode(b"cases/caf\xe9.txt"), 40)
    assert lab.run().runs[-1].result().instance["name"] == name
