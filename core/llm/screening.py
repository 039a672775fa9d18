"""Cleans replies and error messages before they are shown or stored, and judges replies."""

import re
from collections.abc import Iterable

import attrs

from heurion.contracts import LLMBackend, Reply, Request
from heurion.llm.errors import TruncatedPrompt, TruncatedReply, UnusableReply

REDACTED = "[key]"
_MASKED_KEY = re.compile(r"(?<![\w-])[\w-]+\*{4,}[\w-]*")
_PIECE = re.compile(r"[A-Za-z]+|[0-9]{1,3}")


def screen(reply: Reply, request: Request, secrets: Iterable[str]) -> Reply:
    """Drops the model's thinking and any key, and marks a prompt that was cut silently."""
    # Some templates open the tag in the prompt, so that only its end is in the reply.
    text = reply.text.rpartition("</think>")[2].strip()
    if text.startswith("<think>"):
        text = ""
    ending = reply.ending
    if ending == "complete" and reply.text.strip() and not text:
        text, ending = "the model wrote only reasoning, and no answer", "failed"
    sent, read = fewest_tokens(request), reply.prompt_tokens
    if read and read < sent:
        text, ending = f"the server read {read} tokens of at least {sent}", "context"
    keys = [key for key in secrets if len(key) >= 8]  # shorter ones are words such as "ollama"
    text, author = _redact(text, keys), _redact(reply.author, keys)
    return attrs.evolve(reply, text=text, author=author, ending=ending)


def fewest_tokens(request: Request) -> int:
    """Returns a lower bound on the prompt's tokens, which seldom span words or four digits."""
    text = f"{request.system} {request.prompt}"
    return min(len(_PIECE.findall(text)) * 3 // 4, len(text) // 5)


def quote(message: str, secrets: Iterable[str]) -> str:
    """Returns a provider's words without keys, even half-masked ones, or control characters."""
    message = _redact(message, [key for key in secrets if len(key) >= 4])
    message = _MASKED_KEY.sub(REDACTED, message)
    return "".join(c if c.isprintable() else " " for c in message[:1000])


def is_whole(reply: Reply) -> bool:
    """Whether the reply is a finished answer with some text."""
    return reply.ending == "complete" and bool(reply.text)


def flaw(reply: Reply, backend: LLMBackend) -> UnusableReply:
    """Returns the error that explains why a reply is not whole."""
    cause = quote(reply.text, [])
    if reply.ending == "context":
        return TruncatedPrompt(
            f"the prompt and the room for its reply do not fit the model's context ({cause});"
            f" {backend.context_advice}"
        )
    if reply.ending == "length":
        where = f"after {reply.reply_tokens} tokens" if reply.reply_tokens else "at its token limit"
        spent = "" if reply.text else ", all spent on thinking"
        return TruncatedReply(f"the reply was truncated {where}{spent}; raise llm.max_tokens")
    if reply.ending == "refusal":
        return UnusableReply(f"the model refused: {cause or 'no reason given'}")
    return UnusableReply(cause or "the model's reply is empty")


def _redact(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret.strip() or REDACTED, REDACTED)
    return text.encode(errors="replace").decode()  # JSON can carry halves of surrogate pairs
