from pathlib import Path

Path("split.py").write_text('''
import numpy as np

import heurion


class Split(heurion.Problem):
    """Pick some of the numbers, so that their sum is as close as possible to that of the rest."""

    name = "split"
    defaults = {"solver.name": "brkga-diverse"}

    def read(self, source):
        words = source.text.split()
        if len(words) < 2 or not all(word.isdecimal() and len(word) < 10 for word in words):
            raise source.error("expected two or more whole numbers below 10^9")
        return np.array(words, dtype=int)

    def check(self, numbers, picked):
        if not isinstance(picked, list) or picked != [i for i in range(len(numbers)) if i in picked]:
            raise heurion.InvalidSolution("a solution lists positions in ascending order")
        return abs(int(numbers.sum() - 2 * numbers[picked].sum()))

    def bound(self, numbers):
        return int(numbers.sum() % 2)


class Threshold(heurion.Decoder):
    """Picks the numbers whose keys are above one half."""

    name = "threshold"
    problems = ("split",)

    def size(self, search):
        return len(search.instance)

    def decode(self, search, keys, prior):
        return np.flatnonzero(keys > 0.5).tolist()


@heurion.hookimpl
def register_problems():
    return [Split]


@heurion.hookimpl
def register_decoders():
    return [Threshold]
''')
Path("numbers.txt").write_text("31 41 59 26 53 58 97 93 23 84")

import heurion

registry = heurion.Registry(["split.py"])
result = heurion.solve("numbers.txt", problem="split", iterations=20, registry=registry)
assert result.status == "optimal"

from heurion import testing

pipeline = {"problem.name": "split"}
testing.check_problem(pipeline, "numbers.txt", registry=registry)
testing.check_decoder(pipeline, "numbers.txt", registry=registry)
