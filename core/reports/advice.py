"""The advice that was given, and what it cost."""

from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from heurion.experiments import Run
from heurion.experiments.comparison import Case, Comparison
from heurion.experiments.logbook import logbook_of
from heurion.reports.sampling import spread
from heurion.reports.tables import Column, Table

MAX_TEXTS, MAX_CHARACTERS = 100, 4000
USAGE = {"calls": "Calls", "prompt_tokens": "Prompt tokens", "reply_tokens": "Reply tokens"}


@attrs.frozen
class Given:
    """One piece of advice, with the runs that followed it."""

    case: Case
    variant: str
    runs: list[Run]

    @property
    def name(self) -> str:
        """The case and the variant, as a menu or a heading shows them."""
        return f"{self.case.name}: {self.variant}"

    @property
    def record(self) -> dict[str, Any]:
        """What the advisor stored about how it made the prior."""
        return self.runs[0].advice or {}

    @property
    def logbook(self) -> dict[str, Any]:
        """The logbook that holds this advice's prior and features. It is empty if none does."""
        return next((entries for entries in map(logbook_of, self.runs) if "prior" in entries), {})


def gather(comparison: Comparison) -> list[Given]:
    """Returns each distinct piece of advice, with those that a model gave first."""
    given: dict[tuple[str, str, str], Given] = {}
    for case in comparison.cases:
        for variant, runs in case.runs.items():
            for run in (run for run in runs if run.advice is not None):
                key = case.name, variant, repr(run.advice)
                given.setdefault(key, Given(case, variant, [])).runs.append(run)
    return sorted(given.values(), key=lambda each: not each.runs[0].usage)


def table(given: Sequence[Given]) -> Table:
    """Returns a row for each list of numbers by feature, such as the alphas, in the records."""
    found = [(each, name, row) for each in given for name, row in _by_feature(each.record)]
    features = list(dict.fromkeys(feature for *_, row in found for feature in row))
    heads = [Column("Instance"), Column("Variant"), Column("Seed"), Column("Parameter")]
    rows = [
        [each.case.name, each.variant, _seeds(each), name, *map(row.get, features)]
        for each, name, row in found
    ]
    return Table("advice", heads + [Column(feature, ".3f") for feature in features], rows)


def _seeds(given: Given) -> str:
    everyone = len(given.runs) == len(given.case.runs[given.variant]) > 1
    return "all" if everyone else ", ".join(str(run.seed) for run in given.runs)


def _by_feature(record: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, float]]]:
    """Yields the entries of a record that hold one number for each feature."""
    features = record.get("features")
    for name, values in record.items():
        if isinstance(features, list) and isinstance(values, list) and len(values) == len(features):
            values = dict(zip(map(str, features), values, strict=True))
        if isinstance(values, dict) and all(isinstance(v, int | float) for v in values.values()):
            yield name, values


def texts(given: Sequence[Given]) -> dict[str, str]:
    """Returns what `table` leaves out of each record, such as the reply. Equal texts are merged."""
    found: dict[str, list[str]] = {}
    for each in given:
        tabled = {"features", *dict(_by_feature(each.record))}
        rest = (f"{key}: {value}" for key, value in each.record.items() if key not in tabled)
        found.setdefault("\n".join(rest), []).append(each.name)
    return {
        f"{first} and {len(others)} more" if others else first: shorten(text)
        for text, (first, *others) in spread(list(found.items()), MAX_TEXTS)
        if text
    }


def shorten(text: str) -> str:
    """Cuts a text that is too long to show."""
    return text if len(text) <= MAX_CHARACTERS else text[:MAX_CHARACTERS] + " […]"


def costs(usages: Mapping[str, Sequence[Mapping[str, Any]]], heading: str) -> Table:
    """Returns a row of sums for each list of usages. A cost is blank unless all of it is known."""
    rows = []
    for name, own in usages.items():
        authors = sorted({author for usage in own for author in usage.get("authors", ())})
        sums = [sum(usage.get(count, 0) for usage in own) for count in USAGE]
        cost = sum(u["cost"] for u in own) if all(u.get("cost") is not None for u in own) else None
        rows.append([name, ", ".join(authors), *sums, cost])
    counts = [Column(title, ",d") for title in USAGE.values()]
    return Table("cost", [Column(heading), Column("Model"), *counts, Column("Cost", ".4f")], rows)


def usages(given: Sequence[Given]) -> dict[str, list[dict[str, Any]]]:
    """Returns each variant's usages, counting a consultation once however many runs share it."""
    by_variant: dict[str, dict[object, dict[str, Any]]] = {}
    for each in given:
        for run in each.runs:
            if run.usage:
                consultation = run.notes.get("shared_advice", run.path)
                by_variant.setdefault(each.variant, {})[consultation] = run.usage
    if len(by_variant) > 1:
        by_variant["All variants"] = dict(ChainMap(*by_variant.values()))
    return {variant: list(own.values()) for variant, own in by_variant.items()}
