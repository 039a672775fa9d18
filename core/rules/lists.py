"""The rule language's lists, whose lengths are known while the rule is compiled."""

from collections.abc import Callable, Sequence
from functools import partial, reduce

from heurion.rules._evaluator import Opcode
from heurion.rules.functions import Lowering
from heurion.rules.program import Builder, Refusal
from heurion.rules.values import Value, number


def integer(code: Builder, value: Value) -> int:
    """Returns a whole number that is known before the rule runs."""
    known = code.known.get(number(value))
    if known is None or not known.is_integer():
        raise Refusal("a constant whole number is needed here, as in range(5) or weights[0]")
    return int(known)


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
    return _mean(code, [code.square(code.emit(Opcode.SUB, x, mean)) for x in xs])


SUMMARIES: dict[str, Lowering] = {
    "all": lambda code, xs: _fold(Opcode.MIN, 1)(code, [code.truth(x) for x in xs]),
    "any": lambda code, xs: _fold(Opcode.MAX)(code, [code.truth(x) for x in xs]),
    "max": _fold(Opcode.MAX),
    "mean": _mean,
    "min": _fold(Opcode.MIN),
    "prod": _fold(Opcode.MUL, 1),
    "std": lambda code, xs: code.emit(Opcode.SQRT, _variance(code, xs)),
    "sum": _fold(Opcode.ADD),
    "var": _variance,
}
"""The functions of a list of numbers, as in `max([a, b, c])`."""
