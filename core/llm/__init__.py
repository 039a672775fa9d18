"""What every call to a model goes through, whatever the provider."""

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
