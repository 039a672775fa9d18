"""A rule as the prior."""

import attrs
import numpy as np

from heurion import Advice, Consultation, InputError, LLMAdvisor


@attrs.frozen
class Score(LLMAdvisor):
    """Takes the prior from the rule in the problem's score slot, such as rules.node_score.

    Unless one is set, that is the slot's default. Scores are divided by the highest. If any is
    negative, all are first raised so that none is.
    """

    name = "rule"
    uses_score = True

    def advise(self, consultation: Consultation) -> Advice:
        """Returns the rule's scores, scaled to lie between 0 and 1."""
        problem, instance = consultation.problem, consultation.instance
        if (slot := problem.score_slot) is None:
            raise InputError(f"{problem.name} has no slot for a rule that scores {problem.item}s")
        if (rule := consultation.rules.get(slot.name)) is None:
            raise InputError(f"the advisor 'rule' needs a rule: set rules.{slot.name}")
        inputs = problem.score_inputs(instance, consultation.seconds)
        read = {name: inputs[name] for name in rule.reads}
        scores = np.broadcast_to(rule(**read), len(problem.labels(instance)))
        raised = scores / 2 - scores.min(initial=0) / 2  # halves, whose difference cannot overflow
        prior = raised / raised.max() if raised.any() else np.ones(len(raised))
        return Advice(prior, {"rule": rule.name}, features=read)
