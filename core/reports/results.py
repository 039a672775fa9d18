"""The tables of objectives, gaps and failures."""

from collections import Counter
from collections.abc import Iterable, Iterator
from statistics import fmean

import numpy as np

from heurion.experiments import Experiment
from heurion.experiments.comparison import Case, Comparison, setting_of, variant_of
from heurion.reports.tables import Column, Row, Table

EXACT, GAP = ".15g", "z.2f"
SECONDS = Column("Mean seconds", ".2f")


def summary(comparison: Comparison, experiment: Experiment) -> Table:
    """Returns a row for each variant. Means are over the cases that all variants have finished."""
    cases, failed = comparison.shared, Counter(map(variant_of, experiment.failures))
    leading = Counter(variant for case in cases for variant in _leaders(case))
    rows = []
    for variant in dict.fromkeys([*comparison.variants, *failed]):
        runs = [run for case in comparison.cases for run in case.runs.get(variant, ())]
        own = [(case, case.runs[variant]) for case in cases if runs]
        row: Row = {
            Column("Variant"): variant,
            Column("Runs", "d"): len(runs),
            Column("Failed", "d"): failed[variant],
            Column("Proved optimal", "d"): sum(run.status == "optimal" for run in runs),
            Column("Mean gap (%)", "z.3f"): _mean(c.gap(c.mean(variant)) for c, _ in own),
            Column("Gap of best (%)", "z.3f"): _mean(c.gap(c.best(r).objective) for c, r in own),
            Column("Cases with best mean", "d"): leading[variant] if own else None,
            SECONDS: _mean(fmean(run.seconds for run in runs) for _, runs in own),
        }
        rows.append(row)
    return Table.of("summary", rows)


def means(comparison: Comparison) -> Table:
    """Returns mean objectives as papers print them: a row per case and a column per variant."""
    variants, digits = comparison.variants, _mean_format(comparison)
    rows, bold = [], set()
    for row, (case, head) in enumerate(_headed_cases(comparison) if len(variants) > 1 else ()):
        cells = {Column(v, digits): case.mean(v) if v in case.runs else None for v in variants}
        rows.append(head | cells)
        bold |= {(row, len(head) + variants.index(variant)) for variant in _leaders(case)}
    return Table.of("means", rows, bold)


def details(comparison: Comparison) -> Table:
    """Returns a row for each case and variant."""
    digits, rows = _mean_format(comparison), []
    for case, head in _headed_cases(comparison):
        for variant, runs in case.runs.items():
            best, objectives = case.best(runs).objective, [run.objective for run in runs]
            row: Row = {
                Column("Variant"): variant,
                Column("Runs", "d"): len(runs),
                Column("Best", EXACT if digits == ".1f" else digits): best,
                Column("Mean", digits): case.mean(variant),
                Column("SD", digits): float(np.std(objectives, ddof=1)) if len(runs) > 1 else None,
                Column("Gap of best (%)", GAP): case.gap(best),
                Column("Mean gap (%)", GAP): case.gap(case.mean(variant)),
                SECONDS: fmean(run.seconds for run in runs),
            }
            rows.append(head | row)
    return Table.of("details", rows)


def failures(experiment: Experiment) -> Table:
    """Returns a row for each failed run, with its error."""
    columns = [Column("Instance"), Column("Variant"), Column("Seed", "d"), Column("Error")]
    rows = [
        [Case(run.instance, setting_of(run)).name, variant_of(run), run.seed, run.error]
        for run in experiment.failures
    ]
    return Table("failures", columns, rows)


def _headed_cases(comparison: Comparison) -> Iterator[tuple[Case, Row]]:
    """Yields each case with the cells that begin its rows."""
    has_known = any(case.best_known is not None for case in comparison.cases)
    for case in comparison.cases:
        known = {Column("Best known", EXACT): case.best_known} if has_known else {}
        yield case, {Column("Instance"): case.name, **known}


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
