"""A plugin file with a problem, a solver and an advisor that do only what a test tells them."""

import os
import time
from pathlib import Path

import attrs
import numpy as np

import heurion
from heurion import option


@attrs.frozen
class Number(heurion.Problem):
    """An instance is a number. A solution is a surcharge on it."""

    name = "number"
    defaults = {"solver.name": "idle"}  # noqa: RUF012

    scale: int = option(1)

    def read(self, source):
        if not source.text.strip().isdigit():
            raise source.error("not a number", 1)
        return int(source.text)

    def check(self, instance, solution):
        return self.scale * instance + solution


@attrs.frozen
class Idle(heurion.Metaheuristic):
    """Its surcharge is `extra`, plus the prior and a file's number."""

    name = "idle"
    takes_advice = True
    problems = ("number",)

    extra: int = option(0)
    seconds: float = option(0.0)
    crash_on: int | None = option(None)
    raise_on: int | None = option(None)
    addend: Path | None = option(None)

    def solve(self, search):
        if search.instance == self.crash_on:
            os.kill(os.getpid(), 9)
        if search.instance == self.raise_on:
            raise ZeroDivisionError("a fault in the plugin")
        began = time.time()
        time.sleep(self.seconds)
        search.notes.update(
            pid=os.getpid(),
            began=began,
            ended=time.time(),
        )
        search.notes["has_key"] = any("sk-test" in value for value in os.environ.values())
        prior = int(search.advice.prior[0]) if search.advice else 0
        surcharge = self.extra + prior + (int(self.addend.read_text()) if self.addend else 0)
        search.offer(search.problem.check(search.instance, surcharge), surcharge)


@attrs.frozen
class Asking(heurion.LLMAdvisor):
    """Its prior is the number that the model names."""

    name = "asking"
    uses_model = True

    def advise(self, consultation):
        [reply] = consultation.client.ask([heurion.Request(f"Advise on {consultation.instance}.")])
        return heurion.Advice(np.array([float(reply.text)]), {"reply": reply.text})


@heurion.hookimpl
def register_problems():
    return [Number]


@heurion.hookimpl
def register_metaheuristics():
    return [Idle]


@heurion.hookimpl
def register_advisors():
    return [Asking]
