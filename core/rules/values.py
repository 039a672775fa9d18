"""What a name in a rule can stand for while the rule is compiled.

Only numbers reach the program. Lists, dictionaries and functions exist in the compiler alone.
"""

import ast
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import attrs

from heurion.rules._evaluator import Opcode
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
