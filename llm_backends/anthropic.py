"""Anthropic's Messages API."""

from types import ModuleType
from typing import Any

import attrs

from heurion import Reply, Request
from heurion.errors import require
from heurion.llm import ProviderError
from heurion.llm_backends.responses import Response, figure
from heurion.llm_backends.served import Served, Settings

_PROMPT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


@attrs.frozen
class Anthropic(Served):
    """Anthropic, with the key in ANTHROPIC_API_KEY. Needs the extra `anthropic`.

    Its API takes no temperature.
    """

    name = "anthropic"
    prefix = "ANTHROPIC"
    home = "https://api.anthropic.com"

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if self.temperature is not None:
            raise ValueError("anthropic takes no temperature")
        if self.reasoning_effort in ("none", "minimal"):
            raise ValueError("anthropic's lowest reasoning_effort is 'low'")

    def sdk(self) -> ModuleType:
        """Imports the package `anthropic`, or says which extra brings it."""
        return require("anthropic", "anthropic")

    def settings(self, request: Request, limit: int) -> Settings:
        """Returns the limit on the reply and any reasoning effort."""
        effort = self.reasoning_effort
        return {"max_tokens": limit} | ({"output_config": {"effort": effort}} if effort else {})

    def send(self, options: dict[str, Any], request: Request, settings: Settings) -> Any:
        """Returns the call that creates a message."""
        system = {"system": request.system} if request.system else {}
        messages = [{"role": "user", "content": request.prompt}]
        create = self.sdk().AsyncAnthropic(**options).messages.create
        return create(model=self.model, messages=messages, **system, **settings)

    def read(self, request: Request, response: Response) -> Reply:
        """Returns the message's text, with the ending that its stop reason stands for."""
        body = response.body
        try:
            text = "".join(block["text"] for block in body["content"] if block["type"] == "text")
            has_thought = any(block["type"] == "thinking" for block in body["content"])
            reason = body["stop_reason"]
        except (LookupError, TypeError):
            raise ProviderError(f"the answer is no message: {response.text}") from None
        read = sum(figure(body, "usage", name) or 0 for name in _PROMPT_COUNTS) or None
        written, author = figure(body, "usage", "output_tokens"), body.get("model") or self.model
        reply = Reply(text, read, written, cost=response.gateway_cost, author=str(author))
        match reason:
            case "end_turn" | "stop_sequence" if has_thought and not text:
                cause = "the model wrote only reasoning, and no answer; lower llm.reasoning_effort"
                return attrs.evolve(reply, text=cause, ending="failed")
            case "end_turn" | "stop_sequence":
                return reply
            case "max_tokens":
                return attrs.evolve(reply, ending="length")
            case "refusal":
                return attrs.evolve(reply, ending="refusal")
            case "model_context_window_exceeded":
                cause = "the context filled up before the reply ended"
                return attrs.evolve(reply, text=cause, ending="context")
        raise self.unfinished(reply, str(reason))
