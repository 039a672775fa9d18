"""Prompts to files and replies from files, for someone who has only a chat window."""

import hashlib
import re
import time
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

import attrs

from heurion import InputError, LLMBackend, Reply, Request, Source, option
from heurion.contracts.backend import MAX_REPLY_BYTES
from heurion.io import say, write_atomically
from heurion.llm import AwaitingReplies

POLL_SECONDS = 0.25
_HEADING = re.compile(r"^[#*=_ \t]*ANSWER (\d{1,6})[#*=_: \t]*$", re.MULTILINE | re.IGNORECASE)


@attrs.frozen
class Manual(LLMBackend):
    """Writes each batch of prompts to files, and reads the replies from files beside them.

    Paste a prompt into any chat window, and its answer into the reply file. The run may be stopped
    while it waits: the same command resumes it.
    """

    name = "manual"
    is_free = True

    author: str = option("unnamed", "Who writes the replies, such as a model's name; recorded.")
    wait: bool = option(True, "If false, exit as soon as the prompts are written.")

    @property
    def identity(self) -> str:
        """The backend's name alone, so that cached replies serve any author."""
        return self.name  # a run may change hands; each reply keeps its own author

    @property
    def author_name(self) -> str:
        """The option `author`."""
        return self.author

    def prepare(self, requests: Sequence[Request]) -> None:
        """Writes the prompts, and waits for all replies or raises `AwaitingReplies`."""
        batch = _Batch(self._place(requests[0]), requests)
        batch.write()
        while missing := batch.collect():
            instructions = batch.instructions(missing)
            if not self.wait:
                raise AwaitingReplies(f"{instructions}\nThen run this command again.")
            say(f"{instructions}\nYou may press Ctrl-C, and resume later.")
            batch.await_change()

    def complete(self, request: Request) -> Reply:
        """Reads the request's reply file."""
        text = _read(self._place(request) / f"{_stem(request)}.reply.md")
        return Reply(text, author=f"{self.author} (manual)", settings={})

    def _place(self, request: Request) -> Path:
        return (self.folder or Path("heurion-llm")) / f"batch-{request.place[0]:03}"


class _Batch:
    """A folder with two files per request, and two that hold all the requests at once."""

    def __init__(self, folder: Path, requests: Sequence[Request]) -> None:
        self._folder = folder
        self._requests = requests
        self._collected: list[int] = []
        """The sizes of the reply files when they were last read."""
        keys = " ".join(request.key for request in requests)
        self._all = f"all-{hashlib.sha256(keys.encode()).hexdigest()[:8]}"

    def write(self) -> None:
        """Writes each prompt, and an empty file for each reply that is not there yet."""
        prompts = {_stem(request): _text(request) for request in self._requests}
        if len(prompts) > 1:
            prompts[self._all] = _combine(self._requests)
        for stem, text in prompts.items():
            write_atomically(self._folder / f"{stem}.prompt.md", text + "\n")
            if not self._reply(stem).exists():
                self._reply(stem).touch()

    def collect(self) -> list[Request]:
        """Shares out the combined reply, and returns the requests that still have none."""
        self._collected = self._sizes()
        parts = _HEADING.split(_read(self._reply(self._all)))
        answers = {int(n): text.strip() for n, text in zip(parts[1::2], parts[2::2], strict=True)}
        missing = []
        for position, request in enumerate(self._requests, 1):
            path = self._reply(_stem(request))
            if _read(path):
                continue
            if answer := answers.get(request.place[1]):
                write_atomically(path, answer + "\n")
                self._collected[position] = path.stat().st_size
            else:
                missing.append(request)
        return missing

    def await_change(self) -> None:
        """Returns once a reply file has changed, and none is halfway through being saved."""
        now = self._collected
        while True:
            time.sleep(POLL_SECONDS)
            before, now = now, self._sizes()
            if now == before != self._collected:
                return

    def _sizes(self) -> list[int]:
        paths = map(self._reply, [self._all, *map(_stem, self._requests)])
        return [path.stat().st_size if path.is_file() else 0 for path in paths]

    def instructions(self, missing: Sequence[Request]) -> str:
        """Tells the user which replies are needed, and where to put them."""
        lines = [
            f"waiting for {_numbers(missing)} in {self._folder}",
            "Paste each .prompt.md into a new chat, and its answer into the .reply.md beside it.",
        ]
        if _read(self._reply(self._all)):
            lines.append(f'{self._all}.reply.md has no line "ANSWER {missing[0].place[1]}".')
        elif len(self._requests) > 1:
            lines.append(f"Or do that once, with {self._all}.prompt.md, which holds them all.")
        return "\n".join(lines)

    def _reply(self, stem: str) -> Path:
        return self._folder / f"{stem}.reply.md"


def _stem(request: Request) -> str:
    """Names a request's files. The hash keeps an old reply from answering a changed prompt."""
    label = re.sub(r"[^A-Za-z0-9]+", "-", request.label)[:40]
    return f"{request.place[1]:02}-{label}-{request.key[:8]}"


def _text(request: Request) -> str:
    return f"{request.system}\n\n{request.prompt}".strip()


def _combine(requests: Sequence[Request]) -> str:
    """Returns one prompt that asks for the whole batch, with shared text given once."""
    numbers: dict[str, list[str]] = {}
    for request in requests:
        numbers.setdefault(_text(request), []).append(str(request.place[1]))
    parts = [
        f"Below are {len(requests)} separate tasks. Answer each in full and on its own. Begin each"
        f" answer with a line that holds only the word ANSWER and the task's number, such as"
        f' "ANSWER {requests[0].place[1]}". Write nothing after the last answer.'
    ]
    columns = zip(*(text.split("\n\n")[:-1] for text in numbers), strict=False)
    shared = takewhile(lambda paragraphs: len(set(paragraphs)) == 1, columns)
    opening = "\n\n".join(paragraphs[0] for paragraphs in shared) if len(numbers) > 1 else ""
    if opening:
        parts.append(f"======== EVERY TASK BEGINS WITH THIS ========\n\n{opening}")
    for text, own in numbers.items():
        note = " (the same task: give a different answer for each number)" if own[1:] else ""
        rest = text[len(opening) :].strip()
        parts.append(f"======== TASK {', '.join(own)}{note} ========\n\n{rest}")
    return "\n\n".join(parts)


def _read(path: Path) -> str:
    size = path.stat().st_size if path.is_file() else 0
    if size > MAX_REPLY_BYTES:
        raise InputError(f"a reply may have at most {MAX_REPLY_BYTES >> 20} MiB", path)
    text = Source.open(path).text if size else ""
    # Code that is copied from a web page can be indented with no-break spaces.
    return text.replace("\N{NO-BREAK SPACE}", " ").strip()


def _numbers(requests: Sequence[Request]) -> str:
    noun = "reply" if len(requests) == 1 else "replies"
    return f"{noun} {', '.join(str(request.place[1]) for request in requests)}"
