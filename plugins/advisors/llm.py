"""The advisor of the BRKGA+LLM paper."""

from typing import Literal

import attrs

import heurion
from heurion import Advice, Consultation, HeurionError, Request, option
from heurion.llm import TruncatedPrompt, UnusableReply
from heurion.plugins.advisors.prompt import Example, Prompt
from heurion.plugins.advisors.replies import parse
from heurion.plugins.advisors.weights import Formula, WeightsAdvisor, as_table

ORDERED = (heurion.PermutationProblem, heurion.AssignmentProblem)
"""The problems whose prior says what goes early, rather than what is picked."""


@attrs.frozen
class Llm(WeightsAdvisor):
    """Shows a model a solved example and the instance's features, and asks how to weigh them."""

    name = "llm"
    uses_model = True

    prompt: Literal["sample", "full"] = option(
        "sample",
        "Summary figures and a stratified sample, of bounded size; or every item, as in the paper.",
    )
    example: bool = option(True, "Whether the prompt shows a small solved instance.")
    example_iterations: int = option(200, "The solver's budget for that instance.", low=1)
    betas: bool = option(True, "Whether to ask for betas, or for alphas alone.")
    attempts: int = option(3, "How often to ask before giving up.", low=1, high=20)

    def advise(self, consultation: Consultation) -> Advice:
        """Asks the model until a reply is usable, and returns the prior of its weights."""
        client = consultation.client
        assert client is not None
        formula = self.formula(consultation)
        prompt, correction = str(self._prompt(consultation, formula)), ""
        for attempt in range(1, self.attempts + 1):
            request = Request(prompt + correction, temperature=0, max_tokens=1000, label="advice")
            [reply] = client.ask_each([request])
            if isinstance(reply, TruncatedPrompt):
                raise reply
            try:
                if isinstance(reply, UnusableReply):
                    raise reply
                weights = parse(reply.text, len(formula.names), betas=self.betas)
            except (UnusableReply, ValueError) as error:
                reason = str(error)
            else:
                return formula.advice(weights, reply=reply.text, attempts=attempt)
            # At temperature 0 the same words would bring the same reply, so each attempt differs.
            correction = (
                f"\n\nYour reply number {attempt} could not be used: {reason[:200]}."
                " Write only the lines that the rules ask for, each with its number."
            )
        raise HeurionError(
            f"the model gave no usable advice in {self.attempts} attempts; at the last, {reason}"
        )

    def _prompt(self, consultation: Consultation, formula: Formula) -> Prompt:
        problem = consultation.problem
        meanings = problem.score_slot.inputs if problem.score_slot else {}
        with consultation.untimed():
            example = self._solved_example(consultation) if self.example else None
        return Prompt(
            problem=problem.describe(),
            item=problem.item,
            features={name: meanings.get(name, "") for name in formula.names},
            values=formula.values,
            example=example,
            full=self.prompt == "full",
            betas=self.betas,
            form=self.form,
            ordered=example.is_order if example else isinstance(problem, ORDERED),
        )

    def _solved_example(self, consultation: Consultation) -> Example:
        problem = consultation.problem
        can_generate = problem.offers("example") or problem.offers("generate")
        instance = problem.example(consultation.rng) if can_generate else consultation.instance
        search = consultation.solve(instance, None, self.example_iterations)
        if search.objective is None:
            raise HeurionError("the example for the prompt has no solution; set example = false")
        picked = problem.selected(instance, search.solution)
        values = as_table(problem.features(instance))
        # Where a solution lists every item, and not by number, it can only mean their order.
        lists_all = len(picked) == values.shape[1] and bool((picked[1:] < picked[:-1]).any())
        return Example(values, picked, isinstance(problem, ORDERED) or lists_all)
