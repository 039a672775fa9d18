"""The two files of a run's calls. Both only grow, by one JSON object a line.

`calls.jsonl` is the log: every call, with its prompt and its reply or error. `replies.jsonl` is the
cache. It holds hashes in place of prompts, which makes it the compact record that `replay` reads.
"""

import json
import os
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from typing import Any, Self, get_args

import attrs

from heurion.contracts import Reply, Request
from heurion.contracts.backend import Ending
from heurion.io.files import Source
from heurion.llm.screening import is_whole

FORMAT = 1
LOG, CACHE = "calls.jsonl", "replies.jsonl"


@attrs.frozen
class Entry:
    """A reply that has been received."""

    key: str
    source: str
    """A hash of the backend's identity and the temperature. It is empty for a text that the run
    stored itself."""
    limit: int
    reply: Reply

    def as_json(self) -> dict[str, Any]:
        reply = attrs.asdict(self.reply, filter=lambda field, value: value != field.default)
        reply.pop("settings", None)
        return {"format": FORMAT, **attrs.asdict(self, recurse=False), "reply": reply}

    @classmethod
    def from_json(cls, fields: Any, file: Source, line: int | None = None) -> Self:
        try:
            if fields["format"] != FORMAT:
                raise file.error(f"format {fields['format']!r} needs a newer Heurion", line)
            reply = Reply(**fields["reply"])
            texts = (fields["key"], fields["source"], reply.text, reply.author)
            counts = (reply.prompt_tokens, reply.reply_tokens, reply.cost)
            if (
                all(isinstance(text, str) for text in texts)
                and all(isinstance(count, int | float | None) for count in counts)
                and isinstance(fields["limit"], int)
                and reply.ending in get_args(Ending)
            ):
                return cls(fields["key"], fields["source"], fields["limit"], reply)
        except (KeyError, TypeError):
            pass
        raise file.error("this is not a record of a model's replies", line)


def read_entries(file: Source) -> Iterator[Entry]:
    for number, line in enumerate(file.data.splitlines(), 1):
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError):  # torn by a crash; that reply is asked for again
            continue
        yield Entry.from_json(fields, file, number)


class Journal:
    """Safe to write from several threads. With no folder, it keeps the log in `unsaved`."""

    def __init__(self, folder: Path | None) -> None:
        self.unsaved: list[dict[str, Any]] = []
        self._folder = folder
        self._lock = threading.Lock()
        has_cache = folder and (folder / CACHE).is_file()
        entries = list(read_entries(Source.open(folder / CACHE))) if folder and has_cache else []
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
        """Fails now, if it is going to, rather than after a reply has been paid for."""
        if self._folder:
            self._folder.mkdir(parents=True, exist_ok=True)
            for name in (CACHE, LOG):
                (self._folder / name).open("ab").close()

    def write_text(self, key: str, text: str) -> None:
        """Stores a text of the run's own in the cache, unless it is there already."""
        if self._folder and self.texts.get(key) != text:
            self.open()
            with self._lock:
                _append(self._folder / CACHE, Entry(key, "", 0, Reply(text)).as_json())
        self.texts[key] = text

    def write(self, request: Request, entry: Entry | None, details: Mapping[str, Any]) -> None:
        """Logs a call with these details, and stores its entry in the cache if it has one."""
        stored = entry.as_json() if entry else {}
        asked = attrs.asdict(request, filter=attrs.filters.exclude("temperature", "max_tokens"))
        time = datetime.now(UTC).isoformat(timespec="seconds")
        call = {"format": FORMAT, "time": time, **details, **asked, **stored}
        with self._lock:
            if not self._folder:
                self.unsaved.append(call)
                return
            if stored:
                _append(self._folder / CACHE, stored)
            _append(self._folder / LOG, call)


def _append(path: Path, fields: dict[str, Any]) -> None:
    line = json.dumps(fields).encode() + b"\n"
    with path.open("a+b") as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":  # a torn line must not take this one with it
                line = b"\n" + line
        file.write(line)
        file.flush()
        os.fsync(file.fileno())
