"""Whole evolutions on the toy problem, in this process."""

import sys
from collections.abc import Callable
from unittest.mock import patch

import attrs
from support import curve, knapsack

import heurion
from heurion.evolution import evolve


@attrs.define
class Bench:
    """`answer` is the model: a function from a `Request` to a text or a `Reply`."""

    folder: object
    answer: Callable = lambda request: curve.tinker(request.prompt, str(request.place))
    requests: list = attrs.field(factory=list)

    @property
    def out(self):
        return self.folder / "out"

    def pipeline(self):
        for slot, value in (("slope", "1.0 * x"), ("offset", "0")):
            (self.folder / f"{slot}.py").write_text(f"def rule(x):\n    return {value}\n")
        return {
            "problem": {"name": "curve"},
            "rules": {slot: str(self.folder / f"{slot}.py") for slot in ("slope", "offset")},
            "llm": {"name": "bench"},
            "evolve": {"slots": "slope", "evaluations": 30, "validation": 6, "test": 8},
        }

    def registry(self):
        bench = self

        class Model(heurion.LLMBackend):
            name = "bench"

            def complete(self, request):
                bench.requests.append(request)
                answer = bench.answer(request)
                return answer if isinstance(answer, heurion.Reply) else heurion.Reply(answer)

        class Plugin:
            @heurion.hookimpl
            def register_llm_backends(self):
                return [Model]

        registry = heurion.Registry([curve.__file__, knapsack.__file__])
        registry.add("bench", Plugin)
        return registry

    def run(self, settings=None, pipeline=None, out=None, **more):
        with patch.object(sys.modules[evolve.__module__], "open_workers", curve.Inline):
            return evolve(
                pipeline or self.pipeline(),
                out or self.out,
                settings=settings,
                registry=self.registry(),
                **more,
            )

    def prompts(self, label):
        ordered = sorted(self.requests, key=lambda request: request.place)
        return [request.prompt for request in ordered if request.label == label]
