"""Counts of calls, tokens and cost, and the caps on them."""

from collections.abc import Collection, Iterable
from typing import Any

import attrs

from heurion.contracts import LLMBackend, Reply, Request
from heurion.llm.errors import CapReached

CAPS = ("max_calls", "max_total_tokens", "max_cost")
"""The options of a backend that limit spending."""


class Spending:
    """Cached replies count too, so that a cap holds for a run however often it is resumed."""

    def __init__(self, backend: LLMBackend) -> None:
        self._backend = backend
        self._replies: list[Reply] = []
        self._cached = 0
        self._tokens = 0
        self._cost = 0.0

    def count(self, request: Request, reply: Reply, *, cached: bool) -> None:
        self._replies.append(reply)
        self._cached += cached
        self._tokens += reply.prompt_tokens or _guess_tokens(request.system + request.prompt)
        self._tokens += reply.reply_tokens or _guess_tokens(reply.text)
        self._cost += reply.cost or 0.0

    def obstacle(self, under_way: Collection[Request]) -> CapReached | None:
        """The cap that forbids one more call, if the calls under way take all that they may."""
        tokens = sum(_guess_tokens(r.system + r.prompt) + r.max_tokens for r in under_way)
        dearest = max((reply.cost or 0.0 for reply in self._replies), default=float("inf"))
        reserved = (len(under_way), tokens, sum(dearest for _ in under_way))
        reserved_by_cap = dict(zip(CAPS, reserved, strict=True))
        for name, left in self.left().items():
            if reserved_by_cap[name] >= left:
                cap = getattr(self._backend, name)
                return CapReached(f"the cap llm.{name} = {cap} is reached; raise it to go on")
        return None

    def left(self) -> dict[str, Any]:
        """What remains under each cap that is set."""
        spent = zip(CAPS, (len(self._replies), self._tokens, self._cost), strict=True)
        caps = ((name, getattr(self._backend, name), amount) for name, amount in spent)
        return {name: max(0, cap - amount) for name, cap, amount in caps if cap is not None}

    def totals(self) -> dict[str, Any]:
        replies = self._replies
        is_priced = any(reply.cost is not None for reply in replies)
        return {
            "calls": len(replies),
            "cached": self._cached,
            "prompt_tokens": sum(reply.prompt_tokens or 0 for reply in replies),
            "reply_tokens": sum(reply.reply_tokens or 0 for reply in replies),
            "cost": round(self._cost, 8) if is_priced else None,
            "authors": sorted({reply.author for reply in replies}),
        }


def after_spending(backend: LLMBackend, replies: Iterable[Reply]) -> LLMBackend:
    """The backend with its caps lowered by what other clients took for these replies."""
    spending = Spending(backend)
    for reply in replies if spending.left() else ():
        spending.count(Request(""), reply, cached=True)  # the cache keeps no prompts
    return attrs.evolve(backend, **spending.left())


def _guess_tokens(text: str) -> int:
    """Holds a cap where the provider reports no counts."""
    return len(text) // 3
