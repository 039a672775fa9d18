"""Evolution of Heuristics (Liu et al., ICML 2024), with its five prompt strategies.

EoH evolves a "thought" along with each heuristic. Here it is the rule's docstring, so that it
appears wherever the rule does.
"""

from collections.abc import Sequence

import numpy as np

from heurion.evolution import Candidate, Laboratory, distinct
from heurion.plugins.evolvers.offspring import Order, breed
from heurion.plugins.evolvers.options import EoH
from heurion.plugins.evolvers.prompts import Prompts

INITIALIZATION = "Write a better rule, with an idea of your own."
EXPLORATIONS = {
    "e1": "Write a rule whose idea differs from all of these as much as possible.",
    "e2": "Find the idea that these rules share. Write a rule that builds on it in a new way.",
}
MODIFICATIONS = {
    "m1": "Change this rule so that it does better.",
    "m2": "Keep this rule's form, and try other values for its parameters.",
    "m3": "Find the parts of this rule that add little or may overfit, and simplify it.",
}


def evolve(options: EoH, lab: Laboratory) -> None:
    """Applies each strategy once per member in every generation, and keeps the fittest."""
    prompts = Prompts(lab)
    population = [lab.start]
    first = prompts.with_idea("initialization", [lab.start], INITIALIZATION)
    orders = [Order(first)] * options.population
    while not lab.done:
        offspring = breed(lab, orders, options.repairs)
        population = distinct([*population, *filter(None, offspring)])[: options.population]
        lab.record(population)
        orders = []
        for _ in range(options.population):
            for label, instruction in (EXPLORATIONS | MODIFICATIONS).items():
                count = options.parents if label in EXPLORATIONS else 1
                parents = _draw(population, count, lab.rng)
                orders.append(Order(prompts.with_idea(label, parents, instruction), parents))


def _draw(population: Sequence[Candidate], count: int, rng: np.random.Generator) -> list[Candidate]:
    """Draws different members, each with a chance in proportion to 1 / (rank + population)."""
    size = len(population)
    weights = 1 / (np.arange(1, size + 1) + size)
    ranks = rng.choice(size, min(count, size), replace=False, p=weights / weights.sum())
    return [population[rank] for rank in ranks]
