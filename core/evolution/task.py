"""The task that a model is set, as today's code words it and as Heurion 0.1 did."""

import json
import re
from collections.abc import Sequence
from importlib.resources import files
from typing import Self

import attrs

from heurion.evolution.extraction import split_rules
from heurion.pipeline import Pipeline
from heurion.rules import Slot, describe_language

ROLE = "You design rules that make an optimization solver find better solutions."
FITNESS = (
    "Fitness is the solver's mean gain in % over the starting rule, less a small charge for each"
    " operation in the rule. Higher is better."
)


@attrs.frozen
class Task:
    """All that the prompts take from Heurion's code and from plugins, as opposed to the user.

    Replies are found by a hash of their prompt. So an evolution that resumes or replays uses the
    recorded task, even if a docstring has been reworded or a slot has gained inputs since.
    """

    text: str
    """Describes the problem, the slots, the rule language and the fitness."""
    inputs: dict[str, list[str]]
    """The names of each slot's inputs."""
    start: dict[str, str]
    """The text of each slot's starting rule."""

    @classmethod
    def of(cls, pipeline: Pipeline, names: Sequence[str]) -> Self:
        """Returns the task of evolving the named slots, in today's words."""
        slots = [pipeline.rules[name].slot for name in names]
        explained = {slot.name: slot.explain() for slot in slots}
        language = f"{describe_language(slots)} {FITNESS}"
        return cls(
            _text(ROLE, pipeline.problem.describe(), explained, language),
            {slot.name: list(slot.inputs) for slot in slots},
            {slot.name: _function(pipeline.rules[slot.name].text, slot) for slot in slots},
        )

    @classmethod
    def of_first_release(cls, pipeline: Pipeline, names: Sequence[str]) -> Self:
        """Returns the task as Heurion 0.1 set it, since its records hold none.

        The asset has that release's words for its own problems, slots and rules.
        """
        old = json.loads((files(__package__) / "assets" / "wording-0.1.json").read_bytes())
        explained, inputs, start = {}, {}, {}
        for name in names:
            rule, slot = pipeline.rules[name], pipeline.rules[name].slot
            listing = old["slots"].get(name, "").partition("\nReturns:")[0]
            inputs[name], text = re.findall(r"^- (\w+): ", listing, re.MULTILINE), rule.text
            if listing and set(inputs[name]) <= set(slot.inputs):
                explained[name], text = old["slots"][name], old["rules"][name].get(rule.name, text)
            else:  # a plugin's slot
                explained[name] = slot.explain().replace(f"Candidates: {slot.candidates}\n\n", "")
                inputs[name] = list(slot.inputs)
            start[name] = _function(text, slot)
        problem = old["problems"].get(pipeline.problem.name) or pipeline.problem.describe()
        return cls(_text(old["role"], problem, explained, old["language"]), inputs, start)

    def fits(self, other: "Task", pipeline: Pipeline) -> bool:
        """Whether this task has the other's slots, and starting rules that act the same."""
        slots = pipeline.slots
        return list(self.start) == list(other.start) and all(
            set(self.inputs[name]) <= set(slots[name].inputs)
            and slots[name].compile(text).program == slots[name].compile(other.start[name]).program
            for name, text in self.start.items()
        )

    def restrict(self, slot: Slot) -> Slot:
        """Returns the slot with only those inputs that the task describes."""
        fields = attrs.asdict(slot, recurse=False)
        fields["inputs"] = {name: slot.inputs[name] for name in self.inputs[slot.name]}
        return Slot(**fields)


def _text(role: str, problem: str, slots: dict[str, str], language: str) -> str:
    rules = (f"Rule `{name}`: {explanation}" for name, explanation in slots.items())
    return "\n\n".join([role, f"Problem: {problem.strip()}", *rules, language])


def _function(text: str, slot: Slot) -> str:
    """Returns a rule file's function, named after its slot, as a model would reply with it."""
    return split_rules(text, [slot])[slot.name]
