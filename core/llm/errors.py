"""The ways in which asking a model fails."""

from collections.abc import Mapping
from typing import Any

from heurion.contracts import Reply
from heurion.errors import HeurionError


class ProviderError(HeurionError):
    """The provider could not be reached, or answered with an error."""

    settings: Mapping[str, Any] = {}
    """The sampling settings that were sent, for the log."""


class TransientError(ProviderError):
    """A fault that may pass, such as a rate limit.

    The client sends the request again up to `retries` times, after `delay` seconds if the provider
    named a delay. If the provider may charge for the failed attempt, `reply` stands for it.
    """

    def __init__(
        self, cause: str, retries: int = 0, delay: float | None = None, reply: Reply | None = None
    ) -> None:
        super().__init__(cause)
        self.retries, self.delay, self.reply = retries, delay, reply


class CapReached(HeurionError):
    """A call was needed after a cap on calls, tokens or cost had been reached."""


class AwaitingReplies(HeurionError):
    """The run stopped until someone supplies replies. The same command resumes it."""


class UnusableReply(HeurionError):
    """One sample is empty, refused, failed or truncated. The others of its batch may be fine."""


class TruncatedReply(UnusableReply):
    """The reply ran into the limit on its length."""


class TruncatedPrompt(UnusableReply):
    """The prompt did not fit the model's context."""
