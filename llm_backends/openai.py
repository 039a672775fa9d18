"""OpenAI's chat completions API, and the providers that copy it."""

from importlib import import_module
from types import ModuleType
from typing import Any

import attrs

from heurion import Reply, Request, option
from heurion.llm import ProviderError
from heurion.llm_backends.responses import Response, figure, provider_words
from heurion.llm_backends.served import Served, Settings

_COMPLETE = ("", "stop", "eos", "eos_token", "end_turn", "stop_sequence")
_CUT_OFF = ("length", "max_tokens", "model_length")
"""Finish reasons, as OpenAI and the compatible servers spell them. Some servers give none."""


@attrs.frozen
class OpenAI(Served):
    """OpenAI, with the key in OPENAI_API_KEY, or any compatible server at `base_url`."""

    name = "openai"
    prefix = "OPENAI"
    home = "https://api.openai.com/v1"

    def sdk(self) -> ModuleType:
        """Imports the package `openai`."""
        return import_module("openai")

    def settings(self, request: Request, limit: int) -> Settings:
        """Returns the settings, without those that the model has refused before."""
        # Ollama silently ignores the newer name, so it is used only where the older is refused.
        refuses_older = self.url == OpenAI.home or "max_tokens" in self.learned.refused
        settings: Settings = {"max_completion_tokens" if refuses_older else "max_tokens": limit}
        if "temperature" not in self.learned.refused:
            settings["temperature"] = request.temperature
        if self.reasoning_effort:
            settings["reasoning_effort"] = self.reasoning_effort
        return settings

    def send(self, options: dict[str, Any], request: Request, settings: Settings) -> Any:
        """Returns the call that creates a chat completion."""
        turns = {"system": request.system, "user": request.prompt}
        messages = [{"role": role, "content": text} for role, text in turns.items() if text]
        create = self.sdk().AsyncOpenAI(**options).chat.completions.create
        return create(model=self.model, messages=messages, **settings)

    def learn_from(self, rejection: Response, settings: Settings) -> bool:
        """Notes that the model refuses `max_tokens` or `temperature`, as reasoning models do."""
        words = rejection.text.lower()
        if "unsupported" not in words and "not support" not in words:
            return False
        refused = {name for name in ("max_tokens", "temperature") if name in words}
        self.learned.refused |= refused
        return bool(refused & settings.keys())

    def read(self, request: Request, response: Response) -> Reply:
        """Returns the first choice, with the ending that its finish reason stands for."""
        try:
            choice = response.body["choices"][0]
            message = choice.get("message") or {}
            text = message.get("content") or ""
            if not isinstance(text, str):
                text = "".join(part["text"] for part in text if part["type"] == "text")
            reason = choice.get("finish_reason") or ""
            finish = reason.lower()
        except (LookupError, TypeError, AttributeError):
            raise ProviderError(f"the answer is no chat completion: {response.text}") from None
        reply = _counted(text, response, self.model)
        if message.get("refusal"):
            return attrs.evolve(reply, text=str(message["refusal"]), ending="refusal")
        if finish.startswith("content_filter"):  # Gemini appends the filter's name
            cause = f"the provider's content filter stopped the reply ({reason})"
            return attrs.evolve(reply, text=cause, ending="refusal")
        if finish in _CUT_OFF:
            return attrs.evolve(reply, ending="length")
        if choice.get("error") or finish not in _COMPLETE:
            raise self.unfinished(reply, provider_words(choice.get("error")) or reason)
        if not text.strip() and (message.get("reasoning") or message.get("reasoning_content")):
            cause = (
                "the model wrote only reasoning, and no answer; lower llm.reasoning_effort, or"
                " check that the server's reasoning parser suits the model"
            )
            return attrs.evolve(reply, text=cause, ending="failed")
        if not self.is_hosted and _looks_cut(reply.prompt_tokens or 0, response.body):
            return self._check_prompt(request, reply)
        return reply

    def _check_prompt(self, request: Request, reply: Reply) -> Reply:
        """Sends a longer prompt, which counts more tokens unless the server cuts it."""
        longer = attrs.evolve(request, prompt=request.prompt + " Go on." * 4)
        try:
            probe = _counted("", self.post(longer, self.settings(longer, 1)), self.model)
        except ProviderError:
            return reply
        read, again = reply.prompt_tokens or 0, probe.prompt_tokens or 0
        if 0 < again <= read:
            cause = f"the server read only {read} tokens of it"
            reply = attrs.evolve(reply, text=cause, ending="context")
        cost = reply.cost and reply.cost + (probe.cost or 0)
        return attrs.evolve(reply, prompt_tokens=read + again, cost=cost)


def _looks_cut(prompt_tokens: float, body: dict[str, Any]) -> bool:
    """Whether a count looks like a context's size.

    Ollama cuts a prompt silently: to that size or, in later versions, to half of it and a few
    tokens.
    """
    if prompt_tokens < 256:
        return False
    if body.get("system_fingerprint") == "fp_ollama":
        return any((prompt_tokens + 1) % step <= 5 for step in (256, 500))
    return any(int(prompt_tokens - kept).bit_count() == 1 for kept in (0, 2))


def _counted(text: str, response: Response, model: str) -> Reply:
    """Returns a reply with this text, and the tokens, cost and author that the response names."""
    body = response.body if response.is_success else {}
    usage = body.get("usage")
    read, written = figure(usage, "prompt_tokens"), figure(usage, "completion_tokens")
    if read and (total := figure(usage, "total_tokens")):
        written = max(written or 0, total - read)  # Gemini counts thinking only in the total
    cost = figure(usage, "cost")
    if cost is None:
        cost = response.gateway_cost
    elif figure(usage, "is_byok"):  # with the user's own key, OpenRouter's `cost` is only its fee
        upstream = figure(usage, "cost_details", "upstream_inference_cost")
        cost = None if upstream is None else cost + upstream
    return Reply(text, read, written, cost=cost, author=str(body.get("model") or model))


@attrs.frozen
class OpenRouter(OpenAI):
    """OpenRouter, with the key in OPENROUTER_API_KEY. It reports each call's cost."""

    name = "openrouter"
    prefix = "OPENROUTER"
    home = "https://openrouter.ai/api/v1"
    reports_cost = True


@attrs.frozen
class Gemini(OpenAI):
    """Google's Gemini, with the key in GEMINI_API_KEY."""

    name = "gemini"
    prefix = "GEMINI"
    home = "https://generativelanguage.googleapis.com/v1beta/openai"


@attrs.frozen
class Ollama(OpenAI):
    """A local Ollama server, on port 11434 unless `base_url` says otherwise."""

    name = "ollama"
    prefix = "OLLAMA"
    home = "http://127.0.0.1:11434/v1"
    context_advice = "raise OLLAMA_CONTEXT_LENGTH on the server, or num_ctx in the Modelfile"

    concurrency: int = option(1, "Calls under way at once.", low=1, high=64)
    timeout: float = option(3600.0, "Seconds to wait for one whole reply.", low=0.01, high=86400)


@attrs.frozen
class VLLM(OpenAI):
    """A local vLLM server, on port 8000 unless `base_url` says otherwise."""

    name = "vllm"
    prefix = "VLLM"
    home = "http://127.0.0.1:8000/v1"
