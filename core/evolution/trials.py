"""The instances on which rules are trained, validated and tested."""

from typing import Any

import attrs
import numpy as np

from heurion.batch.instances import find_instances
from heurion.contracts import Problem
from heurion.evolution.options import EvolveOptions
from heurion.io.files import Source
from heurion.pipeline import Settings
from heurion.pipeline.registry import Registry

SPLITS = ("train", "validation", "test")
MAX_GENERATED = 100_000


@attrs.frozen
class Trial:
    """An instance, as the recipe from which a worker makes it, and the seeds of its runs."""

    name: str
    """Unique in an evolution: the split and the position, or a hash of the file."""
    entropy: tuple[int, ...]
    source: Source | None = None

    def instance(self, problem: Problem[Any, Any]) -> Any:
        """Reads or generates the instance."""
        if self.source:
            return problem.read(self.source)
        return problem.generate(np.random.default_rng(self.entropy))

    def seeds(self, count: int) -> list[int]:
        """Returns the seeds of this many runs, which are the same for every candidate."""
        return [int(s) for s in np.random.SeedSequence((*self.entropy, 1)).generate_state(count)]


Trials = dict[str, list[Trial]]
"""By split: "train", "validation" and "test"."""


def choose_trials(options: EvolveOptions, settings: Settings, registry: Registry) -> Trials:
    """Returns the trials that the options ask for. No file may be in two splits."""
    splits: Trials = {}
    holders: dict[str, str] = {}
    for stream, split in enumerate(SPLITS, 1):
        given, key = getattr(options, split), f"evolve.{split}"
        if isinstance(given, int):
            if given > MAX_GENERATED:
                raise settings[key].error(f"{key} must be at most {MAX_GENERATED}, not {given}")
            trials = [Trial(f"{split}-{i}", (options.seed, stream, i)) for i in range(given)]
        else:
            trials = []
            files = find_instances(settings, registry, key)
            # In the order of their hashes, so that a race starts on a fair sample.
            for file in sorted(files, key=lambda file: file.sha256):
                name = file.sha256[:12]
                if name in holders:
                    raise settings[key].error(f"{key}: {file.name} is in {holders[name]} already")
                holders[name] = key
                trials.append(Trial(name, (options.seed, 0, int(name, 16)), file.open()))
        if len(trials) < 2:
            raise settings[key].error(f"{key} needs at least 2 instances")
        splits[split] = trials
    return splits
