"""The sentences that open the report on an experiment."""

from collections.abc import Sequence
from statistics import fmean

from heurion.experiments.comparison import Case, Comparison
from heurion.reports.pairs import FEWEST_OBSERVATIONS, Contrast


def conclusion(
    comparison: Comparison, over_instances: Sequence[Contrast], over_seeds: Sequence[Contrast]
) -> str:
    """Names the variant with the best mean gap, and says whether its lead is significant.

    Returns no text unless there are two variants to compare.
    """
    cases = comparison.shared
    if len(comparison.variants) < 2:
        return ""
    if not cases:
        return "No variant can be called the best: there is no case that all of them have finished."
    standings = {variant: _standing(variant, cases) for variant in comparison.variants}
    best, *others = sorted(standings, key=standings.__getitem__)
    gap, next_gap = standings[best][0], standings[others[0]][0]
    if tied := [variant for variant in others if standings[variant] == standings[best]]:
        return f"{_listed([best, *tied])} tie for the best mean gap, {gap:z.3g}%."
    opening = (
        f"The best variant is {_listed([best])}, with a mean gap of {gap:z.3g}%"
        f" against {next_gap:z.3g}% for {_listed(others[:1])}."
    )
    if gap == next_gap:
        opening += " The later levels of the objective break that tie."
    instances = len({case.instance for case in comparison.cases})
    if instances >= FEWEST_OBSERVATIONS:
        return f"{opening} Over the instances, {_significance(best, others, over_instances)}."
    opening += (
        " There are too few instances to tell whether that is significant:"
        f" the test needs {FEWEST_OBSERVATIONS}, and has {instances}."
    )
    if not any(contrast.is_testable for contrast in over_seeds):
        return opening
    outcome = _significance(best, others, over_seeds)
    return f"{opening} Over the seeds, on these cases alone, {outcome}."


def _standing(variant: str, cases: Sequence[Case]) -> tuple[float, float]:
    """Returns the variant's mean gap, and a mean by all levels of the objective to break ties."""
    gap = fmean(case.gap(case.mean(variant)) for case in cases)
    by_levels = fmean(
        fmean(case.difference(run, best) for run in case.runs[variant])
        for case in cases
        for best in [case.best(case.all_runs)]
    )
    return round(gap, 10), round(by_levels, 10)


def _significance(best: str, others: Sequence[str], contrasts: Sequence[Contrast]) -> str:
    """Says which of the others the best variant beats in the table of these contrasts."""
    outcomes = dict.fromkeys(others, "was not tested against")
    for contrast in contrasts:
        if best in (contrast.variant, contrast.against) and contrast.is_testable:
            is_first = contrast.variant == best
            wins = contrast.verdict == ("better" if is_first else "worse")
            outcomes[contrast.against if is_first else contrast.variant] = (
                "is significantly better than" if wins else "is not significantly better than"
            )
    clauses = [
        f"it {outcome} {_listed([other for other in others if outcomes[other] == outcome])}"
        for outcome in dict.fromkeys(outcomes.values())
    ]
    return "; ".join(clauses)


def _listed(variants: Sequence[str]) -> str:
    """Quotes the variants in a list, which ends with a count if there are more than four."""
    *first, last = [f"“{variant}”" for variant in variants]
    if len(first) > 3:
        first, last = first[:3], f"{len(first) - 2} others"
    return f"{', '.join(first)} and {last}" if first else last
