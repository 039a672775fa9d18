"""What `heurion evolve` prints."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.live import Live
from rich.text import Text

from heurion.cli.summary import aligned
from heurion.evolution import Evolution


@contextmanager
def live_progress() -> Iterator[Callable[[Evolution, str], None]]:
    """Gives the `watch` argument of `heurion.evolve`: one line per generation, and a status."""
    console = Console(stderr=True, soft_wrap=True, highlight=False)
    shown = 0

    def watch(evolution: Evolution, activity: str) -> None:
        nonlocal shown
        budget = evolution.pipeline["evolve"]["evaluations"]
        for g in evolution.generations[shown:]:
            spent = f"generation {g.number}: {g.evaluations}/{budget} evaluations"
            console.out(f"{spent}, best {g.best:+.2f}%, population {g.mean:+.2f}%")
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
    model = f"{usage['calls']} calls" + (f", {tokens} tokens" if tokens else "")
    model += f", ${usage['cost']:.2f}" if usage["cost"] else ""
    if not evolution.pipeline["llm"]:
        model = f"none, with the evolver {evolution.pipeline['evolver']['name']!r}"
    suggested = f"{labels['good']} good, {labels['bad']} bad, {labels['unlabeled']} unlabeled"
    others = f", and a file for each slot in {folder / 'rules'}" if evolution.slots[1:] else ""
    lines = {
        "ended": evolution.ending,
        "rules": f"{counts.total()} proposed: {evolution.evaluations} evaluated"
        f" ({counts['dropped']} dropped early), {counts['duplicate']} duplicates,"
        f" {counts['invalid']} invalid",
        "suggested": suggested if labels else None,
        "model": model,
        "winner": f"candidate {best.number} ({best.origin}): {best.fitness:+.2f}% in training,"
        f" {best.validation or 0:+.2f}% in validation",
        "written": f"{folder / 'best.py'}{others}",
    }
    if counts["invalid"] > evolution.evaluations:
        errors = Counter(c.error for c in evolution.candidates if c.status == "invalid")
        lines["invalid"] = f"most often: {errors.most_common(1)[0][0]!r}"
    return f"{aligned(lines)}\n{evolution.verdict}"
