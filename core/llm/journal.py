"""The two files of a run's calls. Both only grow, by one JSON object per line.

`calls.jsonl` is the log: every call, with its prompt and its reply or error. `replies.jsonl` is the
cache. It holds hashes in place of prompts, which makes it the compact record that `replay` reads.
"""

import threading
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from typing import Any

import attrs

from heurion.contracts import Reply, Request
from heurion.io import Format, Source, append_line
from heurion.llm.screening import is_whole

LOG, CACHE = "calls.jsonl", "replies.jsonl"


@attrs.frozen
class Entry:
    """One line of the cache: a reply, and the request that it answers."""

    key: str
    source: str
    """A hash of the backend's identity and the temperature. It is empty for a text that the run
    stored itself."""
    limit: int
    """The limit on the reply's tokens."""
    reply: Reply

    def as_json(self) -> dict[str, Any]:
        """Returns the line for the cache, without the reply's settings and default values."""
        reply = attrs.asdict(self.reply, filter=lambda f, value: f.eq and value != f.default)
        return ENTRY.fields(self) | {"reply": reply}


ENTRY = Format(Entry, "a record of a model's replies")


class Journal:
    """Reads and writes a folder's log and cache, from any number of threads.

    With no folder, it keeps the log in `unsaved`.
    """

    def __init__(self, folder: Path | None) -> None:
        self.unsaved: list[dict[str, Any]] = []
        self._folder = folder
        self._lock = threading.Lock()
        entries: list[Entry] = []
        if folder and (folder / CACHE).is_file():
            entries += ENTRY.read_lines(Source.open(folder / CACHE))
        self.stored = [entry for entry in entries if entry.source]
        """The calls that were in the cache when this journal was opened, oldest first."""
        self.texts = {entry.key: entry.reply.text for entry in entries if not entry.source}
        self._attempts: defaultdict[tuple[str, str], list[Entry]] = defaultdict(list)
        for entry in self.stored:
            self._attempts[entry.key, entry.source].append(entry)

    def attempts(self, key: str, source: str) -> list[Entry]:
        """Returns the stored attempts at one request, oldest first."""
        return self._attempts[key, source]

    def went_on_after(self, entry: Entry) -> bool:
        """Whether a whole reply was stored later than this entry."""
        later = takewhile(lambda other: other is not entry, reversed(self.stored))
        return any(is_whole(other.reply) for other in later)

    def open(self) -> None:
        """Creates the files, so that a folder that cannot be written fails before any call."""
        if self._folder:
            self._folder.mkdir(parents=True, exist_ok=True)
            for name in (CACHE, LOG):
                (self._folder / name).open("ab").close()

    def write_text(self, key: str, text: str) -> None:
        """Stores a text of the run's own in the cache, unless it is there already."""
        if self._folder and self.texts.get(key) != text:
            self.open()
            with self._lock:
                append_line(self._folder / CACHE, Entry(key, "", 0, Reply(text)).as_json())
        self.texts[key] = text

    def write(self, request: Request, entry: Entry | None, details: Mapping[str, Any]) -> None:
        """Logs a call with these details, and stores its entry in the cache if it has one."""
        stored = entry.as_json() if entry else {}
        asked = attrs.asdict(request, filter=attrs.filters.exclude("temperature", "max_tokens"))
        time = datetime.now(UTC).isoformat(timespec="seconds")
        call = {"format": ENTRY.version, "time": time, **details, **asked, **stored}
        with self._lock:
            if not self._folder:
                self.unsaved.append(call)
                return
            if stored:
                append_line(self._folder / CACHE, stored)
            append_line(self._folder / LOG, call)
