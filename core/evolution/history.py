"""All that an evolution tried and found, and its file."""

import json
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

import attrs

from heurion.batch.fingerprint import DIGEST, Inputs, plugin_key
from heurion.batch.locking import EVOLUTION_FILE
from heurion.io import Source, StrPath
from heurion.io.stored import Fields, Format, plain


@attrs.define(eq=False)
class Candidate:
    """One reply of the model: a rule for each evolving slot. Number 0 is the starting rule."""

    number: int
    generation: int
    origin: str
    """The step that made it, such as "crossover"."""
    parents: list[int]
    code: dict[str, str] = attrs.field(factory=dict, repr=False)
    """The text of each slot's rule. An invalid candidate has only the text that was refused."""
    status: Literal["new", "invalid", "duplicate", "dropped", "evaluated"] = "new"
    """A dropped candidate lost the race: its fitness rests on the first few instances."""
    error: str | None = None
    same_as: int | None = None
    repair_of: int | None = None
    cost: int | None = None
    fitness: float | None = None
    """The mean gain over the starting rule on the training instances, in %, less the charge."""
    validation: float | None = None
    """The same on the validation instances, for finalists."""
    gains: list[float] = attrs.field(factory=list, repr=False)
    """The gain in % on each training instance that it ran on."""

    @property
    def text(self) -> str:
        """The rules of all slots, one below the other."""
        return "\n\n\n".join(text.strip("\n") for text in self.code.values())


@attrs.define(eq=False)
class Suggestion:
    """Advice on how to improve a candidate, labelled by what came of following it."""

    generation: int
    about: int
    text: str
    label: Literal["unlabeled", "good", "bad"] = "unlabeled"
    tried_in: int | None = None


@attrs.frozen
class Generation:
    """The state at the end of a generation. Number 0 is the initial population."""

    number: int
    evaluations: int
    population: list[int]
    best: float
    mean: float
    memory: str


@attrs.frozen
class TestResult:
    """The winner beside the starting rule, on the test instances."""

    instances: int
    start: float
    winner: float
    """The mean objective, as is `start`."""
    gain: float
    low: float
    high: float
    """The mean gain in %, and its 95% confidence interval."""
    verdict: Literal["better", "no better", "worse"]
    """To be better, the whole interval must exceed the charge for any added cost."""
    files: int | None = None
    """If the instances are variations of fewer files, their number."""


@attrs.define(eq=False)
class Evolution:
    """What `heurion.evolve` returns, and what `Evolution.load(folder)` reads back."""

    slots: list[str]
    pipeline: dict[str, Any] = attrs.field(repr=False)
    version: str = attrs.field(factory=partial(metadata.version, "heurion"), repr=False)
    """The version of Heurion that last worked on it."""
    ending: str | None = None
    """Why the search for rules ended; None while it goes on."""
    winner: int | None = None
    """Chosen on the validation instances, where the starting rule competes too."""
    test: TestResult | None = None
    """None until the end, and if the starting rule won."""
    usage: dict[str, Any] = attrs.field(factory=dict, repr=False)
    generations: list[Generation] = attrs.field(factory=list, repr=False)
    suggestions: list[Suggestion] = attrs.field(factory=list, repr=False)
    candidates: list[Candidate] = attrs.field(factory=list, repr=False)
    inputs: Inputs = attrs.field(factory=dict, repr=False)
    """The fingerprint, which a command that resumes the evolution must match."""

    @property
    def ranking(self) -> list[Candidate]:
        """The candidates that ran on every training instance, the fittest first."""
        return distinct([c for c in self.candidates if c.status == "evaluated"])

    @property
    def best(self) -> Candidate:
        """The winner or, until there is one, the fittest candidate."""
        if self.winner is not None:
            return self.candidates[self.winner]
        return (self.ranking or self.candidates)[0]

    @property
    def evaluations(self) -> int:
        """How many candidates have been run, besides the starting rule."""
        return sum(c.status in ("evaluated", "dropped") for c in self.candidates[1:])

    @property
    def memory(self) -> str:
        """The lessons that the model last drew."""
        return self.generations[-1].memory if self.generations else ""

    @property
    def verdict(self) -> str:
        """The outcome in a sentence."""
        if self.winner is None:
            return "Not finished: the fittest rule so far has been neither validated nor tested."
        if (test := self.test) is None:
            return "No better than the starting rule, which no evolved rule beat."
        files = f"{test.files} held-out file{'' if test.files == 1 else 's'}"
        origin = f" (variations of {files})" if test.files else ""
        return (
            f"{test.verdict.capitalize()} than the starting rule: a gain of {test.gain:+.2f}%"
            f" (95% interval {test.low:+.2f}% to {test.high:+.2f}%) on {test.instances} test"
            f" instances{origin}; mean objective {test.winner:.6g} against {test.start:.6g}."
        )

    def lineage(self, candidate: Candidate) -> list[Candidate]:
        """Returns the candidate and all its ancestors, the oldest first."""
        numbers = {candidate.number}
        for earlier in reversed(self.candidates):
            if earlier.number in numbers:
                numbers.update(earlier.parents)
        return [self.candidates[number] for number in sorted(numbers)]

    def to_json(self) -> str:
        """Returns the text of `evolution.json`."""
        return json.dumps(_FORMAT.fields(self), default=plain) + "\n"

    @staticmethod
    def load(folder: StrPath) -> "Evolution":
        """Reads the evolution in a folder, whether it has finished or not."""
        return _FORMAT.read(Source.open(Path(folder, EVOLUTION_FILE)))


def _add_inputs(fields: Fields) -> Fields:
    """Upgrades version 1, in which the pipeline's tables also served as its fingerprint."""
    inputs: Inputs = {}
    for table, values in fields.get("pipeline", {}).items():
        if table == "rules":  # they are compared by their text
            values = dict.fromkeys(values, DIGEST)
        inputs |= {f"{table}.{key}": value for key, value in values.items()}
        if code := inputs.pop(f"{table}.plugin_file", None):
            inputs[plugin_key(table)] = DIGEST + code
    return fields | {"inputs": inputs}


_FORMAT = Format(Evolution, "the file of an evolution", (_add_inputs,))


def fitness_of(candidate: Candidate) -> float:
    """Returns the fitness of a candidate that has been evaluated."""
    assert candidate.fitness is not None
    return candidate.fitness


def distinct(candidates: list[Candidate]) -> list[Candidate]:
    """Sorts the fittest first, and keeps one of any that gave equal results on every instance."""
    by_results: dict[tuple[float, ...], Candidate] = {}
    for candidate in sorted(candidates, key=lambda c: (-fitness_of(c), c.number)):
        by_results.setdefault(tuple(candidate.gains), candidate)
    return list(by_results.values())
