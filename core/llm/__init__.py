"""The client for all calls to a language model, whatever the provider, and its errors."""

from heurion.llm.client import Client as Client
from heurion.llm.client import after_spending as after_spending
from heurion.llm.errors import AwaitingReplies as AwaitingReplies
from heurion.llm.errors import CapReached as CapReached
from heurion.llm.errors import ProviderError as ProviderError
from heurion.llm.errors import TransientError as TransientError
from heurion.llm.errors import TruncatedPrompt as TruncatedPrompt
from heurion.llm.errors import TruncatedReply as TruncatedReply
from heurion.llm.errors import UnusableReply as UnusableReply
from heurion.llm.spending import CAPS as CAPS
