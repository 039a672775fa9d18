"""Compares variants two at a time.

Runs are not independent: those on one instance share its difficulty, also across a grid, and those
with one seed share their random numbers. So a test first averages the differences within each
instance, or within each seed, and counts that as one observation.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import fmean

import attrs

from heurion.batch.statistics import LEVEL, Paired, holm
from heurion.charts.labels import short_labels
from heurion.charts.saving import Spec
from heurion.charts.specs import BLUE, GREY, bands, layer, number, params, tooltip, zero_line
from heurion.experiments.comparison import Case, Comparison
from heurion.reports.tables import Column, Table

Pairs = list[tuple[str, str]]
"""For each comparison, the variant that it is against, and then the one that is tested."""

MAX_FOR_ALL_PAIRS = 6
MAX_DRAWN = 40
FEWEST_OBSERVATIONS = 6
"""With fewer observations, Wilcoxon's p cannot fall below 0.05."""


@attrs.frozen
class Contrast:
    """One variant against another: their paired differences in gap, and the corrected p-values."""

    variant: str
    against: str
    paired: Paired
    unit: str
    """What the observations are: "instances" or "seeds"."""
    case: str | None = None
    holm_t_test: float | None = None
    holm_wilcoxon: float | None = None

    @property
    def is_testable(self) -> bool:
        """Whether there are so many observations that some outcome could be significant."""
        return self.paired.size >= FEWEST_OBSERVATIONS

    @property
    def significant(self) -> bool:
        """Whether the corrected t-test and the uncorrected Wilcoxon test both pass.

        Wilcoxon's test assumes no normal distribution, so it guards the t-test. It is not corrected
        here, because on ten seeds it could then never pass in a table of more than 25 rows.
        """
        return all(p is not None and p < LEVEL for p in (self.holm_t_test, self.paired.wilcoxon))

    @property
    def verdict(self) -> str:
        """The outcome in words, for `variant`."""
        if self.significant:
            return "better" if self.paired.mean < 0 else "worse"
        if self.paired.ties == self.paired.size:
            return "equal"
        return "undecided" if self.is_testable else f"too few {self.unit}"


def over_instances(comparison: Comparison) -> list[Contrast]:
    """Tests whether a variant is better on instances like these."""
    contrasts = []
    for against, variant in _pairs(comparison.variants):
        by_instance = defaultdict(list)
        for case in comparison.cases:
            if differences := _differences(case, variant, against):
                by_instance[case.instance].append(fmean(differences.values()))
        if len(by_instance) > 1:
            paired = Paired.of([fmean(values) for values in by_instance.values()])
            contrasts.append(Contrast(variant, against, paired, "instances"))
    return _corrected(contrasts)


def over_seeds(comparison: Comparison) -> list[Contrast]:
    """Tests whether a variant is better on exactly these instances, whatever the seed."""
    return _corrected(list(_by_seed(comparison.cases, _pairs(comparison.variants), None)))


def by_case(comparison: Comparison) -> list[Contrast]:
    """Tests, for each case, whether a variant differs from the first."""
    pairs = _against_first(comparison.variants) if len(comparison.cases) > 1 else []
    return _corrected([c for case in comparison.cases for c in _by_seed([case], pairs, case.name)])


def _pairs(variants: Sequence[str]) -> Pairs:
    """Returns all pairs of a few variants. Of many, each is paired only with the first."""
    many = len(variants) > MAX_FOR_ALL_PAIRS
    return _against_first(variants) if many else list(combinations(variants, 2))


def _against_first(variants: Sequence[str]) -> Pairs:
    return [(variants[0], variant) for variant in variants[1:]]


def _differences(case: Case, variant: str, against: str) -> dict[int, float]:
    """Returns the difference in gap for each seed that both variants have finished."""
    theirs = {run.seed: run for run in case.runs.get(against, ())}
    ours = (run for run in case.runs.get(variant, ()) if run.seed in theirs)
    return {run.seed: case.difference(run, theirs[run.seed]) for run in ours}


def _by_seed(cases: Sequence[Case], pairs: Pairs, name: str | None) -> Iterator[Contrast]:
    for against, variant in pairs:
        found = [each for case in cases if (each := _differences(case, variant, against))]
        seeds = [seed for each in found[:1] for seed in each if all(seed in d for d in found)]
        if len(seeds) > 1:
            paired = Paired.of([fmean(each[seed] for each in found) for seed in seeds])
            yield Contrast(variant, against, paired, "seeds", name)


def _corrected(contrasts: list[Contrast]) -> list[Contrast]:
    """Adds p-values with Holm's correction for the number of contrasts."""
    t_tests = holm([contrast.paired.t_test for contrast in contrasts])
    wilcoxons = holm([contrast.paired.wilcoxon for contrast in contrasts])
    return [
        attrs.evolve(contrast, holm_t_test=t_test, holm_wilcoxon=wilcoxon)
        for contrast, t_test, wilcoxon in zip(contrasts, t_tests, wilcoxons, strict=True)
    ]


def table(name: str, contrasts: Sequence[Contrast]) -> Table:
    """Returns a row for each contrast, with significant verdicts in bold."""
    columns = [
        *map(Column, ("Instance", "Variant", "Against", "Verdict")),
        *(Column(heading, "d") for heading in ("Wins", "Ties", "Losses")),
        *(Column(heading, "+z.3f") for heading in ("Gap difference", "95% low", "95% high")),
        *(Column(heading, ".2g") for heading in ("t-test (Holm)", "Wilcoxon", "Wilcoxon (Holm)")),
    ]
    rows = [
        [
            *(c.case, c.variant, c.against, c.verdict, (p := c.paired).wins, p.ties, p.losses),
            *(p.mean, p.low, p.high, c.holm_t_test, p.wilcoxon, c.holm_wilcoxon),
        ]
        for c in contrasts
    ]
    first = 0 if any(contrast.case for contrast in contrasts) else 1
    verdict = columns.index(Column("Verdict")) - first
    bold = frozenset((row, verdict) for row, each in enumerate(contrasts) if each.significant)
    return Table(name, columns[first:], [row[first:] for row in rows], bold)


def forest(contrasts: Sequence[Contrast]) -> Spec:
    """Draws each mean difference with its confidence interval."""
    contrasts = contrasts[:MAX_DRAWN]
    rows = [
        {"pair": index, "significant": each.significant, **attrs.asdict(each.paired)}
        for index, each in enumerate(contrasts)
    ]
    names = {name for each in contrasts for name in (each.variant, each.against)}
    short = dict(zip(names, short_labels(names), strict=True))
    title = "Difference in mean gap (percentage points; below zero, the first is better)"
    y = bands("pair", "pairs", labelOffset=-7)
    colour = {"expr": f"datum.significant ? '{BLUE}' : '{GREY}'"}
    line = {"type": "rule", "strokeWidth": 2, "color": colour}
    hover = tooltip(Difference="format(datum.mean, '+.3f')")
    point = {"type": "circle", "size": 70, "opacity": 1, "color": colour, "tooltip": hover}
    return {
        "width": 540,
        "height": {"step": 36},
        "params": params(pairs=[[short[c.variant], f"vs {short[c.against]}"] for c in contrasts]),
        "data": {"values": rows},
        "layer": [
            zero_line("x", title),
            layer(line, x=number("low", title), x2={"field": "high"}, y=y),
            layer(point, x=number("mean", title), y=y),
        ],
    }
