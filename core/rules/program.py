"""The straight-line program that a rule is lowered to."""

import operator
from functools import cached_property

import attrs

from heurion.rules._evaluator import Opcode
from heurion.rules.layout import Layout, lay_out

MAX_STEPS = 100_000
"""The limit on the compiler's work for one rule, with its loops and calls written out."""

_FOLDS = {Opcode.ADD: operator.add, Opcode.SUB: operator.sub, Opcode.MUL: operator.mul}
_TESTS = (Opcode.LT, Opcode.LE, Opcode.EQ, Opcode.NE)
_SUMMARIES = (Opcode.TOTAL, Opcode.LOWEST, Opcode.HIGHEST)


class Refusal(Exception):
    """Says why a rule is outside the language. The compiler adds the line."""


@attrs.frozen
class Program:
    """Values are numbered: the inputs, then the constants, then the result of each instruction."""

    inputs: int
    constants: tuple[float, ...]
    instructions: tuple[tuple[int, int, int, int], ...]
    """An opcode and three values, of which spare ones repeat the first."""
    outputs: tuple[int, ...]

    def reads(self, value: int) -> bool:
        """Whether an instruction or an output uses this value."""
        return value in self._used

    @cached_property
    def compares(self) -> bool:
        """Whether one candidate's outputs can depend on the other candidates."""
        return any(opcode >= Opcode.TOTAL for opcode, *_ in self.instructions)

    @cached_property
    def layout(self) -> Layout:
        """The program as arrays for the interpreter."""
        return lay_out(self)

    @cached_property
    def _used(self) -> set[int]:
        return set(self.outputs).union(*(row[1:] for row in self.instructions))


class Builder:
    """Collects values, each computed once, and keeps those that the outputs need."""

    def __init__(self, inputs: int) -> None:
        self.known: dict[int, float] = {}
        """The values that are known before the rule runs, such as the count of a loop."""
        self.tests: set[int] = set()
        """The values that are true or false."""
        self.shared: set[int] = set()
        """The values that are surely the same for all candidates."""
        self.paired: set[int] = set()
        """The values that belong to a pair of candidates."""
        self._inputs = inputs
        self._values: dict[float | tuple[int, ...], int] = {}
        self._steps = 0

    def spend(self, steps: int = 1) -> None:
        """Counts the compiler's work, so that no rule can make it hang."""
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise Refusal("the rule is too long once its loops and calls are written out")

    def constant(self, number: float) -> int:
        """Returns the value that holds this number."""
        value = self._value(float(number))
        self.known[value] = float(number)
        self.shared.add(value)
        return value

    def emit(self, opcode: Opcode, *operands: int) -> int:
        """Returns the value that holds the result of this instruction."""
        self.spend()
        if opcode == Opcode.SELECT and operands[1] == operands[2]:
            return operands[1]
        value = self._value((int(opcode), *operands, *[operands[0]] * (3 - len(operands))))
        if opcode in _FOLDS and all(operand in self.known for operand in operands):
            self.known[value] = _FOLDS[opcode](*(self.known[operand] for operand in operands))
        if opcode in _TESTS or (opcode == Opcode.SELECT and self.tests.issuperset(operands[1:])):
            self.tests.add(value)
        if opcode >= Opcode.PAIR_TOTAL:
            self.spend(len(self.paired))  # each such summary computes its terms for itself
        elif opcode == Opcode.OTHER or not self.paired.isdisjoint(operands):
            self.paired.add(value)
        varying = operands[1:] if opcode == Opcode.GATHER else operands
        if opcode in _SUMMARIES or (opcode != Opcode.CUMSUM and self.shared.issuperset(varying)):
            self.shared.add(value)
        return value

    def negative(self, x: int) -> int:
        """Lowers `-x`."""
        return self.emit(Opcode.SUB, self.constant(0), x)

    def square(self, x: int) -> int:
        """Lowers `x ** 2`."""
        return self.emit(Opcode.MUL, x, x)

    def both(self, x: int, y: int) -> int:
        """Lowers `x and y`, which is one of the two, as in Python."""
        return self.emit(Opcode.SELECT, x, y, x)

    def either(self, x: int, y: int) -> int:
        """Lowers `x or y`, which is one of the two, as in Python."""
        return self.emit(Opcode.SELECT, x, x, y)

    def is_false(self, x: int) -> int:
        """Lowers `not x`."""
        return self.emit(Opcode.EQ, x, self.constant(0))

    def truth(self, x: int) -> int:
        """Returns a value that is 1 where `x` is true, and 0 elsewhere."""
        return x if x in self.tests else self.emit(Opcode.NE, x, self.constant(0))

    def _value(self, definition: float | tuple[int, ...]) -> int:
        return self._values.setdefault(definition, self._inputs + len(self._values))

    def finish(self, outputs: tuple[int, ...]) -> Program:
        """Returns the program that computes these outputs, without any dead code."""
        needed = set(outputs)
        for definition, value in reversed(self._values.items()):
            if value in needed and isinstance(definition, tuple):
                needed.update(definition[1:])
        kept = [(d, value) for d, value in self._values.items() if value in needed]
        constants = {value: d for d, value in kept if isinstance(d, float)}
        steps = {value: d for d, value in kept if isinstance(d, tuple)}
        place = {value: i for i, value in enumerate([*range(self._inputs), *constants, *steps])}
        rows = tuple((code, place[a], place[b], place[c]) for code, a, b, c in steps.values())
        results = tuple(place[value] for value in outputs)
        return Program(self._inputs, tuple(constants.values()), rows, results)
