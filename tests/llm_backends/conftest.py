import os

import pytest

PREFIXES = ("OPENAI_", "OPENROUTER_", "GEMINI_", "OLLAMA_", "VLLM_", "ANTHROPIC_")


@pytest.fixture(autouse=True)
def _no_real_keys(monkeypatch):
    for name in list(os.environ):
        if name.startswith(PREFIXES):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr("heurion.llm.client.FIRST_RETRY_SECONDS", 0.001)
