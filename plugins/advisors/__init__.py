"""Advisors, which give each item of an instance a prior. They know no particular problem."""

from heurion import LLMAdvisor, hookimpl
from heurion.plugins.advisors.controls import Fixed, Random, Tuned
from heurion.plugins.advisors.file import File
from heurion.plugins.advisors.llm import Llm
from heurion.plugins.advisors.score import Score


@hookimpl
def register_advisors() -> list[type[LLMAdvisor]]:
    """Registers the advisor that asks a model, its controls, and those that read a prior."""
    return [Llm, Random, Fixed, Tuned, File, Score]
