"""A decision inside a solver that a rule can make."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import attrs

from heurion.errors import InputError, unknown
from heurion.rules.compiler import compile_rule
from heurion.rules.expressions import Signature
from heurion.rules.rule import Rule


@attrs.frozen
class Output:
    """A value that a rule returns. It is clipped to its range, and NaN counts as 0."""

    name: str
    doc: str
    low: float = -sys.float_info.max
    high: float = sys.float_info.max


@attrs.frozen(eq=False)
class Slot:
    """A decision inside a solver: its name, its meaning, and a rule's inputs and outputs."""

    name: str
    doc: str
    inputs: Mapping[str, str]
    """What each input means. A rule's parameters are any subset of these names."""
    outputs: tuple[Output, ...]
    """A rule may leave out the last ones, if they are also inputs: those then pass through."""
    folder: Path | None = None
    """Where the built-in rules are, each as NAME.py."""
    default: str | None = None
    candidates: str | None = None
    """What the candidates of one decision are, and their order, if the solver passes them all to
    the rule at once. Only then may a rule compare them, as by `max(x)` or `rank(x)`."""
    pairs: bool = False
    """Whether the `candidates` are so few that a rule may go through all pairs, by `others(x)`."""

    @property
    def builtins(self) -> list[str]:
        """The names of the built-in rules."""
        return sorted(self._files())

    def builtin(self, name: str) -> Rule:
        """Compiles the built-in rule of this name. Raises `InputError` if there is none."""
        if name not in (files := self._files()):
            raise InputError(unknown(f"rule for {self.name}", name, files))
        return self.compile(files[name].read_text(encoding="utf-8"), name)

    def _files(self) -> dict[str, Path]:
        return {path.stem: path for path in self.folder.glob("*.py")} if self.folder else {}

    def compile(self, text: str, name: str = "rule") -> Rule:
        """Compiles a rule. Raises `InputError`, with the line, for text outside the language."""
        inputs, outputs = tuple(self.inputs), tuple(output.name for output in self.outputs)
        sees_all = bool(self.candidates)
        signature = Signature(self.name, inputs, outputs, sees_all, sees_all and self.pairs)
        return Rule(self, name, text, compile_rule(text, name, signature))

    def explain(self) -> str:
        """Describes the slot in words, for people and for prompts."""
        lines = [self.doc, ""]
        if self.candidates:
            lines += [f"Candidates: {self.candidates}", ""]
        lines += ["Inputs:"]
        lines += [f"- {name}: {doc}" for name, doc in self.inputs.items()]
        lines += ["", "Returns:"]
        for output in self.outputs:
            bounded = output.low > -sys.float_info.max
            limits = f" (clipped to {output.low:g} .. {output.high:g})" if bounded else ""
            lines.append(f"- {output.name}: {output.doc}{limits}")
        return "\n".join(lines)


def describe_language(slots: Sequence[Slot]) -> str:
    """Returns the paragraph that tells a model what a rule for these slots may contain."""
    text = (
        "A rule is one short Python function, written for one candidate. Its parameters are any of"
        " the inputs, and each is a single number. It may use assignments, arithmetic, comparisons,"
        " and/or/not, if/elif/else, return, helper functions, lists of a fixed length, for loops"
        " over such a list or a constant range, and min, max, abs, clip, where, sqrt, square, exp,"
        " log, sin, cos, tanh, sigmoid, atan2, hypot, floor. Division by zero gives 0. It has no"
        " while loops, randomness or memory between calls."
    )
    if names := " and ".join(f"`{slot.name}`" for slot in slots if slot.candidates):
        text += (
            f" The rule {names} may also compare the candidates at hand, through any expression x:"
            " max(x), min(x), sum(x), mean(x), std(x), median(x) and len(x) go over all of them, or"
            " over some as in min(x[x > 0]). rank(x) counts those with a smaller x, cumsum(x) adds"
            " up x as far as this one, shift(x) is the previous one's x (0 for the first), and"
            " y[argmin(x)] is the y of the one with the least x. Never loop over the candidates."
        )
    if names := " and ".join(f"`{slot.name}`" for slot in slots if slot.candidates and slot.pairs):
        text += (
            f" In {names}, others(x) stands for the x of each other candidate, and max, min, sum,"
            " mean, std and len then go over those: min(abs(x - others(x))) is the gap between this"
            " candidate and the nearest other one."
        )
    return text
