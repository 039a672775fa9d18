"""A problem whose best rules are known, as a plugin file, and a model that guesses at them."""

import random
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import heurion
from heurion import Output, Slot
from heurion.batch.workers import Workers


class Curve(heurion.Problem):
    """Guess points on a line."""

    name = "curve"
    defaults = {"solver.name": "guess", "budget.iterations": 1}  # noqa: RUF012

    def read(self, source):
        return np.array(source.text.split(), dtype=float)

    def generate(self, rng):
        return rng.uniform(0, 2, 8)

    def check(self, instance, solution):
        return float(10 + np.abs(solution - (3 * instance + 1)).mean())


class Guess(heurion.Metaheuristic):
    """Adds up its two rules, with a little noise. At best they come to 3 * x + 1."""

    name = "guess"
    slots = (
        Slot("slope", "The part that grows.", {"x": "the place"}, (Output("y", "the height"),)),
        Slot("offset", "The rest.", {"x": "the place"}, (Output("y", "the height"),)),
    )

    def solve(self, search):
        x = search.instance
        guess = search.rules["slope"](x=x) + search.rules["offset"](x=x)
        if guess.max() > 1000:
            raise heurion.InputError("the guess is off the scale")
        guess += search.rng.normal(0, 0.05, len(x))
        search.offer(search.problem.check(x, guess), guess)


@heurion.hookimpl
def register_problems():
    return [Curve]


@heurion.hookimpl
def register_metaheuristics():
    return [Guess]


def slope(factor):
    return f"```python\ndef slope(x):\n    return {factor} * x\n```"


def tinker(prompt, salt=""):
    """A reply that changes the last factor in the prompt at random."""
    draw = random.Random(prompt + salt)
    if "```python block" not in prompt:
        return f"Idea {draw.randrange(10**6)}."
    factors = re.findall(r"return (-?[\d.]+) \* x", prompt)
    return slope(round(float(factors[-1] if factors else 1) + draw.gauss(0, 1), 4))


class Inline(Workers):
    """Stands in for worker processes, which are slow to start. Counts its calls."""

    calls = 0

    def __init__(self, jobs=None, **_):
        self.max_jobs = jobs or 1
        self.threads = ThreadPoolExecutor(self.jobs)

    def machines(self):
        return {"": self.max_jobs}

    def submit(self, call, machine):
        Inline.calls += 1
        return self.threads.submit(call)

    def close(self):
        self.threads.shutdown()
