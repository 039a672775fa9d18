"""What a name in a rule can stand for while the rule is compiled.

Only numbers reach the program. Lists, dictionaries and functions exist in the compiler alone.
"""

import ast
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import TypeAlias

import attrs

from heurion.rules._evaluator import Opcode
from heurion.rules.functions import Lowering, square, truth
from heurion.rules.program import Builder, Refusal


@attrs.frozen
class Selection:
    """A number that only some candidates have, as in `x[x > 0]`."""

    number: int
    mask: int


@attrs.define(eq=False)
class Scope:
    """The names of a running function as they now are, for the functions defined inside it."""

    names: "Names"


@attrs.frozen(eq=False)
class Helper:
    """A function that the rule defines. Each call of it is compiled in place."""

    node: ast.FunctionDef | ast.Lambda
    defaults: "Names"
    scope: Scope


Value: TypeAlias = "int | Selection | tuple[Value, ...] | dict[str, Value] | str | Helper | None"
"""An `int` is no number itself, but names a value of the program."""

Names: TypeAlias = "dict[str, Value]"


def split(value: Value) -> tuple[int, int | None]:
    """Returns a number and the mask of the candidates that have it, if not all do."""
    if isinstance(value, Selection):
        return value.number, value.mask
    if not isinstance(value, int):
        kinds = {tuple: "a list", dict: "a dictionary", str: "text", Helper: "a function"}
        raise Refusal(f"a number is needed here, not {kinds.get(type(value), 'None')}")
    return value, None


def number(value: Value) -> int:
    """Returns a number that every candidate has."""
    plain, mask = split(value)
    if mask is not None:
        raise Refusal("one number per candidate is needed here, not a selection as from x[test]")
    return plain


def integer(code: Builder, value: Value) -> int:
    """Returns a whole number that is known before the rule runs."""
    known = code.known.get(number(value))
    if known is None or not known.is_integer():
        raise Refusal("a constant whole number is needed here, as in range(5) or weights[0]")
    return int(known)


def combine(lower: Callable[..., int], *operands: Value) -> Value:
    """Applies a function of numbers. If they are a selection, so is the result."""
    numbers, masks = zip(*map(split, operands), strict=True)
    if len(distinct := set(masks) - {None}) > 1:
        raise Refusal("two different selections of candidates cannot be combined")
    return Selection(lower(*numbers), distinct.pop()) if distinct else lower(*numbers)


def choose(code: Builder, test: int, yes: Value, no: Value) -> Value:
    """Returns the value that is `yes` where the test holds, and `no` elsewhere."""
    if yes is no:
        return yes
    code.spend()
    if isinstance(yes, tuple) and isinstance(no, tuple) and len(yes) == len(no):
        return tuple(choose(code, test, *pair) for pair in zip(yes, no, strict=True))
    if isinstance(yes, dict) and isinstance(no, dict) and yes.keys() == no.keys():
        return {key: choose(code, test, yes[key], no[key]) for key in yes}
    if split(yes)[1] != split(no)[1]:
        raise Refusal("two different selections of candidates cannot be combined")
    return combine(partial(code.emit, Opcode.SELECT, test), yes, no)


def items(code: Builder, value: Value) -> tuple[Value, ...]:
    """Returns what a loop over this value visits."""
    if not isinstance(value, tuple | dict):
        raise Refusal("only a list or a constant range can be gone through, and this is neither")
    code.spend(len(value))
    return tuple(value)


def _range(code: Builder, *bounds: Value) -> Value:
    try:
        steps = range(*(integer(code, bound) for bound in bounds))
        code.spend(len(steps))
    except (ValueError, OverflowError):
        raise Refusal("this range has a step of 0, or is too long") from None
    return tuple(map(code.constant, steps))


def _zip(code: Builder, *lists: Value) -> Value:
    return tuple(zip(*(items(code, value) for value in lists), strict=False))


def _enumerate(code: Builder, values: Value, start: Value = None) -> Value:
    first = 0 if start is None else integer(code, start)
    return tuple((code.constant(i), item) for i, item in enumerate(items(code, values), first))


LISTS: dict[str, tuple[range, Callable[..., Value]]] = {
    "enumerate": (range(1, 3), _enumerate),
    "list": (range(1, 2), items),
    "range": (range(1, 4), _range),
    "reversed": (range(1, 2), lambda code, values: items(code, values)[::-1]),
    "tuple": (range(1, 2), items),
    "zip": (range(1, 17), _zip),
}
"""The functions that make lists: how many arguments each takes, and what it returns."""


def _fold(opcode: Opcode, empty: float = 0) -> Lowering:
    return lambda code, xs: reduce(partial(code.emit, opcode), xs) if xs else code.constant(empty)


def _mean(code: Builder, xs: Sequence[int]) -> int:
    return code.emit(Opcode.DIV, _fold(Opcode.ADD)(code, xs), code.constant(len(xs)))


def _variance(code: Builder, xs: Sequence[int]) -> int:
    mean = _mean(code, xs)
    return _mean(code, [square(code, code.emit(Opcode.SUB, x, mean)) for x in xs])


SUMMARIES: dict[str, Lowering] = {
    "all": lambda code, xs: _fold(Opcode.MIN, 1)(code, [truth(code, x) for x in xs]),
    "any": lambda code, xs: _fold(Opcode.MAX)(code, [truth(code, x) for x in xs]),
    "max": _fold(Opcode.MAX),
    "mean": _mean,
    "min": _fold(Opcode.MIN),
    "prod": _fold(Opcode.MUL, 1),
    "std": lambda code, xs: code.emit(Opcode.SQRT, _variance(code, xs)),
    "sum": _fold(Opcode.ADD),
    "var": _variance,
}
"""The functions of a list of numbers, as in `max([a, b, c])`."""
