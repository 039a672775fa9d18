"""The client for all calls to a language model, whatever the provider, and its errors."""

from heurion.llm.client import Client, after_spending
from heurion.llm.errors import (
    AwaitingReplies,
    CapReached,
    ProviderError,
    TransientError,
    TruncatedPrompt,
    TruncatedReply,
    UnusableReply,
)
from heurion.llm.spending import CAPS

__all__ = [
    "CAPS",
    "AwaitingReplies",
    "CapReached",
    "Client",
    "ProviderError",
    "TransientError",
    "TruncatedPrompt",
    "TruncatedReply",
    "UnusableReply",
    "after_spending",
]
