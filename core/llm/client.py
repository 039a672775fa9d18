"""Client for all LLM calls: caching, logging, concurrency, retries and spending limits."""

import hashlib
import json
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from queue import Empty, SimpleQueue
from time import perf_counter
from typing import Any

import attrs

from heurion.contracts import LLMBackend, Reply, Request
from heurion.errors import HeurionError
from heurion.io import StrPath
from heurion.llm.errors import CapReached, ProviderError, TransientError, UnusableReply
from heurion.llm.journal import Entry, Journal
from heurion.llm.screening import flaw, is_whole, quote, screen
from heurion.llm.spending import Spending

POLL_SECONDS = 0.2  # on Windows, Ctrl-C does not interrupt an endless wait
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 1.0, 60.0
"""The pause before a retry, where the provider names none. It doubles with each further one."""


_Attempt = tuple[Entry | None, BaseException | None]
"""The outcome of one call: an entry for the cache, an error, or both."""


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
        self._was_answered = False

    def ask(self, requests: Sequence[Request]) -> list[Reply]:
        """Returns one reply per request, in order. Raises `UnusableReply` unless all are whole."""
        replies = self._gather(requests, keep_flawed=False)
        for reply in replies:
            if not is_whole(reply):
                raise flaw(reply, self._backend)
        return replies

    def ask_each(self, requests: Sequence[Request]) -> list[Reply | UnusableReply]:
        """Like `ask`, but an unusable sample is returned in its place rather than raised."""
        replies = self._gather(requests, keep_flawed=True)
        return [reply if is_whole(reply) else flaw(reply, self._backend) for reply in replies]

    def usage(self) -> dict[str, Any]:
        """Returns the totals as JSON data for a result file. With no folder, it adds the log."""
        log = self._journal.unsaved
        return self._spending.totals() | ({"log": list(log)} if log else {})

    def record_text(self, key: str, text: str) -> None:
        """Stores a text that the prompts were built from beside the replies, for a later replay."""
        self._journal.write_text(key, text)

    def recall_text(self, key: str) -> str | None:
        """Returns the text under this key, from this run or from the one that it repeats."""
        return self._journal.texts.get(key) or self._backend.recorded(key)

    def _gather(self, requests: Sequence[Request], *, keep_flawed: bool) -> list[Reply]:
        self._batches += bool(requests)
        batch = [self._stamp(request, position) for position, request in enumerate(requests, 1)]
        replies = self._recall(batch, keep_flawed)
        if missing := [request for request in batch if request.key not in replies]:
            with self._waiting():
                replies |= self._call_all(missing)
        self._was_answered |= any(map(is_whole, replies.values()))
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

    def _recall(self, batch: Sequence[Request], keep_flawed: bool) -> dict[str, Reply]:
        """Counts the stored attempts at these requests, and returns the replies that still serve.

        A resumed run must meet the flawed replies that it got past, or it would take another
        course and pay for it again. Those on which it stalled are asked for anew, since the user
        may have mended the server.
        """
        latest: dict[Request, Entry] = {}
        for request in batch:
            for entry in self._journal.attempts(request.key, self._source(request)):
                self._spending.count(entry, request)
                latest[request] = entry
        has_whole = any(is_whole(entry.reply) for entry in latest.values())

        def serves(request: Request, entry: Entry) -> bool:
            if is_whole(entry.reply):
                return True
            ending = entry.reply.ending
            has_more_room = ending == "length" and entry.limit < request.max_tokens
            if not keep_flawed or has_more_room or ending in ("context", "lost"):
                return False
            return has_whole or (self._was_answered and self._journal.went_on_after(entry))

        return {r.key: entry.reply for r, entry in latest.items() if serves(r, entry)}

    def _call_all(self, requests: Sequence[Request]) -> dict[str, Reply]:
        """Makes the calls, several at once. Each retry is a call too, and subject to the caps.

        After a failure no call starts, but those under way are awaited, since they are paid for.
        """
        if obstacle := self._spending.obstacle():
            raise obstacle
        self._journal.open()
        self._backend.prepare(requests)
        queued, under_way = deque(requests), set[Request]()
        finished: SimpleQueue[tuple[Request, _Attempt]] = SimpleQueue()
        retried: Counter[Request] = Counter()
        replies: dict[str, Reply] = {}
        failure: BaseException | None = None
        paused_until = 0.0

        def work(request: Request) -> None:
            try:
                finished.put((request, self._call(request)))
            except BaseException as error:
                finished.put((request, (None, error)))

        while queued or under_way:
            blocked = failure or self._spending.obstacle(under_way)
            if blocked and not under_way:
                raise blocked
            pause = paused_until - perf_counter()
            if queued and not blocked and pause <= 0 and len(under_way) < self._backend.concurrency:
                under_way.add(request := queued.popleft())
                # A pool's threads would be joined at exit, and Ctrl-C would wait for the model.
                threading.Thread(target=work, args=[request], daemon=True).start()
                continue
            timeout = pause if 0 < pause < POLL_SECONDS else POLL_SECONDS
            try:
                request, (entry, error) = finished.get(timeout=timeout)
            except Empty:
                continue
            under_way.remove(request)
            if entry:
                self._spending.count(entry, request, cached=False)
            if isinstance(error, TransientError) and retried[request] < error.retries:
                backoff = min(FIRST_RETRY_SECONDS * 2 ** retried[request], LONGEST_RETRY_SECONDS)
                paused_until = max(paused_until, perf_counter() + (error.delay or backoff))
                retried[request] += 1
                queued.appendleft(request)
            elif entry and entry.reply.ending != "lost":
                replies[request.key] = entry.reply
            else:
                failure = failure or error
        if failure := failure or self._spending.unenforceable():
            raise failure
        return replies

    def _call(self, request: Request) -> _Attempt:
        """Calls the backend once, and writes the outcome to the journal with no key in it."""
        backend, began = self._backend, perf_counter()
        error: ProviderError | None = None
        reply: Reply | None
        try:
            if not isinstance(reply := backend.complete(request), Reply):
                raise HeurionError(f"complete must return a Reply, not {type(reply).__name__}")
            own = attrs.asdict(request, filter=attrs.filters.include("temperature", "max_tokens"))
            settings = own if reply.settings is None else reply.settings
        except CapReached:
            raise
        except Exception as raised:  # it is replaced, since it or its causes may hold a key
            kind = "" if isinstance(raised, HeurionError) else f"{type(raised).__name__}: "
            cause = quote(f"{backend.name}: {kind}{raised}", backend.secrets())
            settings = raised.settings if isinstance(raised, ProviderError) else {}
            if isinstance(raised, TransientError):
                reply, error = raised.reply, TransientError(cause, raised.retries, raised.delay)
            else:
                reply, error = None, ProviderError(cause)
        entry = None
        if reply:
            reply = screen(reply, request, backend.secrets())
            reply = attrs.evolve(reply, author=reply.author or backend.name)
            limit = settings.get("max_tokens") or settings.get("max_completion_tokens")
            entry = Entry(request.key, self._source(request), limit or request.max_tokens, reply)
        details = {"seconds": round(perf_counter() - began, 3), "backend": backend.name, **settings}
        self._journal.write(request, entry, details | ({"error": str(error)} if error else {}))
        return entry, error


def after_spending(backend: LLMBackend, folders: Iterable[Path]) -> LLMBackend:
    """Returns the backend with its caps lowered by the calls that are stored in these folders."""
    spending = Spending(backend)
    for folder in folders if spending.left() else ():
        for entry in Journal(folder).stored:
            spending.count(entry)
    return attrs.evolve(backend, **spending.left())


def _hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
