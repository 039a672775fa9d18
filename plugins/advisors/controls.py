"""The paper's controls: advisors that choose alphas and betas without asking a model."""

from functools import partial
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from heurion import Advice, Consultation, InputError, Source, option
from heurion.contracts import Vector
from heurion.errors import require
from heurion.plugins.advisors.replies import answer_names, parse, recorded_text
from heurion.plugins.advisors.weights import Formula, Weights, WeightsAdvisor


@attrs.frozen
class Random(WeightsAdvisor):
    """Draws alphas and betas at random, as the control that a model's advice has to beat."""

    name = "random"

    dynamic: bool = option(False, "Draws them anew for each generation.")

    def advise(self, consultation: Consultation) -> Advice:
        """Returns the prior of random weights."""
        formula = self.formula(consultation)
        advice = formula.advice(Weights.draw(len(formula.names), consultation.rng))
        return attrs.evolve(advice, redraw=partial(_redraw, formula)) if self.dynamic else advice


def _redraw(formula: Formula, rng: np.random.Generator) -> Vector:
    return formula.prior(Weights.draw(len(formula.names), rng))


@attrs.frozen
class Fixed(WeightsAdvisor):
    """Takes the alphas and betas that you give, or those in a recorded reply."""

    name = "fixed"

    alphas: tuple[float, ...] = option((), "One weight per feature; rescaled to sum to 1.")
    betas: tuple[float, ...] = option((), "One value per feature, or none.")
    reply: Path | None = option(None, "A model's reply, as text or as a chat completion in JSON.")

    def __attrs_post_init__(self) -> None:
        if bool(self.reply) == bool(self.alphas or self.betas):
            raise ValueError("give either alphas and betas, or a reply")
        if not self.reply:
            Weights(self.alphas, self.betas)

    def advise(self, consultation: Consultation) -> Advice:
        """Returns the prior of the given weights, which must fit the instance's features."""
        formula = self.formula(consultation)
        features = formula.names
        if self.reply:
            source = Source.open(self.reply)
            text = recorded_text(source)
            try:
                weights = parse(text, len(features), betas=None)
            except ValueError as error:
                raise source.error(f"this reply cannot be used: {error}") from None
            return formula.advice(weights, reply=text)
        if len(self.alphas) != len(features) or len(self.betas) not in (0, len(features)):
            raise InputError(
                f"advisor.alphas and advisor.betas take one number for each of the"
                f" {len(features)} features: {', '.join(features)}"
            )
        return formula.advice(Weights(self.alphas, self.betas))


@attrs.frozen
class Tuned(WeightsAdvisor):
    """Tunes alphas and betas on the instance itself with Optuna, as the paper does with irace."""

    name = "tuned"
    offline = True

    trials: int = option(50, "Runs of the solver, which the time limit does not cover.", low=1)
    iterations: int = option(100, "The solver's budget in each.", low=1)

    def advise(self, consultation: Consultation) -> Advice:
        """Returns the prior of the weights with which a brief search did best."""
        optuna = require("optuna", "tuning")
        problem, instance = consultation.problem, consultation.instance
        formula = self.formula(consultation)
        count = len(formula.names)

        def weights_of(trial: Any) -> Weights:
            values = [trial.suggest_float(name, 0.01, 0.99) for name in answer_names(count, True)]
            return Weights(tuple(values[:count]), tuple(values[count:]))

        def objective(trial: Any) -> float:
            advice = formula.advice(weights_of(trial))
            found = consultation.solve(instance, advice, self.iterations).objective
            worst = -np.inf if problem.maximize else np.inf
            return worst if found is None else found

        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        try:
            study = optuna.create_study(
                direction="maximize" if problem.maximize else "minimize",
                sampler=optuna.samplers.TPESampler(seed=int(consultation.rng.integers(2**32))),
            )
            study.optimize(objective, self.trials)
        finally:
            optuna.logging.set_verbosity(verbosity)
        return formula.advice(weights_of(study.best_trial), trials=self.trials)
