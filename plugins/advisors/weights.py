"""Alphas and betas, and the prior that they give: Eq. 9 of the BRKGA+LLM paper."""

from functools import cache
from typing import Any, Literal, Self

import attrs
import numpy as np

from heurion import Advice, Consultation, HeurionError, LLMAdvisor, option
from heurion.contracts import Features, Vector


@attrs.frozen
class Weights:
    """One alpha and one beta per feature. Without betas, the alphas weigh the features directly."""

    alphas: tuple[float, ...]
    betas: tuple[float, ...] = ()

    def __attrs_post_init__(self) -> None:
        for name, values in (("alpha", self.alphas), ("beta", self.betas)):
            for number, value in enumerate(values, 1):
                if not 0 <= value <= 1:
                    raise ValueError(f"{name}_{number} is {value:g}, not between 0 and 1")
        if not any(self.alphas):
            raise ValueError("all alphas are 0")

    @classmethod
    def draw(cls, count: int, rng: np.random.Generator) -> Self:
        """Returns uniformly random weights for `count` features."""
        alphas, betas = (1 - rng.random((2, count))).tolist()
        return cls(tuple(alphas), tuple(betas))

    @property
    def shares(self) -> Vector:
        """The alphas, rescaled to sum to 1."""
        return np.divide(self.alphas, sum(self.alphas), dtype=np.float64)


@attrs.frozen(eq=False)
class Formula:
    """Eq. 9, bound to the features of one instance."""

    features: Features
    values: Vector
    """The features as Eq. 9 takes them: a row per feature, and a column per item."""
    form: str

    @property
    def names(self) -> list[str]:
        """The features' names, in the order of the alphas."""
        return list(self.features)

    def prior(self, weights: Weights) -> Vector:
        """Returns each item's prior under these weights."""
        if weights.betas:
            below = np.array(weights.betas)[:, None] - self.values
            terms = 1 - (np.abs(below) if self.form == "distance" else below)
        else:
            terms = self.values
        prior: Vector = 1 / (1 + np.exp(-np.einsum("f,fi->i", weights.shares, terms)))
        return prior

    def advice(self, weights: Weights, **more: Any) -> Advice:
        """Returns the prior with a record of the weights, to which `more` adds entries."""
        record = {"features": self.names, "form": self.form, "alpha": weights.shares.tolist()}
        if weights.betas:
            record["beta"] = list(weights.betas)
        return Advice(self.prior(weights), record | more, features=self.features)


@attrs.frozen
class WeightsAdvisor(LLMAdvisor):
    """The base of the advisors that choose alphas and betas."""

    form: Literal["linear", "distance"] = option(
        "linear",
        "Eq. 9 as printed, with beta - m, in which betas cannot change the ranking; or with"
        " |beta - m|, in which a beta is the best value of its feature.",
    )
    rounded: bool = option(True, "Applies Eq. 9 to one significant digit, as the paper does.")

    def formula(self, consultation: Consultation) -> Formula:
        """Returns Eq. 9 for the consultation's instance."""
        features = consultation.problem.features_within(consultation.instance, consultation.seconds)
        values = as_table(features)
        exact = dict(zip(features, values, strict=True))
        return Formula(exact, one_digit(values) if self.rounded else values, self.form)


def as_table(features: Features) -> Vector:
    """Returns the features with a row for each, after checking that they lie from 0 to 1."""
    values = np.array(list(features.values()), dtype=float)
    for name, row in zip(features, values, strict=True):
        if not np.all((row >= 0) & (row <= 1)):
            raise HeurionError(f"the problem's feature {name!r} leaves the range from 0 to 1")
    return values


def one_digit(values: Vector) -> Vector:
    """Rounds values in [0, 1] exactly as the format `.0e` does, down to 1e-15."""
    levels, edges = _levels()
    return levels[np.searchsorted(edges, values, side="right")]


@cache
def _levels() -> tuple[Vector, Vector]:
    """Returns all numbers of one significant digit, and the least value that rounds to each."""
    digits = [(digit, power) for power in range(-15, 0) for digit in range(1, 10)]
    halves = [float(f"{digit}.5e{power}") for digit, power in digits]
    # A half is seldom exact in binary, so ask the format which way it goes.
    edges = [half if float(f"{half:.0e}") > half else np.nextafter(half, 1) for half in halves]
    levels = [float(f"{digit}e{power}") for digit, power in digits]
    return np.array([0.0, *levels, 1.0]), np.array([1e-15, *edges])
