"""A compiled rule."""

import math
from typing import TYPE_CHECKING

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from heurion.errors import require
from heurion.rules._evaluator import Evaluator
from heurion.rules.program import Program

if TYPE_CHECKING:
    from heurion.rules.native import NativeRule
    from heurion.rules.slot import Slot


@attrs.frozen(eq=False)
class Rule:
    """A rule's text, compiled for one slot by `Slot.compile`."""

    slot: "Slot" = attrs.field(repr=False)
    name: str
    text: str = attrs.field(repr=False)
    program: Program = attrs.field(repr=False)
    """Equal for rules that differ only in names, comments, layout and dead code."""

    @property
    def reads(self) -> list[str]:
        """The inputs that can affect the outcome, so that no other need be computed."""
        return [name for index, name in enumerate(self.slot.inputs) if self.program.reads(index)]

    @property
    def cost(self) -> int:
        """A measure of the rule's running time that is the same on every machine."""
        return self.program.layout.cost

    def scaled(self, factors: ArrayLike) -> "Rule":
        """Returns the rule with each of `program.constants` times its factor. The text stays."""
        constants = tuple(np.multiply(self.program.constants, factors).tolist())
        return attrs.evolve(self, program=attrs.evolve(self.program, constants=constants))

    def evaluator(self) -> Evaluator:
        """Returns the registers on which one thread runs the rule. Kernels cimport this type."""
        return Evaluator(self.program, [(out.low, out.high) for out in self.slot.outputs])

    def native(self) -> "NativeRule":
        """Returns the rule as an argument for functions that Numba compiles, which can call it."""
        require("numba", "numba")
        from heurion.rules.native import NativeRule

        return NativeRule.of(self)

    def __call__(self, **inputs: ArrayLike) -> NDArray[np.float64]:
        """Applies the rule to numbers or arrays, whose last axis runs over the candidates.

        Several outputs are stacked along a new first axis.
        """
        shape = np.broadcast_shapes(*map(np.shape, inputs.values()))
        table = np.zeros((len(self.slot.inputs), *shape))
        for row, name in enumerate(self.slot.inputs):
            if self.program.reads(row):
                table[row] = inputs[name]
        rows = table.reshape(len(table), math.prod(shape))
        outputs = self.evaluator().apply(rows, shape[-1] if shape else 1)
        return outputs.reshape(shape if len(outputs) == 1 else (len(outputs), *shape))
