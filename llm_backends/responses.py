"""A provider's HTTP response, and what its errors mean."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import attrs

LONGEST_DELAY = 120.0
"""A provider that asks for a longer wait, in seconds, is not tried again."""

_TOO_LONG = re.compile(
    "context_length_exceeded|exceed_context_size_error|maximum context length|prompt is too long"
    "|exceeds the maximum number of tokens|exceed context limit"
)
_REFUSED = re.compile("invalid_prompt|content[_ ]filter|content_policy|flagged_input")
_QUOTA_SPENT = re.compile(r'insufficient_quota|"quotaId":\s*"\w*PerDay')
_RETRY_DELAY = re.compile(r'retryDelay\\*":\s*\\*"(\d{1,9})')  # Gemini's, also as quoted by others


@attrs.frozen
class Response:
    """What a server answered, read in full."""

    status: int
    headers: Mapping[str, str]
    text: str

    @cached_property
    def body(self) -> Any:
        """The JSON data, or None if the text is not JSON."""
        return _parse(self.text)

    @property
    def is_success(self) -> bool:
        """Whether this is a JSON object that reports no error."""
        return self.status < 300 and isinstance(self.body, dict) and not self.body.get("error")

    @property
    def code(self) -> int:
        """The status of the error. OpenRouter sends 200 first, and the real one in the body."""
        code = figure(self.body, "error", "code")
        return int(code) if self.status < 300 and code else self.status

    @property
    def words(self) -> str:
        """The error in the provider's own words, on one short line."""
        words = (provider_words(self.body) or self.text).split(maxsplit=200)
        return " ".join(words)[:600] or "an empty body"

    @property
    def is_refusal(self) -> bool:
        """Whether a content filter turned this prompt away."""
        return bool(_REFUSED.search(self.text))

    @property
    def is_too_long(self) -> bool:
        """Whether the prompt and the limit on the reply together exceed the context."""
        return bool(_TOO_LONG.search(self.text))

    @property
    def blames_length(self) -> bool:
        """Whether a lower limit on the reply might be accepted."""
        names_limit = "max_tokens" in self.text or "max_completion_tokens" in self.text
        exceeds_rate = "Request too large" in self.text  # OpenAI counts the limit against the rate
        return self.is_too_long or exceeds_rate or (names_limit and not self.is_transient)

    @property
    def is_transient(self) -> bool:
        """Whether the same request may succeed after a short wait."""
        if _QUOTA_SPENT.search(self.text) or self.headers.get("x-should-retry") == "false":
            return False
        may_pass = self.code in (408, 409, 429) or self.code >= 500
        return may_pass and (self.delay or 0) <= LONGEST_DELAY

    @property
    def delay(self) -> float | None:
        """The seconds that the provider asks us to wait, if it says."""
        if in_body := _RETRY_DELAY.search(self.text):
            return int(in_body[1]) + 1  # Gemini rounds down
        milliseconds = self._number("retry-after-ms")
        return milliseconds / 1000 if milliseconds else self._number("retry-after")

    @property
    def gateway_cost(self) -> float | None:
        """The cost that a LiteLLM gateway reports. It says 0 for a model that it cannot price."""
        return self._number("x-litellm-response-cost")

    def _number(self, header: str) -> float | None:
        """Returns a header's value if it is a positive number."""
        with suppress(ValueError):
            return figure(float(self.headers.get(header, ""))) or None
        return None


def provider_words(body: Any, depth: int = 8) -> str:
    """Returns the message of an error. OpenRouter passes on another provider's in `metadata`."""
    if isinstance(body, list) and body and depth:  # Gemini
        return provider_words(body[0], depth - 1)
    if isinstance(body, dict) and depth:
        parts = (body.get("error") or body.get("message"), _follow(body, "metadata", "raw"))
        return ": ".join(filter(None, (provider_words(part, depth - 1) for part in parts)))
    if isinstance(body, str):
        return provider_words(_parse(body), depth) or body
    return ""


def figure(data: Any, *keys: str) -> Any:
    """Returns the count or cost under these nested keys, if it is there and makes sense."""
    value = _follow(data, *keys)
    return value if isinstance(value, int | float) and 0 <= value < 1e12 else None


def _follow(data: Any, *keys: str) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
