"""The one door to a model."""

import hashlib
import json
import threading
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from queue import Empty, SimpleQueue
from time import perf_counter
from typing import Any

import attrs

from heurion.contracts import LLMBackend, Reply, Request
from heurion.errors import HeurionError
from heurion.io.files import StrPath
from heurion.llm.errors import ProviderError, UnusableReply
from heurion.llm.journal import Entry, Journal
from heurion.llm.screening import flaw, quote, screen
from heurion.llm.spending import Spending


class Client:
    """Asks a backend on behalf of one run.

    The n-th time that a client is asked a prompt is that prompt's n-th sample, which has its own
    call and its own place in the cache. So a run resumes by asking everything again, in order, of a
    new client with the same `folder`: what had been received comes back at once, for nothing.
    `waiting` is entered around each wait for the model.
    """

    def __init__(
        self,
        backend: LLMBackend,
        waiting: Callable[[], AbstractContextManager[object]] = nullcontext,
        *,
        folder: StrPath | None = None,
    ) -> None:
        self._backend = attrs.evolve(backend, folder=Path(folder)) if folder else backend
        self._waiting = waiting
        self._journal = Journal(self._backend.folder)
        self._spending = Spending(backend)
        self._samples: Counter[str] = Counter()
        self._batches = 0

    def ask(self, requests: Sequence[Request]) -> list[Reply]:
        """One reply a request, in order. Raises `UnusableReply` unless all are whole."""
        replies = self._gather(requests, keep_flawed=False)
        for reply in replies:
            if error := flaw(reply):
                raise error
        return replies

    def ask_each(self, requests: Sequence[Request]) -> list[Reply | UnusableReply]:
        """Like `ask`, but an unusable sample is returned in its place rather than raised."""
        return [flaw(reply) or reply for reply in self._gather(requests, keep_flawed=True)]

    def usage(self) -> dict[str, Any]:
        """What the calls took, as JSON data for a result file; with no folder, their log too."""
        log = self._journal.unsaved
        return self._spending.totals() | ({"log": list(log)} if log else {})

    def _gather(self, requests: Sequence[Request], *, keep_flawed: bool) -> list[Reply]:
        self._batches += bool(requests)
        batch = [self._stamp(request, position) for position, request in enumerate(requests, 1)]
        replies = {}
        for request in batch:
            if reply := self._recall(request, keep_flawed):
                self._spending.count(request, reply, cached=True)
                replies[request.key] = reply
        if missing := [request for request in batch if request.key not in replies]:
            with self._waiting():
                replies |= self._call_all(missing)
        return [replies[request.key] for request in batch]

    def _stamp(self, request: Request, position: int) -> Request:
        digest = _hash(request.label, request.system, request.prompt)
        self._samples[digest] += 1
        temperature = self._backend.temperature
        return attrs.evolve(
            request,
            temperature=request.temperature if temperature is None else temperature,
            max_tokens=self._backend.max_tokens or request.max_tokens,
            key=f"{digest}-{self._samples[digest]}",
            place=(self._batches, position),
        )

    def _source(self, request: Request) -> str:
        return _hash(self._backend.identity, float(request.temperature))[:8]

    def _recall(self, request: Request, keep_flawed: bool) -> Reply | None:
        entry = self._journal.find(request.key, self._source(request))
        if entry is None:
            return None
        if not flaw(entry.reply):
            return entry.reply
        # A resumed run must meet the same flaws, unless the user may have removed their cause.
        ending = entry.reply.ending
        is_mended = ending == "context" or (ending == "length" and entry.limit < request.max_tokens)
        return entry.reply if keep_flawed and not is_mended else None

    def _call_all(self, requests: Sequence[Request]) -> dict[str, Reply]:
        """After a failure no call starts, but those under way are awaited: they are paid for."""
        if cap := self._spending.obstacle([]):
            raise cap
        self._journal.open()
        self._backend.prepare(requests)
        queued, under_way = deque(requests), set[Request]()
        finished: SimpleQueue[tuple[Request, Reply | BaseException]] = SimpleQueue()
        replies: dict[str, Reply] = {}
        failure: BaseException | None = None

        def work(request: Request) -> None:
            try:
                finished.put((request, self._call(request)))
            except BaseException as error:
                finished.put((request, error))

        while queued or under_way:
            obstacle = failure or self._spending.obstacle(under_way)
            if queued and not obstacle and len(under_way) < self._backend.concurrency:
                under_way.add(request := queued.popleft())
                # A pool's threads would be joined at exit, and Ctrl-C would wait for the model.
                threading.Thread(target=work, args=[request], daemon=True).start()
                continue
            if obstacle and not under_way:
                raise obstacle
            try:
                request, outcome = finished.get(timeout=0.2)  # Windows interrupts no endless wait
            except Empty:
                continue
            under_way.remove(request)
            if isinstance(outcome, Reply):
                self._spending.count(request, outcome, cached=False)
                replies[request.key] = outcome
            else:
                failure = failure or outcome
        if failure:
            raise failure
        return replies

    def _call(self, request: Request) -> Reply:
        backend, began = self._backend, perf_counter()
        outcome: Entry | str
        try:
            if not isinstance(reply := backend.complete(request), Reply):
                raise HeurionError(f"complete must return a Reply, not {type(reply).__name__}")
            reply = screen(reply, request, backend.secrets())
            reply = attrs.evolve(reply, author=reply.author or backend.name)
            outcome = Entry(request.key, self._source(request), request.max_tokens, reply)
        except Exception as error:
            kind = "" if isinstance(error, HeurionError) else f"{type(error).__name__}: "
            outcome = quote(f"{backend.name}: {kind}{error}", backend.secrets())
        self._journal.write(backend.name, request, perf_counter() - began, outcome)
        if isinstance(outcome, str):
            raise ProviderError(outcome)  # out here, so that no chained error holds a key
        return outcome.reply


def _hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
