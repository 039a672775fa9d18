"""The built-in LLM providers."""

from heurion import LLMBackend, hookimpl
from heurion.llm_backends.anthropic import Anthropic
from heurion.llm_backends.manual import Manual
from heurion.llm_backends.openai import VLLM, Gemini, Ollama, OpenAI, OpenRouter
from heurion.llm_backends.replay import Replay


@hookimpl
def register_llm_backends() -> list[type[LLMBackend]]:
    """Registers the providers, and the two backends that need no server."""
    return [OpenAI, OpenRouter, Gemini, Ollama, VLLM, Anthropic, Manual, Replay]
