"""What `heurion run` prints."""

import sys
from statistics import fmean
from time import monotonic
from typing import Self

import rich.console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from heurion.batch import table
from heurion.batch.records import Experiment, Failure, Run
from heurion.batch.watcher import Watcher
from heurion.experiments.comparison import Comparison
from heurion.io import printable, say

LOG_EVERY_SECONDS = 30


class Console(Watcher):
    """Shows progress: a bar on a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self._bar = Progress(
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
            console=rich.console.Console(stderr=True),
            refresh_per_second=2,
            transient=True,
            speed_estimate_period=3600,
        )
        self._reported: set[tuple[str, str]] = set()
        self._logged = monotonic()
        self.awaited: list[str] = []
        """The instructions for each run that waits for a manual reply."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if self._bar.live.is_started:
            self._bar.stop()
        if kind is KeyboardInterrupt and self._bar.tasks:
            self.remark(f"stopped after {self._count()}; the same command resumes")

    def begin(self, total: int, pending: int) -> None:
        """Says how many runs there are, and starts the bar."""
        stored = f", of which {total - pending} are in the folder already"
        self.remark(_runs(total) + (stored if pending < total else ""))
        self._task = self._bar.add_task("", total=total, completed=total - pending)
        if sys.stderr.isatty():
            self._bar.start()

    def remark(self, text: str) -> None:
        """Prints a line on stderr."""
        say(text)

    def waiting(self, instructions: str) -> None:
        """Prints the instructions, unless an earlier run had the same."""
        if instructions not in self.awaited:
            self.remark(instructions)
        self.awaited.append(instructions)

    def finished(self, outcome: Run | Failure) -> None:
        """Advances the count, and prints each variant's distinct errors once."""
        self._bar.advance(self._task)
        if isinstance(outcome, Failure) and (outcome.variant, outcome.error) not in self._reported:
            self._reported.add((outcome.variant, outcome.error))
            self.remark(f"{outcome.label} seed {outcome.seed} failed: {outcome.error}")
        if not self._bar.live.is_started and monotonic() > self._logged + LOG_EVERY_SECONDS:
            self._logged = monotonic()
            self.remark(self._count())

    def _count(self) -> str:
        task = self._bar.tasks[0]
        return f"{task.completed:.0f} of {_runs(int(task.total or 0))}"


def summary(experiment: Experiment, waiting: int = 0) -> str:
    """Returns a table of means, and what is left to do. `waiting` runs await manual replies."""
    comparison = Comparison.of(experiment)
    lines = _aligned(_rows(comparison)) if experiment.runs else []
    if (shared := len(comparison.shared)) < len(comparison.cases):
        lines.append(f"The means are over the {shared} cases that every variant has finished.")
    if len(versions := {run.versions.get("heurion", "?") for run in experiment.runs}) > 1:
        lines.append(f"The runs are from different versions: {', '.join(sorted(versions))}.")
    if experiment.failures:
        lines.append(f"{_runs(len(experiment.failures))} failed; the same command tries again.")
    if waiting:
        lines.append(f"Replies are awaited for {_runs(waiting)}; the same command then goes on.")
    folder = experiment.folder
    lines.append(f"Every run is in {folder / table.NAME}. For more: heurion report {folder}")
    return printable("\n".join(lines))


def _rows(comparison: Comparison) -> list[list[str]]:
    """Returns a header, and a row for each variant at each setting of the problem and the budget.

    Means are over the cases that all variants have finished, so that they can be compared.
    """
    rows = [["variant", "runs", "mean objective", "mean gap", "mean seconds"]]
    for setting in dict.fromkeys(case.setting for case in comparison.cases):
        cases = [case for case in comparison.cases if case.setting == setting]
        shared = [case for case in comparison.shared if case.setting == setting]
        for variant in comparison.variants:
            runs = [case.runs[variant] for case in shared]
            count = sum(len(case.runs.get(variant, ())) for case in cases)
            means = _mean(runs, "objective"), _mean(runs, "gap", "%"), _mean(runs, "seconds")
            rows.append([", ".join(filter(None, (setting, variant))), str(count), *means])
    return rows


def _mean(cases: list[list[Run]], measure: str, unit: str = "") -> str:
    values = [[getattr(run, measure) for run in runs] for runs in cases]
    means = [fmean(seeds) for seeds in values if None not in seeds]
    return f"{fmean(means):.2f}{unit}" if means else "-"


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])])
        for name, *figures in rows
    ]


def _runs(count: int) -> str:
    return "1 run" if count == 1 else f"{count} runs"
