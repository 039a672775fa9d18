"""Claims the folder of an experiment or an evolution for one command."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from heurion.errors import HeurionError, InputError

EXPERIMENT_FILE = "experiment.json"
EVOLUTION_FILE = "evolution.json"
_CONTENTS = {
    EXPERIMENT_FILE: ("an experiment", "results.csv", "runs"),
    EVOLUTION_FILE: ("an evolution", "best.py", "rules", "journal.txt"),
}
"""By the file that marks a kind of folder: its name in messages, and what else it writes."""


@contextmanager
def claim(folder: Path, marker: str) -> Iterator[None]:
    """Locks a folder that is new or has the file `marker`, and refuses one with other work.

    The system lifts the lock however a process ends.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        held = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise HeurionError(f"{folder}: another command is at work in this folder") from None
    except OSError as error:
        raise InputError(f"cannot use this as a folder: {error.strerror}", folder) from None
    with held:
        if not (folder / marker).exists():
            kind, *names = _CONTENTS[marker]
            causes = {name: f"this folder holds {other[0]}" for name, other in _CONTENTS.items()}
            causes |= {name: f"{name} is not from {kind}, or {marker} is lost" for name in names}
            for name, cause in causes.items():
                if (folder / name).exists():
                    raise InputError(f"{cause}; choose another folder", folder)
        yield
