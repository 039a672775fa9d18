"""Repeats a recorded run."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

import attrs

from heurion import InputError, LLMBackend, Reply, Request, Source, option
from heurion.llm import ProviderError
from heurion.llm.journal import CACHE, ENTRY, Entry
from heurion.llm.spending import Spending
from heurion.solving.result import RESULT


@attrs.frozen
class Replay(LLMBackend):
    """Repeats a recorded run, with no model and no key.

    The run must ask the very same prompts, so it needs the same pipeline and seed.
    """

    name = "replay"
    is_free = True
    is_replay = True

    record: Path = option(
        doc="A run's folder, its replies.jsonl (which may be compressed), or a result file."
    )

    @property
    def identity(self) -> str:
        """A digest of the record, so that the cache of another record does not serve."""
        return f"replay {self._digest}"

    def recorded(self, key: str) -> str | None:
        """Returns the text that the recorded run stored under this key, if any."""
        return self._replies[key].text if key in self._replies else None

    def prepare(self, requests: Sequence[Request]) -> None:
        """Reads the record."""
        _ = self._replies  # read once, before the threads start

    def complete(self, request: Request) -> Reply:
        """Returns the recorded reply to this request, or raises why there is none."""
        # Not checked in `prepare`, since a cap may end the run within a batch, as it did before.
        if request.key not in self._replies:
            spending = Spending(self)  # with the attempts that failed, which are not repeated
            for entry in chain.from_iterable(self._entries):
                if entry.source:
                    spending.count(entry)
            if cap := spending.obstacle():
                raise cap
            batch, position = request.place
            raise ProviderError(
                f"{self.record} has no reply to request {position} of batch {batch}"
                f" ({request.label}): the recorded run ended before it, or had another"
                f" pipeline, seed or version of Heurion"
            )
        return attrs.evolve(self._replies[request.key], settings={})

    @cached_property
    def _files(self) -> list[Source]:
        paths = sorted(self.record.rglob(CACHE)) if self.record.is_dir() else [self.record]
        return [Source.open(path) for path in paths]

    @cached_property
    def _digest(self) -> str:
        return hashlib.sha256(b"".join(file.data for file in self._files)).hexdigest()

    @cached_property
    def _entries(self) -> list[list[Entry]]:
        return [_entries_in(file) for file in self._files]

    @cached_property
    def _replies(self) -> dict[str, Reply]:
        replies: dict[str, Reply] = {}
        for entries in self._entries:
            # Within a file, a later reply to a request is the one that the run went on with.
            latest = {entry.key: entry.reply for entry in entries if entry.reply.ending != "lost"}
            for key, reply in latest.items():
                if replies.setdefault(key, reply) != reply:
                    cause = f"several runs here answer one prompt differently; name one {CACHE}"
                    raise InputError(cause, self.record)
        if not replies:
            raise InputError("no replies are recorded here", self.record)
        return replies


def _entries_in(file: Source) -> list[Entry]:
    """Reads a cache, or the log in a result file, where a call that failed may have no reply."""
    if file.suffix != ".json":
        return list(ENTRY.read_lines(file))
    log = (RESULT.read(file).usage or {}).get("log")
    calls = log if isinstance(log, list) else []
    return [ENTRY.structure(c, file) for c in calls if isinstance(c, dict) and "reply" in c]
