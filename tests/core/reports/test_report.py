import csv
import re
import subprocess
import sys
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from support import curve, knapsack
from support.evolving import Bench
from support.folders import write_runs
from support.pages import HOSTILE, browser, marks, settle, visit  # noqa: F401

import heurion
from heurion.batch.locking import EVOLUTION_FILE
from heurion.charts.labels import short_labels
from heurion.evolution.history import Candidate, Evolution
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
    assert "['advised', 'vs plain']" in forest
    assert {"plain", "advised", "Iterations"} <= curves
    assert {"value", "weight"} <= matrix & prior
    assert {"plain", "advised", "Best of these runs"} <= network

    page.locator("select").first.select_option("sack2")
    settle(page)
    assert marks(page, "area", 1)
    with page.expect_download() as download:
        page.click("a[download='details.tex']")
    assert download.value.path().read_bytes() == (tmp_path / "out/tables/details.tex").read_bytes()


def test_every_figure_has_a_sensible_size_with_every_advisor(tmp_path, visit):  # noqa: F811
    nx.write_edgelist(nx.barabasi_albert_graph(60, 3, seed=1), tmp_path / "g.edges", data=False)
    np.savetxt(tmp_path / "prior.txt", np.linspace(0, 1, 60))
    advisors = {
        "file": {"path": str(tmp_path / "prior.txt")},
        "fixed": {"alphas": [0.2] * 5},
        "llm": {"example": False, "betas": False},
        "random": {},
        "rule": {},
        "tuned": {"trials": 1, "iterations": 1},
    }
    variants = {name: {"advisor": {"name": name, **more}} for name, more in advisors.items()}
    variants["llm"]["llm"] = {"name": "bench"}
    model = Bench(tmp_path, lambda _: "\n".join(f"alpha_{i} = 0.2" for i in range(1, 6)))
    pipeline = {
        "problem": {"name": "kddsp", "instances": [str(tmp_path / "g.edges")], "k": 4},
        "solver": {"name": "brkga", "decoder": "degree"},
        "budget": {"iterations": 3},
        "variants": variants,
    }
    assert not heurion.run(pipeline, tmp_path / "out", jobs=1, registry=model.registry()).failures
    page = visit(heurion.report(tmp_path / "out"))
    assert page.locator("h3:text('The prior') + figure option").count() == len(advisors)
    for figure in page.locator("figure").all():
        for choice in range(figure.locator("option").count()):
            figure.locator("select").select_option(index=choice)
            settle(page)
            drawing = figure.locator("svg.marks")
            assert 300 < int(drawing.get_attribute("width")) < 1200
            assert 150 < int(drawing.get_attribute("height")) < 1000


def test_long_names_hide_no_verdict_and_stay_distinct(tmp_path, visit):  # noqa: F811
    variants = [f"tabu search with a tenure of {n} and all of the evolved weights" for n in (5, 9)]
    instances = [f"the_shop_of_the_northern_plant_in_week_{week}" for week in (1, 2)]
    runs = [
        (i, v, s, 9 + s * variants.index(v)) for i in instances for v in variants for s in (1, 2)
    ]
    page = visit(heurion.report(write_runs(tmp_path, runs)))
    legend = [text for text in drawn_texts(page)[1] if text.startswith("tabu")]
    assert sorted(re.findall(r"\d", "".join(legend))) == ["5", "9"]

    def right_edge(selector):
        edges = "all => Math.max(...all.map(each => each.getBoundingClientRect().right))"
        return page.locator(selector).evaluate_all(edges)

    page.set_viewport_size({"width": 380, "height": 800})
    assert 0 < right_edge("td:text('too few')") <= 380
    page.set_viewport_size({"width": 700, "height": 1000})  # A4, within its margins
    page.emulate_media(media="print")
    assert right_edge("table, svg.marks") <= 700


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
    assert all(set(HOSTILE[3:5]) <= texts for texts in drawn_texts(page)[1:])
    assert short_labels(HOSTILE)[0] in drawn_texts(page)[1]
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
    assert page.locator("#start").text_content() == evolution.candidates[0].text
    *ancestors, best = evolution.lineage(evolution.best)
    for ancestor, line in zip(ancestors, page.locator("summary:text('Rule')").all(), strict=True):
        assert f"a gain of {ancestor.fitness:+.2f}%" in line.inner_text()
    heights = {mark["rule"]: mark["at"][1] for mark in marks(page, "text", 1) if "rule" in mark}
    assert set(heights) == {0, best.number, *(ancestor.number for ancestor in ancestors)}
    assert all(lower - upper > 12 for upper, lower in pairwise(sorted(heights.values())))


def test_an_evolution_that_has_just_begun_is_reported(tmp_path):
    evolution = Evolution(["slot"], {}, candidates=[Candidate(0, 0, "start", [])])
    (tmp_path / EVOLUTION_FILE).write_text(evolution.to_json())
    assert "Not finished" in heurion.report(tmp_path).read_text("utf-8")


def test_another_folder_is_refused_and_left_alone(tmp_path):
    command = [sys.executable, "-m", "heurion", "report", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert "not a folder that `heurion run` or `heurion evolve` wrote" in done.stderr
    assert not list(tmp_path.iterdir())
