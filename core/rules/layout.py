"""Arranges a program for the interpreter, by giving each value a register."""

from typing import TYPE_CHECKING

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.rules._evaluator import Opcode

if TYPE_CHECKING:
    from heurion.rules.program import Program

SLOW = {Opcode.POW, Opcode.MOD, Opcode.EXP, Opcode.LOG, Opcode.SIN, Opcode.COS, Opcode.TANH}
SLOW |= {Opcode.ATAN2, Opcode.SORT, Opcode.SEARCH}
SLOW_COST = 10
"""These call a library or search for each lane, where the others are one vector instruction. The
same factor applies to whatever is computed for each pair of candidates."""


@attrs.frozen(eq=False)
class Layout:
    """The arrays that the interpreter runs. The inputs and then the constants have the first
    registers."""

    registers: int
    constants: NDArray[np.float64]
    instructions: NDArray[np.int32]
    """A row per instruction: its opcode, and the registers of three operands and the result.

    A summary of pairs has its term's register and the number of rows that follow to compute it.
    """
    outputs: NDArray[np.int32]
    reads: NDArray[np.uint8]
    cost: int


def lay_out(program: "Program") -> Layout:
    """Values that are never needed together share a register, which keeps the table small."""
    first = registers = program.inputs + len(program.constants)
    definitions = dict(enumerate(program.instructions, first))
    steps = _steps(definitions)
    needs = {
        value: {v for own in own_values for v in definitions[own][1:]}
        for value, own_values in steps.items()
    }
    last_use = {v: value for value, needed in needs.items() for v in needed}
    place = {value: value for value in range(first)}
    rows: list[list[int]] = []
    free: list[int] = []
    cost = 0
    for value, (_, *terms) in steps.items():
        for own in steps[value]:  # before the operands are freed, so that it overlaps none
            place[own], registers = (free.pop(), registers) if free else (registers, registers + 1)
        for own in steps[value]:
            opcode, *operands = definitions[own]
            rows.append([opcode, *(place[operand] for operand in operands), place[own]])
            if opcode >= Opcode.PAIR_TOTAL:
                rows[-1][2] = len(terms)
            cost += (SLOW_COST if opcode in SLOW else 1) * (1 if own == value else SLOW_COST)
        ended = {v for v in needs[value] if v >= first and last_use[v] == value}
        free += [place[v] for v in sorted(ended.union(terms).difference(program.outputs))]
    return Layout(
        registers,
        np.array(program.constants, np.float64),
        np.array(rows, np.int32).reshape(-1, 5),
        np.array([place[value] for value in program.outputs], np.int32),
        np.array([program.reads(value) for value in range(program.inputs)], np.uint8),
        cost,
    )


def _steps(definitions: dict[int, tuple[int, int, int, int]]) -> dict[int, list[int]]:
    """Lists each value of one candidate, followed by the values of pairs that it sums up."""
    steps: dict[int, list[int]] = {}
    paired: set[int] = set()
    for value, (opcode, *operands) in definitions.items():
        if opcode >= Opcode.PAIR_TOTAL:
            terms, waiting = set[int](), paired.intersection(operands)
            while waiting:
                terms.add(term := waiting.pop())
                waiting |= paired.intersection(definitions[term][1:]) - terms
            steps[value] = [value, *sorted(terms)]
        elif opcode == Opcode.OTHER or not paired.isdisjoint(operands):
            paired.add(value)
        else:
            steps[value] = [value]
    return steps
