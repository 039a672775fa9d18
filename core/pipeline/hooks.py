"""The hooks through which plugins register. Each returns the classes that it adds."""

from collections.abc import Iterable
from typing import Any

import pluggy

from heurion import contracts

hookspec = pluggy.HookspecMarker("heurion")
hookimpl = pluggy.HookimplMarker("heurion")


class Hooks:
    """The specifications of the hooks, for pluggy."""

    @hookspec
    def register_problems(self) -> Iterable[type[contracts.Problem[Any, Any]]] | None:
        """Returns the classes of the plugin's problems."""

    @hookspec
    def register_decoders(self) -> Iterable[type[contracts.Decoder]] | None:
        """Returns the classes of the plugin's decoders."""

    @hookspec
    def register_metaheuristics(self) -> Iterable[type[contracts.Metaheuristic]] | None:
        """Returns the classes of the plugin's solvers."""

    @hookspec
    def register_advisors(self) -> Iterable[type[contracts.LLMAdvisor]] | None:
        """Returns the classes of the plugin's advisors."""

    @hookspec
    def register_evolvers(self) -> Iterable[type[contracts.HeuristicEvolver]] | None:
        """Returns the classes of the plugin's evolvers."""

    @hookspec
    def register_llm_backends(self) -> Iterable[type[contracts.LLMBackend]] | None:
        """Returns the classes of the plugin's backends for language models."""


KINDS: dict[str, tuple[str, type[contracts.Plugin]]] = {
    "problem": ("register_problems", contracts.Problem),
    "decoder": ("register_decoders", contracts.Decoder),
    "solver": ("register_metaheuristics", contracts.Metaheuristic),
    "advisor": ("register_advisors", contracts.LLMAdvisor),
    "evolver": ("register_evolvers", contracts.HeuristicEvolver),
    "llm": ("register_llm_backends", contracts.LLMBackend),
}
"""For each table of a pipeline that names a plugin, the hook and the contract."""
