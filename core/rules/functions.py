"""The constants of the rule language, and its functions of one candidate's numbers."""

import math
from collections.abc import Callable
from functools import partial, reduce

from heurion.rules._evaluator import Opcode
from heurion.rules.program import Builder

MODULES = ("math", "np", "numpy")
"""Prefixes that may be written before a function or a constant. They mean nothing."""

CONSTANTS = {"pi": math.pi, "e": math.e, "inf": math.inf}

Lowering = Callable[..., int]
"""Emits a function's instructions, given the builder and the values of its arguments."""


def _plain(opcode: Opcode) -> Lowering:
    return lambda code, *operands: code.emit(opcode, *operands)


def _folded(opcode: Opcode) -> Lowering:
    return lambda code, *operands: reduce(partial(code.emit, opcode), operands)


def _logical(join: Lowering) -> Lowering:
    return lambda code, x, y: join(code, code.truth(x), code.truth(y))


def _log(code: Builder, x: int, base: int | None = None) -> int:
    natural = code.emit(Opcode.LOG, x)
    return natural if base is None else code.emit(Opcode.DIV, natural, _log(code, base))


def _clip(code: Builder, x: int, low: int, high: int) -> int:
    return code.emit(Opcode.MIN, code.emit(Opcode.MAX, x, low), high)


def _sign(code: Builder, x: int) -> int:
    zero = code.constant(0)
    return code.emit(Opcode.SUB, code.emit(Opcode.LT, zero, x), code.emit(Opcode.LT, x, zero))


def _round(code: Builder, x: int, digits: int | None = None) -> int:
    if digits is None:
        return code.emit(Opcode.ROUND, x)
    scale = code.emit(Opcode.POW, code.constant(10), digits)
    return code.emit(Opcode.DIV, _round(code, code.emit(Opcode.MUL, x, scale)), scale)


def _expm1(code: Builder, x: int) -> int:
    return code.emit(Opcode.SUB, code.emit(Opcode.EXP, x), code.constant(1))


def _hypot(code: Builder, x: int, y: int) -> int:
    return code.emit(Opcode.SQRT, code.emit(Opcode.ADD, code.square(x), code.square(y)))


def _tan(code: Builder, x: int) -> int:
    return code.emit(Opcode.DIV, code.emit(Opcode.SIN, x), code.emit(Opcode.COS, x))


def _sigmoid(code: Builder, x: int) -> int:
    one, decay = code.constant(1), code.emit(Opcode.EXP, code.negative(x))
    return code.emit(Opcode.DIV, one, code.emit(Opcode.ADD, one, decay))


def _against_infinity(test: Opcode) -> Lowering:
    return lambda code, x: code.emit(test, code.emit(Opcode.ABS, x), code.constant(math.inf))


ONE, TWO, THREE = range(1, 2), range(2, 3), range(3, 4)
ONE_OR_TWO, MANY = range(1, 3), range(2, 65)

FUNCTIONS: dict[str, tuple[range, Lowering]] = {
    "abs": (ONE, _plain(Opcode.ABS)),
    "atan": (ONE, lambda code, x: code.emit(Opcode.ATAN2, x, code.constant(1))),
    "atan2": (TWO, _plain(Opcode.ATAN2)),
    "bool": (ONE, lambda code, x: code.emit(Opcode.NE, x, code.constant(0))),
    "ceil": (ONE, _plain(Opcode.CEIL)),
    "clip": (THREE, _clip),
    "cos": (ONE, _plain(Opcode.COS)),
    "exp": (ONE, _plain(Opcode.EXP)),
    "expm1": (ONE, _expm1),
    "float": (ONE, lambda code, x: x),
    "floor": (ONE, _plain(Opcode.FLOOR)),
    "full_like": (TWO, lambda code, x, value: value),
    "hypot": (TWO, _hypot),
    "int": (ONE, _plain(Opcode.TRUNC)),
    "isfinite": (ONE, _against_infinity(Opcode.LT)),
    "isinf": (ONE, _against_infinity(Opcode.EQ)),
    "log": (ONE_OR_TWO, _log),
    "log10": (ONE, lambda code, x: _log(code, x, code.constant(10))),
    "log1p": (ONE, lambda code, x: _log(code, code.emit(Opcode.ADD, x, code.constant(1)))),
    "log2": (ONE, lambda code, x: _log(code, x, code.constant(2))),
    "logical_and": (TWO, _logical(Builder.both)),
    "logical_not": (ONE, Builder.is_false),
    "logical_or": (TWO, _logical(Builder.either)),
    "logical_xor": (TWO, _logical(_plain(Opcode.NE))),
    "max": (MANY, _folded(Opcode.MAX)),
    "maximum": (TWO, _plain(Opcode.MAX)),
    "min": (MANY, _folded(Opcode.MIN)),
    "minimum": (TWO, _plain(Opcode.MIN)),
    "mod": (TWO, _plain(Opcode.MOD)),
    "ones_like": (ONE, lambda code, x: code.constant(1)),
    "pow": (TWO, _plain(Opcode.POW)),
    "round": (ONE_OR_TWO, _round),
    "sigmoid": (ONE, _sigmoid),
    "sign": (ONE, _sign),
    "sin": (ONE, _plain(Opcode.SIN)),
    "sqrt": (ONE, _plain(Opcode.SQRT)),
    "square": (ONE, Builder.square),
    "tan": (ONE, _tan),
    "tanh": (ONE, _plain(Opcode.TANH)),
    "where": (THREE, _plain(Opcode.SELECT)),
    "zeros_like": (ONE, lambda code, x: code.constant(0)),
}
"""For each name, how many arguments it takes and how it is lowered."""

SYNONYMS = {
    "absolute": "abs",
    "amax": "max",
    "amin": "min",
    "arctan": "atan",
    "arctan2": "atan2",
    "average": "mean",
    "clamp": "clip",
    "fabs": "abs",
    "float64": "float",
    "power": "pow",
    "trunc": "int",
}
"""Other names of functions, as NumPy and `math` spell them."""
