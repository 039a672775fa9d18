"""The tables of objectives, gaps and failures."""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean

import numpy as np

from heurion.experiments import Experiment
from heurion.experiments.comparison import Case, Comparison, setting_of, variant_of
from heurion.reports.tables import Column, Table

EXACT, GAP = ".15g", "z.2f"


def summary(comparison: Comparison, experiment: Experiment) -> Table:
    """Returns a row for each variant. Means are over the cases that all variants have finished."""
    columns = [
        Column("Variant"),
        Column("Runs", "d"),
        Column("Failed", "d"),
        Column("Proved optimal", "d"),
        Column("Mean gap (%)", "z.3f"),
        Column("Gap of best (%)", "z.3f"),
        Column("Cases with best mean", "d"),
        Column("Mean seconds", ".2f"),
    ]
    cases, failed = comparison.shared, Counter(map(variant_of, experiment.failures))
    leading = Counter(variant for case in cases for variant in _leaders(case))
    rows = []
    for variant in dict.fromkeys([*comparison.variants, *failed]):
        runs = [run for case in comparison.cases for run in case.runs.get(variant, ())]
        own = [(case, case.runs[variant]) for case in cases if runs]
        rows.append(
            [
                variant,
                len(runs),
                failed[variant],
                sum(run.status == "optimal" for run in runs),
                _mean(case.gap(case.mean(variant)) for case, _ in own),
                _mean(case.gap(case.best(runs).objective) for case, runs in own),
                leading[variant] if own else None,
                _mean(fmean(run.seconds for run in runs) for _, runs in own),
            ]
        )
    return Table("summary", columns, rows)


def means(comparison: Comparison) -> Table:
    """Returns mean objectives as papers print them: a row per case and a column per variant."""
    variants, digits = comparison.variants, _mean_format(comparison)
    heads = _case_columns(comparison)
    rows, bold = [], set()
    for row, case in enumerate(comparison.cases if len(variants) > 1 else ()):
        cells = [case.mean(variant) if variant in case.runs else None for variant in variants]
        rows.append([*_case_cells(case, heads), *cells])
        bold |= {(row, len(heads) + variants.index(variant)) for variant in _leaders(case)}
    return Table("means", heads + [Column(v, digits) for v in variants], rows, frozenset(bold))


def details(comparison: Comparison) -> Table:
    """Returns a row for each case and variant."""
    heads, digits = _case_columns(comparison), _mean_format(comparison)
    columns = [
        *heads,
        Column("Variant"),
        Column("Runs", "d"),
        Column("Best", EXACT if digits == ".1f" else digits),
        Column("Mean", digits),
        Column("SD", digits),
        Column("Gap of best (%)", GAP),
        Column("Mean gap (%)", GAP),
        Column("Mean seconds", ".2f"),
    ]
    rows = [
        [
            *_case_cells(case, heads),
            variant,
            len(runs),
            case.best(runs).objective,
            case.mean(variant),
            float(np.std([run.objective for run in runs], ddof=1)) if len(runs) > 1 else None,
            case.gap(case.best(runs).objective),
            case.gap(case.mean(variant)),
            fmean(run.seconds for run in runs),
        ]
        for case in comparison.cases
        for variant, runs in case.runs.items()
    ]
    return Table("details", columns, rows)


def failures(experiment: Experiment) -> Table:
    """Returns a row for each failed run, with its error."""
    columns = [Column("Instance"), Column("Variant"), Column("Seed", "d"), Column("Error")]
    rows = [
        [Case(run.instance, setting_of(run)).name, variant_of(run), run.seed, run.error]
        for run in experiment.failures
    ]
    return Table("failures", columns, rows)


def _case_columns(comparison: Comparison) -> list[Column]:
    heads = [Column("Instance"), Column("Best known", EXACT)]
    return heads if any(case.best_known is not None for case in comparison.cases) else heads[:1]


def _case_cells(case: Case, heads: list[Column]) -> list[str | float | None]:
    return [case.name, case.best_known][: len(heads)]


def _leaders(case: Case) -> list[str]:
    """Returns the variants with the best mean on this case."""
    gaps = {variant: round(case.gap(case.mean(variant)), 10) for variant in case.runs}
    least = min(gaps.values())
    return [variant for variant, gap in gaps.items() if gap == least]


def _mean_format(comparison: Comparison) -> str:
    whole = all(run.objective % 1 == 0 for case in comparison.cases for run in case.all_runs)
    return ".1f" if whole else ".7g"


def _mean(values: Iterable[float]) -> float | None:
    return fmean(listed) if (listed := list(values)) else None
