"""Counts of calls, tokens and cost, and the caps on them."""

import math
from collections.abc import Collection
from typing import Any

from heurion.contracts import LLMBackend, Reply, Request
from heurion.errors import HeurionError, InputError
from heurion.llm.errors import CapReached
from heurion.llm.journal import Entry

CAPS = ("max_calls", "max_total_tokens", "max_cost")
"""The options of a backend that limit spending."""


class Spending:
    """What a run's calls took. Stored ones count too, so a cap holds however often it resumes."""

    def __init__(self, backend: LLMBackend) -> None:
        self._backend = backend
        self._replies: list[Reply] = []
        self._cached = 0
        self._tokens = 0.0

    def count(self, entry: Entry, request: Request | None = None, *, cached: bool = True) -> None:
        """Adds one call. One whose reply was lost is taken to have used its whole token limit."""
        reply = entry.reply
        self._replies.append(reply)
        self._cached += cached
        prompt = request.system + request.prompt if request else ""
        written = entry.limit if reply.ending == "lost" else _guess_tokens(reply.text)
        self._tokens += reply.prompt_tokens or _guess_tokens(prompt)
        self._tokens += reply.reply_tokens or written

    def obstacle(self, under_way: Collection[Request] = ()) -> HeurionError | None:
        """Returns the error that forbids one more call, if those under way take all they may."""
        tokens = sum(_guess_tokens(r.system + r.prompt) + r.max_tokens for r in under_way)
        dearest = max(self._costs(), default=math.inf)
        cost = sum(dearest for _ in under_way)
        reserved = dict(zip(CAPS, (len(under_way), tokens, cost), strict=True))
        for name, left in self.left().items():
            if reserved[name] >= left:
                cap = getattr(self._backend, name)
                return CapReached(f"the cap llm.{name} = {cap} is reached; raise it to go on")
        return self.unenforceable()

    def unenforceable(self) -> InputError | None:
        """Returns an error if `max_cost` is set and a reply came without its cost."""
        if self._backend.max_cost is None or self._backend.is_free:
            return None
        if any(reply.cost is None and _was_generated(reply) for reply in self._replies):
            return InputError(
                f"{self._backend.name} reported no cost for a reply, so llm.max_cost would stop"
                " nothing; use llm.max_total_tokens or llm.max_calls in its place"
            )
        return None

    def left(self) -> dict[str, Any]:
        """Returns what remains under each cap. A lost reply counts as the dearest known one."""
        costs, lost = self._costs(), sum(reply.ending == "lost" for reply in self._replies)
        cost = sum(costs) + lost * max(costs, default=0.0)
        spent = zip(CAPS, (len(self._replies), int(self._tokens), cost), strict=True)
        caps = ((name, getattr(self._backend, name), amount) for name, amount in spent)
        return {name: max(0, cap - amount) for name, cap, amount in caps if cap is not None}

    def totals(self) -> dict[str, Any]:
        """Returns the counts, as the provider reported them, for a result file."""
        replies, costs = self._replies, self._costs()
        return {
            "calls": len(replies),
            "cached": self._cached,
            "prompt_tokens": sum(reply.prompt_tokens or 0 for reply in replies),
            "reply_tokens": sum(reply.reply_tokens or 0 for reply in replies),
            "cost": round(sum(costs), 8) if costs else None,
            "authors": sorted({reply.author for reply in replies if reply.ending != "lost"}),
        }

    def _costs(self) -> list[float]:
        return [reply.cost for reply in self._replies if reply.cost is not None]


def _was_generated(reply: Reply) -> bool:
    """Whether the model worked on the request. Providers do not charge for one they reject."""
    return reply.ending in ("complete", "length") or bool(reply.prompt_tokens)


def _guess_tokens(text: str) -> int:
    """Estimates a count, so that a cap holds where the provider reports none."""
    return len(text) // 3
