"""What `heurion evolve` prints."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.live import Live
from rich.text import Text

from heurion.evolution.history import Evolution
from heurion.io.terminal import printable


@contextmanager
def live_progress() -> Iterator[Callable[[Evolution, str], None]]:
    """Gives the `watch` argument of `heurion.evolve`: one line per generation, and a status."""
    console = Console(stderr=True, soft_wrap=True)
    shown = 0

    def watch(evolution: Evolution, activity: str) -> None:
        nonlocal shown
        budget = evolution.pipeline["evolve"]["evaluations"]
        for g in evolution.generations[shown:]:
            console.out(
                f"generation {g.number}: {g.evaluations}/{budget} evaluations,"
                f" best {g.best:+.2f}%, population {g.mean:+.2f}%",
                highlight=False,
            )
        shown = len(evolution.generations)
        status.update(Text(f"{evolution.evaluations}/{budget} evaluations; {activity}"))

    with Live(console=console, transient=True) as status:
        yield watch


def summary(evolution: Evolution, folder: Path) -> str:
    """Returns the counts, the winner and the verdict of a finished evolution."""
    counts = Counter(candidate.status for candidate in evolution.candidates[1:])
    labels = Counter(suggestion.label for suggestion in evolution.suggestions)
    best, usage = evolution.best, evolution.usage
    tokens = usage["prompt_tokens"] + usage["reply_tokens"]
    lines = {
        "ended": evolution.ending,
        "rules": f"{counts.total()} proposed: {evolution.evaluations} evaluated"
        f" ({counts['dropped']} dropped early), {counts['duplicate']} duplicates,"
        f" {counts['invalid']} invalid",
        "suggested": f"{labels['good']} good, {labels['bad']} bad, {labels['unlabeled']} unlabeled",
        "model": f"{usage['calls']} calls"
        + (f", {tokens} tokens" if tokens else "")
        + (f", ${usage['cost']:.2f}" if usage["cost"] else ""),
        "winner": f"candidate {best.number} ({best.origin}): {best.fitness:+.2f}% in training,"
        f" {best.validation or 0:+.2f}% in validation",
        "written": folder / "best.py",
    }
    if not labels:
        del lines["suggested"]
    if not evolution.pipeline["llm"]:
        lines["model"] = f"none, with the evolver {evolution.pipeline['evolver']['name']!r}"
    if len(evolution.slots) > 1:
        lines["written"] = f"{lines['written']}, and a file for each slot in {folder / 'rules'}"
    errors = Counter(c.error for c in evolution.candidates if c.status == "invalid")
    if counts["invalid"] > evolution.evaluations:
        lines["invalid"] = f"most often: {errors.most_common(1)[0][0]!r}"
    labelled = (f"{key:10} {value}" for key, value in lines.items())
    return printable("\n".join([*labelled, evolution.verdict]))
