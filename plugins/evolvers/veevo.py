"""The steps of VeEvo, under the names that the paper's section 3.3 gives them.

Prompts that do not depend on each other go out together, so a generation takes four round trips
to the model, and one more for each step that needs repairs.
"""

import math
from itertools import combinations

from heurion.evolution import Candidate, Laboratory, Suggestion, distinct, fitness_of
from heurion.plugins.evolvers.offspring import Offspring, Order, breed, evaluate_replies
from heurion.plugins.evolvers.options import VeEvo
from heurion.plugins.evolvers.prompts import MUTATIONS, Prompts, as_memory, as_suggestion

Pair = tuple[Candidate, Candidate]
"""The better parent, then the worse."""


class Breeder:
    """Holds the population and the memory of one evolution."""

    def __init__(self, options: VeEvo, lab: Laboratory) -> None:
        self.options, self.lab = options, lab
        self.prompts = Prompts(lab)
        self.population = [lab.start]
        """The fittest first."""
        self.memory = ""

    def run(self) -> None:
        """Breeds generations until the laboratory is done."""
        self.select(self.initialize())
        while not self.lab.done:
            if self.options.method == "reevo":
                pairs = self.pair()
                advice = [[reflection] for reflection in self.reflect(pairs)]
            else:
                suggestions = self.suggest()
                if self.options.method == "veevo":
                    self.verify(suggestions)
                pairs = self.pair()
                advice = [[suggestions[p] for p in pair if p in suggestions] for pair in pairs]
            offspring = self.cross_and_memorize(pairs, advice)
            self.select([*offspring, *self.mutate()])

    def initialize(self) -> Offspring:
        """Samples rules. Every other prompt points at some inputs, so that the samples differ."""
        lab, options = self.lab, self.options
        count = options.initial or options.population * (3 if options.method == "reevo" else 1)
        inputs = list(dict.fromkeys(name for slot in lab.slots for name in slot.inputs))
        orders = []
        for index in range(count):
            hints = [inputs[i] for i in lab.rng.permutation(len(inputs))[:2]] if index % 2 else []
            orders.append(Order(self.prompts.initialization(hints)))
        return breed(self.lab, orders, self.options.repairs)

    def suggest(self) -> dict[Candidate, Suggestion]:
        """Asks how to improve each member, which is shown beside a fitter one."""
        prompts = []
        for rank, member in enumerate(self.population):
            fitter = self.population[self.lab.rng.integers(rank)] if rank else None
            tried = [s for s in self.lab.history.suggestions if s.about == member.number]
            prompts.append(self.prompts.suggestion(member, fitter, tried[-2:]))
        replies = zip(self.population, self.lab.ask(prompts), strict=True)
        return {member: self.lab.suggest(member, as_suggestion(reply)) for member, reply in replies}

    def reflect(self, pairs: list[Pair]) -> list[Suggestion]:
        """Asks for one suggestion per pair of parents: ReEvo's short-term reflection."""
        replies = self.lab.ask([self.prompts.suggestion(low, high, []) for high, low in pairs])
        return [
            self.lab.suggest(worse, as_suggestion(reply))
            for (_, worse), reply in zip(pairs, replies, strict=True)
        ]

    def verify(self, suggestions: dict[Candidate, Suggestion]) -> None:
        """Follows the suggestions for the weaker half, and labels them by the outcome."""
        weaker = [w for w in self.population[len(self.population) // 2 :] if suggestions[w].text]
        orders = [Order(self.prompts.verification(w, suggestions[w]), [w]) for w in weaker]
        children = breed(self.lab, orders, self.options.repairs)
        for parent, child in zip(weaker, children, strict=False):
            if child is None or child.fitness == parent.fitness:
                continue
            suggestion = suggestions[parent]
            suggestion.tried_in = child.number
            suggestion.label = "good" if fitness_of(child) > fitness_of(parent) else "bad"
            if suggestion.label == "good" and child not in self.population:
                self.population[self.population.index(parent)] = child
                suggestions[child] = suggestion
        self.population = distinct(self.population)

    def pair(self) -> list[Pair]:
        """Draws distinct pairs of unequal fitness, and no more than can be evaluated."""
        pairs = [(a, b) for a, b in combinations(self.population, 2) if a.fitness != b.fitness]
        count = min(self.options.population, self.lab.remaining)
        return [pairs[index] for index in self.lab.rng.permutation(len(pairs))[:count]]

    def cross_and_memorize(self, pairs: list[Pair], advice: list[list[Suggestion]]) -> Offspring:
        """Crosses each pair, and updates the memory. Both prompts also show bad suggestions."""
        orders = [
            Order(self.prompts.crossover(*pair, suggestions), pair)
            for pair, suggestions in zip(pairs, advice, strict=True)
        ]
        news = [s for s in self.lab.history.suggestions if s.generation == self.lab.generation]
        remember = [self.prompts.memory(self.memory, news)] if news and self.lab.remaining else []
        replies = self.lab.ask([*remember, *(order.prompt for order in orders)])
        if remember:
            self.memory = as_memory(replies.pop(0)) or self.memory
        return evaluate_replies(self.lab, orders, replies, self.options.repairs)

    def mutate(self) -> Offspring:
        """Asks for variants of the best rule, taking the kinds of mutation in turn."""
        best, options = self.lab.history.best, self.options
        count = math.ceil(options.mutation_rate * options.population)
        first = count * (self.lab.generation - 1)
        kinds = [MUTATIONS[(first + index) % len(MUTATIONS)] for index in range(count)]
        orders = [Order(self.prompts.mutation(best, self.memory, kind), [best]) for kind in kinds]
        return breed(self.lab, orders, self.options.repairs)

    def select(self, offspring: Offspring) -> None:
        """Makes the offspring and the best so far the next population. Parents fill any gaps."""
        size = self.options.population
        chosen = distinct([self.lab.history.best, *filter(None, offspring)])[:size]
        spare = [member for member in self.population if member not in chosen]
        self.population = distinct(chosen + spare[: size - len(chosen)])
        self.lab.record(self.population, self.memory)
