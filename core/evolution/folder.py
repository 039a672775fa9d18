"""The output folder: the results of all runs so far, and the files that users read."""

import json
from collections.abc import Mapping
from pathlib import Path

import attrs

from heurion.batch.fingerprint import DIGEST, Fingerprint
from heurion.batch.locking import EVOLUTION_FILE
from heurion.errors import InputError
from heurion.evolution.history import Evolution
from heurion.io import Format, Source, append_line, printable, write_atomically

MAY_CHANGE = {"evolve.evaluations", "evolve.patience", "evolve.validation", "evolve.test"}
"""The keys that leave all earlier prompts and results as they were."""


@attrs.frozen
class Measurement:
    """A candidate's mean objective on an instance."""

    levels: list[float]
    gap_scale: float = 0


Outcome = Measurement | str
"""A measurement, or why there is none."""


@attrs.frozen
class _Line:
    """A line of `evaluations.jsonl`. Version 1 has a bare number in place of a measurement."""

    outcomes: dict[str, dict[str, float | str | Measurement]]


_FORMAT = Format(_Line, "a record of evaluations", (dict,))


class Folder:
    """Keeps the outcome of every run, and writes the evolution as it goes."""

    def __init__(self, path: Path, evolution: Evolution, fingerprint: Fingerprint) -> None:
        """Raises `InputError` if the folder holds an evolution with other inputs."""
        self.path, self._evolution = path, evolution
        self.outcomes: dict[tuple[str, str], Outcome] = {}
        """By the hash of a candidate's text and the name of a trial."""
        self._log = path / "evaluations.jsonl"
        self.stored = self._resume(fingerprint) if (path / EVOLUTION_FILE).exists() else None
        """The evolution that this one resumes, as it was left."""
        for line in _FORMAT.read_lines(Source.open(self._log)) if self._log.exists() else ():
            for key, outcomes in line.outcomes.items():
                for trial, value in outcomes.items():
                    outcome = value if isinstance(value, Outcome) else Measurement([value])
                    self.outcomes[key, trial] = outcome
        if self.stored and len(self.stored.candidates) == 1:  # the starting rule gets another try
            self.outcomes = {k: v for k, v in self.outcomes.items() if not isinstance(v, str)}

    def _resume(self, fingerprint: Fingerprint) -> Evolution | None:
        stored = Evolution.load(self.path)
        rules = {slot: ("", text) for slot, text in stored.pipeline["rules"].items()}
        for slot in rules.keys() & fingerprint.rules.keys() - set(stored.slots):
            if stored.inputs.get(f"rules.{slot}") == DIGEST:  # version 1 kept no names of rules
                rules[slot] = fingerprint.rules[slot].slot.default or "", rules[slot][1]
        changes = fingerprint.changes(stored.inputs, rules)
        if not (changed := [change for key, change in changes.items() if key not in MAY_CHANGE]):
            return stored
        if len(stored.candidates) > 1:
            raise InputError(
                f"this folder holds an evolution with other input: {'; '.join(changed)}."
                " Undo the change to resume it, or choose another folder",
                self.path,
            )
        self._log.unlink(missing_ok=True)  # it never got under way, as after a mistyped model
        return None

    def store(self, outcomes: Mapping[tuple[str, str], Outcome]) -> None:
        """Adds the outcomes of some runs to `outcomes` and to the log."""
        self.outcomes |= outcomes
        line = _Line({})
        for (key, trial), outcome in outcomes.items():
            line.outcomes.setdefault(key, {})[trial] = outcome
        append_line(self._log, _FORMAT.fields(line))

    def publish(self) -> None:
        """Writes the files, unless a resumed run is still catching up with them."""
        evolution = self._evolution
        if evolution.winner is None and self.stored and _stage(evolution) <= _stage(self.stored):
            return
        write_atomically(self.path / EVOLUTION_FILE, evolution.to_json())
        best = evolution.best
        heading = f"# Candidate {best.number} ({best.origin}). {evolution.verdict}\n"
        if best.number and evolution.usage["authors"]:  # quoted, since a provider chose these names
            authors = ", ".join(map(json.dumps, evolution.usage["authors"]))
            heading += f"# Evolved from the replies of {authors}.\n"
        write_atomically(self.path / "best.py", f"{heading}{best.text}\n")
        for slot, text in best.code.items():
            write_atomically(self.path / "rules" / f"{slot}.py", f"{heading}{text}\n")
        write_atomically(self.path / "journal.txt", journal(evolution))


def _stage(e: Evolution) -> tuple[int, ...]:
    return len(e.candidates), e.evaluations, len(e.suggestions), len(e.generations)


def journal(evolution: Evolution) -> str:
    """Returns the verdict, the memory, the best candidate's lineage and all suggestions."""
    parts = [evolution.verdict, "== Memory", evolution.memory or "(empty)", "== Lineage"]
    for c in evolution.lineage(evolution.best):
        parents = f" of {' and '.join(map(str, c.parents))}" if c.parents else ""
        fitness = "" if c.fitness is None else f", fitness {c.fitness:+.3f}%"
        parts.append(f"Candidate {c.number}: {c.origin}{parents}{fitness}\n{c.text}")
    parts.append("== Suggestions")
    parts += [f"[{s.label}] For candidate {s.about}: {s.text}" for s in evolution.suggestions]
    return printable("\n\n".join(parts)) + "\n"
