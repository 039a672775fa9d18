"""What the evolvers say to the model.

All prompts begin with the same task, which providers and local servers then read only once.
"""

import textwrap
from collections.abc import Sequence

from heurion import Request
from heurion.evolution import Answer, Candidate, Laboratory, Suggestion

LABELS = {
    "good": "Good suggestion (tried, it helped)",
    "bad": "Bad suggestion (tried, it did harm)",
    "unlabeled": "Untested suggestion",
}
MUTATIONS = (
    "Keep its structure and change its constants.",
    "Add one new term or condition.",
    "Remove or simplify its least useful part.",
    "Replace one part with a different idea.",
    "Make a bold change.",
)


class Prompts:
    """Builds the requests of one evolution. A change of wording makes records unplayable."""

    def __init__(self, lab: Laboratory) -> None:
        self.start = lab.start
        self.task = lab.task
        names = " and ".join(f"`{slot.name}`" for slot in lab.slots)
        functions = "the functions" if len(lab.slots) > 1 else "the function"
        self.answer = f"Reply with only {functions} {names} in a ```python block."

    def initialization(self, inputs: Sequence[str]) -> Request:
        """Asks for a new rule, perhaps with a hint at some inputs."""
        hint = f" Consider using {' and '.join(inputs)}." if inputs else ""
        return self._request(
            "initialization",
            _show("Starting rule", self.start),
            f"Write a better rule, with an idea of your own.{hint} {self.answer}",
        )

    def suggestion(
        self, rule: Candidate, fitter: Candidate | None, earlier: Sequence[Suggestion]
    ) -> Request:
        """Asks for one change to a rule, given a fitter one and what was suggested before."""
        return self._request(
            "suggestion",
            _show("A better rule", fitter) if fitter else "",
            _show("Rule to improve", rule),
            _list(earlier),
            "Suggest one new, specific change to the rule to improve."
            " Reply with one sentence of at most 30 words, and no code.",
        )

    def verification(self, rule: Candidate, suggestion: Suggestion) -> Request:
        """Asks for the rule with one suggestion applied."""
        return self._request(
            "verification",
            _show("Rule", rule),
            f"Suggestion: {suggestion.text}",
            f"Rewrite the rule to follow the suggestion, and change nothing else. {self.answer}",
        )

    def crossover(
        self, better: Candidate, worse: Candidate, advice: Sequence[Suggestion]
    ) -> Request:
        """Asks for a child of two rules."""
        return self._request(
            "crossover",
            _show("Worse rule", worse),
            _show("Better rule", better),
            _list(advice),
            "Write a new rule that combines their strengths."
            f" Use the suggestions, but avoid what a bad one says. {self.answer}",
        )

    def memory(self, memory: str, suggestions: Sequence[Suggestion]) -> Request:
        """Asks for the lessons so far, updated with these suggestions."""
        return self._request(
            "memory",
            f"Lessons so far: {memory}" if memory else "",
            _list(suggestions),
            "Sum up the lessons for designing this rule: what works, and what to avoid."
            " Distrust ideas like the bad suggestions. Reply in at most 60 words, with no code.",
        )

    def mutation(self, best: Candidate, memory: str, kind: str) -> Request:
        """Asks for a variant of the best rule. `kind` is one of `MUTATIONS`."""
        return self._request(
            "mutation",
            _show("Best rule", best),
            f"Lessons so far: {memory}" if memory else "",
            f"Write a better variant of it. {kind} {self.answer}",
        )

    def with_idea(self, label: str, parents: Sequence[Candidate], instruction: str) -> Request:
        """Asks for a rule that states its idea, as EoH does. Like EoH, it shows no fitness."""
        return self._request(
            label,
            *(f"Rule {n}:\n```python\n{rule.text}\n```" for n, rule in enumerate(parents, 1)),
            f"{instruction} First state your idea in one sentence, as the docstring. {self.answer}",
        )

    def repair(self, invalid: Candidate) -> Request:
        """Asks for an invalid rule again, with its error."""
        return self._request(
            "repair",
            f"This rule was refused:\n```python\n{invalid.text}\n```\nError: {invalid.error}",
            f"Correct it. {self.answer}",
        )

    def _request(self, label: str, *parts: str) -> Request:
        prompt = "\n\n".join(filter(None, parts))
        room = 1000 * len(self.start.code) if prompt.endswith(self.answer) else 400
        return Request(prompt, system=self.task, label=label, max_tokens=room)


def as_suggestion(reply: Answer) -> str:
    """Returns a reply as one short line."""
    return _shorten(reply.text, 400)


def as_memory(reply: Answer) -> str:
    """Returns a reply as one paragraph."""
    return _shorten(reply.text, 800)


def _shorten(reply: str, width: int) -> str:
    """Cuts a reply, so that a model which ignores the limit on words cannot swell prompts."""
    return textwrap.shorten(reply[: 10 * width].replace("```", ""), width, placeholder=" ...")


def _show(title: str, rule: Candidate) -> str:
    return f"{title} (fitness {rule.fitness:+.2f}):\n```python\n{rule.text}\n```"


def _list(suggestions: Sequence[Suggestion]) -> str:
    return "\n".join(f"{LABELS[s.label]}: {s.text}" for s in suggestions if s.text)
