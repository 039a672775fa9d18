"""The instances on which rules are trained, validated and tested."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any

import attrs
import numpy as np

from heurion.batch.fingerprint import digest
from heurion.batch.instances import find_instances
from heurion.contracts import Problem
from heurion.errors import InputError
from heurion.evolution.options import EvolveOptions
from heurion.io import Source
from heurion.pipeline import Registry, Settings

SPLITS = ("train", "validation", "test")
MAX_GENERATED = 100_000
DATE = re.compile(r"\d{4}-\d\d-\d\d")
DATE_PLACEHOLDER = "{date}"


@attrs.frozen
class Trial:
    """An instance, as the recipe from which a worker makes it, and the seeds of its runs."""

    name: str
    """The split and the position, or a hash of the file and the variation's number."""
    entropy: tuple[int, ...]
    source: Source | None = None
    varied: bool = False
    """Whether the instance is a random variation of that in the file."""

    def instance(self, problem: Problem[Any, Any], files: dict[Source, Any]) -> Any:
        """Reads or generates the instance. `files` keeps what has been read, for its variations."""
        rng = np.random.default_rng(self.entropy)
        if not self.source:
            return problem.generate(rng)
        if self.source not in files:
            files[self.source] = dated(problem, self.source.name).read(self.source)
        return problem.vary(files[self.source], rng) if self.varied else files[self.source]

    def seeds(self, count: int) -> list[int]:
        """Returns the seeds of this many runs, which are the same for every candidate."""
        return [int(s) for s in np.random.SeedSequence((*self.entropy, 1)).generate_state(count)]


Sources = Mapping[str, Sequence[Source]]
"""By split, the instances that a caller gives in the place of the settings' patterns."""
Trials = dict[str, list[Trial]]
"""By split: "train", "validation" and "test"."""


def uses_dates(settings: Settings) -> bool:
    """Whether an option of the problem differs from file to file, by the date in its name."""
    return any(DATE_PLACEHOLDER in str(each.value) for each in settings.table("problem").values())


def date_in(name: str) -> str:
    """Returns the date in a file's name, which `{date}` stands for. Raises `InputError`."""
    if not (found := DATE.search(PurePath(name).name)):
        raise InputError("for {date}, the file's name needs a date such as 2027-03-22", name)
    return found[0]


def dated(problem: Problem[Any, Any], name: str) -> Problem[Any, Any]:
    """Returns the problem with the date in a file's name wherever an option says `{date}`."""
    options = attrs.asdict(problem, recurse=False)
    unfilled = {k: v for k, v in options.items() if isinstance(v, str) and DATE_PLACEHOLDER in v}
    filled = {key: text.replace(DATE_PLACEHOLDER, date_in(name)) for key, text in unfilled.items()}
    return attrs.evolve(problem, **filled)


def choose_trials(
    options: EvolveOptions, settings: Settings, registry: Registry, sources: Sources
) -> Trials:
    """Returns the trials that the options ask for, or those in `sources` for its splits.

    No file may be in two splits.
    """
    splits: Trials = {}
    holders: dict[str, str] = {}
    for stream, split in enumerate(SPLITS, 1):
        given, key = getattr(options, split), f"evolve.{split}"
        if isinstance(given, int) and split not in sources:
            if given > MAX_GENERATED:
                raise settings[key].error(f"{key} must be at most {MAX_GENERATED}, not {given}")
            trials = [Trial(f"{split}-{i}", (options.seed, stream, i)) for i in range(given)]
        else:
            files = sources.get(split)
            if files is None:
                files = [file.open() for file in find_instances(settings, registry, key)]
            for file in files:
                if file.sha256 in holders:
                    where = holders[file.sha256]
                    raise settings[key].error(f"{key}: {file.name} is in {where} already")
                holders[file.sha256] = key
            trials = list(_trials_of(files, options, uses_dates(settings)))
        if len(trials) < 2:
            raise settings[key].error(f"{key} needs at least 2 instances")
        splits[split] = trials
    return splits


def _trials_of(files: Sequence[Source], options: EvolveOptions, by_date: bool) -> Iterator[Trial]:
    """Yields the files in the order of their hashes, so that a race starts on a fair sample."""
    for variation in range(options.variations):
        for file in sorted(files, key=lambda file: file.sha256):
            name = (digest(file.sha256 + date_in(file.name)) if by_date else file.sha256)[:12]
            entropy = options.seed, 0, int(name, 16)
            if variation:
                yield Trial(f"{name}-{variation}", (*entropy, 2, variation), file, varied=True)
            else:
                yield Trial(name, entropy, file)
