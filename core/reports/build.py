"""Gathers the tables and figures of a folder, and writes its report."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from heurion.batch.locking import EVOLUTION_FILE, EXPERIMENT_FILE
from heurion.charts.page import render
from heurion.errors import InputError
from heurion.evolution import Evolution
from heurion.experiments import Experiment
from heurion.experiments.comparison import Comparison
from heurion.io import write_atomically
from heurion.reports import advice, convergence, features, lineage, pairs, results, trajectories
from heurion.reports.conclusion import conclusion
from heurion.reports.tables import Table


def build(folder: Path) -> Path:
    """Writes the page and the tables into the folder, and returns the page's path."""
    if (folder / EVOLUTION_FILE).is_file():
        template, (tables, parts) = "evolution.html", _evolution(folder)
    elif (folder / EXPERIMENT_FILE).is_file():
        template, (tables, parts) = "experiment.html", _experiment(folder)
    else:
        cause = "this is not a folder that `heurion run` or `heurion evolve` wrote"
        raise InputError(cause if folder.exists() else "there is no such folder", folder)
    by_name = {table.name: table for table in tables}
    page = render("heurion.reports", template, title=folder.resolve().name, tables=by_name, **parts)
    for table in tables:
        table.save(folder / "tables")
    write_atomically(folder / "report.html", page)
    return folder / "report.html"


def _experiment(folder: Path) -> tuple[list[Table], dict[str, Any]]:
    """Returns an experiment's tables, and the other values that its template needs."""
    experiment = Experiment.load(folder)
    comparison = Comparison.of(experiment)
    given = advice.gather(comparison)
    over_instances, over_seeds = pairs.over_instances(comparison), pairs.over_seeds(comparison)
    tables = [
        results.summary(comparison, experiment),
        results.means(comparison),
        results.details(comparison),
        results.failures(experiment),
        pairs.table("tests-over-instances", over_instances),
        pairs.table("tests-over-seeds", over_seeds),
        pairs.table("tests-by-case", pairs.by_case(comparison)),
        advice.table(given),
        advice.costs(advice.usages(given), "Variant"),
    ]
    return tables, {
        "experiment": experiment,
        "comparison": comparison,
        "conclusion": conclusion(comparison, over_instances, over_seeds),
        "forest": pairs.forest(over_instances or over_seeds),
        "curves": convergence.curves(comparison),
        "replies": advice.texts(given),
        "correlations": features.correlations(given),
        "priors": features.priors(given, comparison.variants),
        "networks": trajectories.networks(comparison),
        "setups": _setups(comparison),
    }


def _evolution(folder: Path) -> tuple[list[Table], dict[str, Any]]:
    """Returns an evolution's tables, and the other values that its template needs."""
    evolution = Evolution.load(folder)
    usages = {", ".join(evolution.slots): [evolution.usage]} if evolution.usage else {}
    tables = [
        lineage.generations(evolution),
        lineage.suggestions(evolution),
        lineage.rules(evolution),
        advice.costs(usages, "Slot"),
    ]
    return tables, {
        "evolution": evolution,
        "setup": _settings([evolution.pipeline]),
        "fitness": lineage.fitness_chart(evolution) if evolution.ranking else None,
        "lineage": lineage.lineage_chart(evolution) if evolution.ranking else None,
    }


def _setups(comparison: Comparison) -> dict[str, str]:
    """Returns each variant's settings as text."""
    return {
        name: _settings(c.runs[name][0].pipeline for c in comparison.cases if name in c.runs)
        for name in comparison.variants
    }


def _settings(pipelines: Iterable[dict[str, Any]]) -> str:
    """Returns a line for each dotted key, with all the values that it takes."""
    values: dict[str, dict[str, None]] = {}
    for pipeline in pipelines:
        for table, options in pipeline.items():
            for key, value in options.items():
                text = json.dumps(value, ensure_ascii=False)
                values.setdefault(f"{table}.{key}", {})[text] = None
    return "\n".join(f"{key} = {' or '.join(texts)}" for key, texts in values.items())
