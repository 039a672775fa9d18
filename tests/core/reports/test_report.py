import csv
import subprocess
import sys

import numpy as np
import pytest
from support import curve, knapsack
from support.evolving import Bench
from support.folders import write_runs
from support.pages import HOSTILE, browser, marks, settle, visit  # noqa: F401

import heurion
from heurion.evolution.history import FILE, Candidate, Evolution
from heurion.experiments.logbook import pack, signature


def table(folder, name):
    with (folder / "tables" / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def drawn_texts(page):
    charts = range(page.locator(".chart").count())
    return [{str(mark["text"]) for mark in marks(page, "text", chart)} for chart in charts]


def test_a_plugins_experiment_gets_every_figure(tmp_path, visit):  # noqa: F811
    for number in (1, 2):
        items = np.random.default_rng(number).integers(1, 99, (60, 2))
        np.savetxt(tmp_path / f"sack{number}.txt", items, "%d")
    experiment = heurion.run(
        {
            "problem": {"name": "knapsack", "instances": [str(tmp_path / "*.txt")]},
            "solver": {"decoder": "batch-prefix"},
            "budget": {"iterations": 8},
            "run": {"seeds": [1, 2]},
            "variants": {"plain": {"solver.name": "brkga"}, "advised": {"advisor.name": "random"}},
        },
        tmp_path / "out",
        jobs=1,
        registry=heurion.Registry([knapsack.__file__]),
    )
    page = visit(heurion.report(tmp_path / "out"))
    first = table(tmp_path / "out", "details")[0]
    assert float(first["Best"]) == max(run.objective for run in experiment.runs[:2])

    forest, curves, matrix, prior, network = drawn_texts(page)
    assert "advised vs plain" in forest
    assert {"plain", "advised", "Iterations"} <= curves
    assert {"value", "weight"} <= matrix & prior
    assert {"plain", "advised", "Best of these runs"} <= network

    page.locator("select").first.select_option("sack2")
    settle(page)
    assert marks(page, "area", 1)
    with page.expect_download() as download:
        page.click("a[download='details.tex']")
    assert download.value.path().read_bytes() == (tmp_path / "out/tables/details.tex").read_bytes()


def test_names_and_replies_stay_text(tmp_path, visit):  # noqa: F811
    rng = np.random.default_rng(0)

    def more():
        logbook = {"format": 1, "selected": [0, 99], "prior": pack(rng.random(5))}
        logbook["features"] = {name: pack(rng.integers(0, 2, 5)) for name in HOSTILE}
        logbook["trajectory"] = [[5, signature(rng.integers(0, 9, 4)).tobytes().hex()]]
        advice = {"features": HOSTILE, "alpha": [0.1] * 6, "reply": HOSTILE[0]}
        return {"advice": advice, "usage": {"authors": HOSTILE}, "notes": {"logbook": logbook}}

    runs = [(i, v, 1, int(rng.integers(5, 9)), more()) for i in HOSTILE[:2] for v in HOSTILE]
    page = visit(heurion.report(write_runs(tmp_path, [*runs, ("x", HOSTILE[0], 1, HOSTILE[1])])))
    assert page.locator("#summary td:first-child").all_inner_texts()[:5] == HOSTILE[:5]
    assert page.locator("#failures td").last.inner_text() == HOSTILE[1]
    assert page.locator("pre").first.text_content() == f"reply: {HOSTILE[0]}"
    assert all(set(HOSTILE[:5]) <= texts for texts in drawn_texts(page)[1:])
    assert table(tmp_path, "summary")[5]["Variant"] == "'" + HOSTILE[5]


@pytest.mark.parametrize(
    ("objectives", "notice"),
    [
        ([None, None], "0 failed and 2 have not finished"),
        (["crash", "crash"], "2 failed and 0 have not finished"),
        ([0, "crash"], "1 failed and 0 have not finished"),
    ],
)
def test_an_unfinished_folder_says_what_it_lacks(tmp_path, objectives, notice):
    write_runs(tmp_path, [("i", "a", 1, objectives[0]), ("i", "b", 1, objectives[1])])
    assert notice in heurion.report(tmp_path).read_text("utf-8")


def test_a_table_that_no_longer_applies_is_removed(tmp_path):
    heurion.report(write_runs(tmp_path, [("i", "a", 1, "crash")]))
    assert table(tmp_path, "failures")[0]["Error"] == "crash"
    heurion.report(write_runs(tmp_path, [("i", "a", 1, 5)]))
    assert not list(tmp_path.glob("tables/failures.*"))


def test_an_evolution_shows_its_winner_lineage_and_suggestions(tmp_path, visit):  # noqa: F811
    def answer(request):
        reply = curve.tinker(request.prompt, request.key)
        if "return" in reply:
            return reply.replace("* x", f"* x  # {HOSTILE[0]}")
        return reply + HOSTILE[1]

    bench = Bench(tmp_path, answer)
    evolution = bench.run()
    page = visit(heurion.report(bench.out))
    assert page.locator(".verdict").inner_text() == evolution.verdict
    assert page.locator("pre").first.text_content() == evolution.best.text
    assert HOSTILE[1] in page.locator("#suggestions td").last.inner_text()
    labels = [row["Label"] for row in table(bench.out, "suggestions")]
    assert labels == [suggestion.label for suggestion in evolution.suggestions]
    numbered = {mark["rule"] for mark in marks(page, "text", 1) if "rule" in mark}
    assert numbered == {candidate.number for candidate in evolution.lineage(evolution.best)}


def test_an_evolution_that_has_just_begun_is_reported(tmp_path):
    evolution = Evolution(["slot"], {}, candidates=[Candidate(0, 0, "start", [])])
    (tmp_path / FILE).write_text(evolution.to_json())
    assert "Not finished" in heurion.report(tmp_path).read_text("utf-8")


def test_another_folder_is_refused_and_left_alone(tmp_path):
    command = [sys.executable, "-m", "heurion", "report", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert "not a folder that `heurion run` or `heurion evolve` wrote" in done.stderr
    assert not list(tmp_path.iterdir())
