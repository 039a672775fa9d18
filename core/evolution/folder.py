"""The output folder: the results of all runs so far, and the files that users read."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from heurion.batch import manifest
from heurion.batch.workers.attachments import PLUGIN_TABLES, Attachments
from heurion.contracts import HeuristicEvolver
from heurion.errors import InputError
from heurion.evolution.history import FILE, FORMAT, Evolution
from heurion.evolution.plan import Plan
from heurion.evolution.trials import Trial
from heurion.io.files import write_atomically
from heurion.pipeline import Pipeline
from heurion.pipeline.options import as_table
from heurion.pipeline.registry import Registry

Outcome = float | str
"""The mean objective of a candidate on an instance, or why there is none."""

MAY_CHANGE = {"evolve.evaluations", "evolve.patience", "evolve.validation", "evolve.test"}
"""The keys that leave all earlier prompts and results as they were."""

TAKEN = ("best.py", "rules", "journal.txt", manifest.NAME)
"""What an evolution would overwrite, or hide from `heurion report`."""


def describe(
    pipeline: Pipeline,
    plan: Plan,
    evolver: HeuristicEvolver,
    train: Sequence[Trial],
    attachments: Attachments,
    registry: Registry,
) -> dict[str, Any]:
    """All that decides the course of an evolution, laid out like the pipeline's file."""
    assert pipeline.llm is not None
    model = json.dumps([pipeline.llm.identity, pipeline.llm.temperature]).encode()
    tables = pipeline.tables() | {
        "llm": {"name": pipeline.llm.name, "model": hashlib.sha256(model).hexdigest()[:12]},
        "rules": {slot: rule.text for slot, rule in pipeline.rules.items()},
        "evolve": as_table(plan),
        "evolver": {"name": evolver.name, **as_table(evolver)},
    }
    # Files count by their content, lest stored results pass for those of an edited one.
    for table in PLUGIN_TABLES:
        if digest := registry.digest_of(getattr(pipeline, table)):
            tables[table]["plugin_file"] = digest[:12]
    for (table, key), source in attachments.items():
        tables[table][key] = f"sha256:{source.sha256[:12]}"
    if names := "".join(trial.name for trial in train if trial.source):
        tables["evolve"]["train_files"] = hashlib.sha256(names.encode()).hexdigest()[:12]
    return tables


class Folder:
    def __init__(self, path: Path, evolution: Evolution) -> None:
        """Refuses a folder whose content belongs to another evolution, or to the user."""
        self.path, self._evolution = path, evolution
        self.outcomes: dict[tuple[str, str], Outcome] = {}
        """By the hash of a candidate's text and the name of a trial."""
        self._log = path / "evaluations.jsonl"
        self._reached: tuple[int, ...] = ()
        if (path / FILE).exists():
            self._continue(Evolution.load(path))
        elif taken := [n for n in TAKEN if (path / n).exists()]:
            raise InputError(f"{taken[0]} is not from an evolution; choose another folder", path)
        if self._log.exists():
            self._read_log()

    def _continue(self, stored: Evolution) -> None:
        before, now = _by_key(stored), _by_key(self._evolution)
        changed = {key for key in before | now if before.get(key) != now.get(key)} - MAY_CHANGE
        if not changed:
            self._reached = _stage(stored)
        elif len(stored.candidates) == 1:  # it never got under way, as after a mistyped model
            self._log.unlink(missing_ok=True)
        else:
            raise InputError(
                f"this folder holds an evolution with another {', '.join(sorted(changed))};"
                " undo the change to resume it, or choose another folder",
                self.path,
            )

    def _read_log(self) -> None:
        *lines, torn = self._log.read_bytes().split(b"\n")
        for number, line in enumerate(lines, 1):
            try:
                for key, outcomes in json.loads(line)["outcomes"].items():
                    self.outcomes |= {(key, trial): value for trial, value in outcomes.items()}
            except (ValueError, TypeError, KeyError, AttributeError):
                raise InputError("this line is damaged; delete it", self._log, number) from None
        if torn:  # by a crash in mid-write
            write_atomically(self._log, b"".join(line + b"\n" for line in lines))

    def store(self, outcomes: Mapping[tuple[str, str], Outcome]) -> None:
        self.outcomes |= outcomes
        nested: dict[str, dict[str, Outcome]] = {}
        for (key, trial), value in outcomes.items():
            nested.setdefault(key, {})[trial] = value
        with self._log.open("a", encoding="utf-8") as log:
            log.write(json.dumps({"format": FORMAT, "outcomes": nested}) + "\n")

    def publish(self) -> None:
        """Writes the files, unless a resumed run is still catching up with them."""
        evolution = self._evolution
        if evolution.winner is None and _stage(evolution) <= self._reached:
            return
        write_atomically(self.path / FILE, evolution.to_json())
        best = evolution.best
        heading = f"# Candidate {best.number} ({best.origin}). {evolution.verdict}\n"
        if best.number:  # quoted, since a provider chose these names
            authors = ", ".join(map(json.dumps, evolution.usage["authors"]))
            heading += f"# Evolved from the replies of {authors}.\n"
        write_atomically(self.path / "best.py", f"{heading}{best.text}\n")
        for slot, text in best.code.items():
            write_atomically(self.path / "rules" / f"{slot}.py", f"{heading}{text}\n")
        write_atomically(self.path / "journal.txt", journal(evolution))


def _by_key(evolution: Evolution) -> dict[str, Any]:
    tables = evolution.pipeline.items()
    return {f"{table}.{key}": value for table, values in tables for key, value in values.items()}


def _stage(e: Evolution) -> tuple[int, ...]:
    return len(e.candidates), e.evaluations, len(e.suggestions), len(e.generations)


def journal(evolution: Evolution) -> str:
    """The verdict, the memory, the best candidate's lineage and all suggestions, for reading."""
    parts = [evolution.verdict, "== Memory", evolution.memory or "(empty)", "== Lineage"]
    for c in evolution.lineage(evolution.best):
        parents = f" of {' and '.join(map(str, c.parents))}" if c.parents else ""
        fitness = "" if c.fitness is None else f", fitness {c.fitness:+.3f}%"
        parts.append(f"Candidate {c.number}: {c.origin}{parents}{fitness}\n{c.text}")
    parts.append("== Suggestions")
    parts += [f"[{s.label}] For candidate {s.about}: {s.text}" for s in evolution.suggestions]
    return "\n\n".join(parts) + "\n"
