"""Lowers the expressions of a rule."""

import ast
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial, reduce

import attrs

from heurion.errors import InputError, unknown
from heurion.rules._evaluator import Opcode
from heurion.rules.across import ACROSS, Group, others
from heurion.rules.functions import CONSTANTS, FUNCTIONS, MODULES, SYNONYMS
from heurion.rules.lists import LISTS, SUMMARIES, integer, items
from heurion.rules.program import Builder, Refusal
from heurion.rules.values import Helper, Names, Selection, Value, choose, combine, number, split

ARITHMETIC: dict[type[ast.AST], Opcode] = {
    ast.Add: Opcode.ADD,
    ast.Sub: Opcode.SUB,
    ast.Mult: Opcode.MUL,
    ast.Div: Opcode.DIV,
    ast.Mod: Opcode.MOD,
    ast.Pow: Opcode.POW,
}
LOGIC: dict[type[ast.AST], str] = {
    ast.BitAnd: "logical_and",
    ast.BitOr: "logical_or",
    ast.BitXor: "logical_xor",
}
COMPARISONS: dict[type[ast.AST], tuple[Opcode, bool]] = {  # the opcode, and whether sides swap
    ast.Lt: (Opcode.LT, False),
    ast.LtE: (Opcode.LE, False),
    ast.Gt: (Opcode.LT, True),
    ast.GtE: (Opcode.LE, True),
    ast.Eq: (Opcode.EQ, False),
    ast.NotEq: (Opcode.NE, False),
}
COPIES = ("array", "asarray", "copy")
"""These return their argument, since no value is ever changed in place."""


@attrs.frozen
class Signature:
    """What the compiler needs to know of a slot."""

    name: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    sees_all: bool
    """Whether the solver passes all candidates at once."""
    sees_pairs: bool


class Expressions(ABC):
    """The half of the compiler that turns expressions into values."""

    def __init__(self, text: str, name: str, signature: Signature) -> None:
        self.text, self.name, self.signature = text, name, signature
        self.code = Builder(len(signature.inputs))

    @abstractmethod
    def define(self, node: ast.FunctionDef | ast.Lambda, names: Names) -> Helper:
        """Returns the function that this node defines."""

    @abstractmethod
    def inline(self, helper: Helper, arguments: list[Value], keywords: Names) -> Value:
        """Compiles a call of one of the rule's own functions, and returns its result."""

    @contextmanager
    def at(self, node: ast.AST) -> Iterator[None]:
        """Gives a refusal from within the block this node's line."""
        try:
            self.code.spend()
            yield
        except Refusal as refusal:
            raise InputError(str(refusal), self.name, getattr(node, "lineno", None)) from None

    def outside(self, node: ast.AST) -> Refusal:
        """Returns the refusal of a construct that the language does not have."""
        shown = (ast.get_source_segment(self.text, node) or "").partition("\n")[0][:60]
        return Refusal(f"`{shown}` is outside the rule language")

    def value(self, node: ast.expr, names: Names) -> Value:
        """Compiles an expression."""
        with self.at(node):
            return self._value(node, names)

    def _value(self, node: ast.expr, names: Names) -> Value:
        code = self.code
        match node:
            case ast.Constant(int() | float() as literal):
                return code.constant(literal if abs(literal) < 1e308 else math.inf)
            case ast.Constant(str() | None as literal):
                return literal
            case ast.Name(name):
                return self._look_up(name, names)
            case ast.Attribute(ast.Name(module), name) if module in MODULES and name in CONSTANTS:
                return code.constant(CONSTANTS[name])
            case ast.Attribute(owner, "size"):
                return self._call_builtin("len", [self.value(owner, names)])
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.value(operand, names)
            case ast.UnaryOp(ast.USub(), ast.Constant(float() as literal)):
                return code.constant(-literal)
            case ast.UnaryOp(ast.USub(), operand):
                code.constant(0)  # stored fingerprints depend on the order of a rule's constants
                return combine(code.negative, self.value(operand, names))
            case ast.UnaryOp(ast.Not() | ast.Invert(), operand):
                return combine(code.is_false, self.value(operand, names))
            case ast.BinOp():
                return self._binary(node, names)
            case ast.BoolOp(operator, operands):
                join = code.both if isinstance(operator, ast.And) else code.either
                return reduce(partial(combine, join), self._each(operands, names))
            case ast.Compare(left, [ast.In() | ast.NotIn() as operator], [right]):
                sought, listed = self._each([left, right], names)
                equal = partial(combine, partial(code.emit, Opcode.EQ), sought)
                found = self._call_builtin("any", [tuple(map(equal, items(code, listed)))])
                return found if isinstance(operator, ast.In) else code.is_false(number(found))
            case ast.Compare(left, signs, rest) if COMPARISONS.keys() >= {*map(type, signs)}:
                return combine(partial(self._compare, signs), *self._each([left, *rest], names))
            case ast.IfExp(test, yes, no):
                chosen, *arms = self._each([test, yes, no], names)
                if any(isinstance(value, Selection) for value in (chosen, *arms)):
                    return self._call_builtin("where", [chosen, *arms])
                return choose(code, number(chosen), *arms)
            case ast.Tuple(elements) | ast.List(elements):
                return tuple(self._each(elements, names))
            case ast.Dict(keys, values):
                return dict(zip(map(self._key, keys), self._each(values, names), strict=True))
            case ast.ListComp(element, [loop]) | ast.GeneratorExp(element, [loop]) if not loop.ifs:
                visited = items(code, self.value(loop.iter, names))
                return tuple(self.value(element, self.bind(loop.target, v, names)) for v in visited)
            case ast.Subscript(owner, index):
                return self._subscript(self.value(owner, names), index, names)
            case ast.Lambda():
                return self.define(node, names)
            case ast.Call():
                return self._call(node, names)
        raise self.outside(node)

    def bind(self, target: ast.expr, value: Value, names: Names) -> Names:
        """Returns the names as they are after `target = value`."""
        self.code.spend(len(names) // 64)
        match target:
            case ast.Name(name):
                return names | {name: value}
            case ast.Tuple(targets) | ast.List(targets) if isinstance(value, tuple):
                if len(targets) != len(value):
                    raise Refusal(f"{len(value)} values cannot be assigned to {len(targets)} names")
                for pair in zip(targets, value, strict=True):
                    names = self.bind(*pair, names)
                return names
            case ast.Subscript(ast.Name(name) as owner, index):
                return names | {name: self._replace(self.value(owner, names), index, value, names)}
        raise self.outside(target)

    def _each(self, nodes: list[ast.expr], names: Names) -> list[Value]:
        return [self.value(node, names) for node in nodes]

    def _key(self, node: ast.expr | None) -> str:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return node.value
        raise Refusal("the keys of a dictionary must be strings")

    def _look_up(self, name: str, names: Names) -> Value:
        if name in names:
            return names[name]
        if name in CONSTANTS:
            return self.code.constant(CONSTANTS[name])
        if name in self.signature.inputs:
            raise Refusal(f"to use the input {name!r}, list it as a parameter")
        raise Refusal(f"{name!r} is not a parameter, nor set on every path to here")

    def _binary(self, node: ast.BinOp, names: Names) -> Value:
        code, left, kind, right = self.code, node.left, type(node.op), node.right
        if kind is ast.Pow and isinstance(right, ast.Constant) and right.value == 2:
            return combine(code.square, self.value(left, names))
        operands = self._each([left, right], names)
        if kind in ARITHMETIC:
            return combine(partial(code.emit, ARITHMETIC[kind]), *operands)
        if kind is ast.FloorDiv:
            return self._call_builtin("floor", [combine(partial(code.emit, Opcode.DIV), *operands)])
        if kind not in LOGIC:
            raise self.outside(node)
        if any(isinstance(x, ast.Constant) and type(x.value) is not bool for x in (left, right)):
            raise Refusal("&, | and ^ join tests, each in brackets, as in (x > 0) & (y > 0)")
        return self._call_builtin(LOGIC[kind], operands)

    def _compare(self, operators: list[ast.cmpop], *sides: int) -> int:
        tests = []
        for operator, left, right in zip(operators, sides, sides[1:], strict=False):
            opcode, swapped = COMPARISONS[type(operator)]
            tests.append(self.code.emit(opcode, *((right, left) if swapped else (left, right))))
        return reduce(self.code.both, tests)

    def _group(self, what: str, mask: int | None = None) -> Group:
        if not self.signature.sees_all:
            raise Refusal(
                f"{what} compares candidates, but a rule for {self.signature.name!r} sees one"
                " candidate at a time"
            )
        return Group(self.code, mask)

    def _subscript(self, owner: Value, index: ast.expr, names: Names) -> Value:
        if isinstance(owner, dict):
            if not isinstance(key := self.value(index, names), str) or key not in owner:
                raise Refusal("the dictionary has no such key")
            return owner[key]
        if isinstance(owner, tuple):
            return owner[self._place(owner, index, names)]
        x, outer = split(owner)
        group = self._group("indexing a number", outer)
        if isinstance(index, ast.Slice):
            mask, shifts = self._neighbours(index, group)
            return Selection(group.shift(x) if shifts else x, mask)
        chosen, inner = split(self.value(index, names))
        if inner not in (None, outer):
            raise Refusal("two different selections of candidates cannot be combined")
        if chosen in self.code.tests:
            return Selection(x, chosen if outer is None else self.code.both(outer, chosen))
        return group.at(x, self._one_candidate(chosen))

    def _replace(self, owner: Value, index: ast.expr, value: Value, names: Names) -> Value:
        """Returns what `owner` becomes by `owner[index] = value`."""
        code = self.code
        if isinstance(owner, dict):
            return owner | {self._key(index): value}
        if isinstance(owner, tuple):
            place = self._place(owner, index, names)
            return (*items(code, owner)[:place], value, *owner[place + 1 :])
        group, (new, selected) = self._group("indexing a number"), split(value)
        if isinstance(index, ast.Slice):
            mask, shifts = self._neighbours(index, group)
        elif (mask := number(self.value(index, names))) in code.tests:
            shifts = False
        else:
            position = group.from_start(self._one_candidate(mask))
            mask, shifts = code.emit(Opcode.EQ, group.position(), position), False
        if selected not in (None, mask):
            raise Refusal("the two sides of this assignment select different candidates")
        if shifts:
            back = code.constant(-1)
            mask, new = group.shift(mask, back), new if selected is None else group.shift(new, back)
        return code.emit(Opcode.SELECT, mask, new, number(owner))

    def _place(self, values: tuple[Value, ...], index: ast.expr, names: Names) -> int:
        place = integer(self.code, self.value(index, names))
        if not -len(values) <= place < len(values):
            raise Refusal(f"a list of {len(values)} has no item {place}")
        return place % len(values)

    def _one_candidate(self, index: int) -> int:
        if index not in self.code.shared:
            raise Refusal("an index must be a test, a constant, or argmin(x) or argmax(x)")
        return index

    def _neighbours(self, index: ast.Slice, group: Group) -> tuple[int, bool]:
        """Reads `[1:]` or `[:-1]`. Both select all candidates but the first, and the second says
        that its values come from one place earlier, so that the two line up as in NumPy."""
        if (text := ast.unparse(index)) not in ("1:", ":-1") or group.mask is not None:
            raise Refusal("the only slices are x[1:] and x[:-1]; for others use shift(x, places)")
        return self.code.emit(Opcode.LT, self.code.constant(0), group.position()), text == ":-1"

    def _call(self, node: ast.Call, names: Names) -> Value:
        keywords = {keyword.arg or "**": keyword.value for keyword in node.keywords}
        match node.func, node.args:
            case ast.Name(name), _ if isinstance(helper := names.get(name), Helper):
                given = {key: self.value(value, names) for key, value in keywords.items()}
                return self.inline(helper, self._each(node.args, names), given)
            case ast.Name("float"), [ast.Constant("inf" | "-inf" as literal)]:
                return self.code.constant(float(literal))
            case ast.Name(name), arguments:
                pass
            case ast.Attribute(ast.Name(module), name), arguments if module in MODULES:
                pass
            case ast.Attribute(owner, "astype"), [ast.Name(name) | ast.Attribute(attr=name)]:
                arguments = [owner]
            case ast.Attribute(owner, name), rest:  # a method, as in x.max()
                arguments = [owner, *rest]
            case _:
                raise self.outside(node)
        if "dtype" in keywords and "float" in ast.unparse(keywords["dtype"]):
            del keywords["dtype"]  # every number is a float already
        if keywords:
            raise Refusal(f"{name} takes its arguments in order, without names")
        return self._call_builtin(SYNONYMS.get(name, name), self._each(arguments, names))

    def _call_builtin(self, name: str, arguments: list[Value]) -> Value:
        code, count = self.code, len(arguments)
        match arguments:
            case [value] if name in COPIES:
                return value
            case [tuple() | dict() as listed] if name == "len":
                return code.constant(len(listed))
            case [tuple() as listed] if name in SUMMARIES:
                return SUMMARIES[name](code, [number(item) for item in listed])
            case [dict() as table] if name in ("keys", "values", "items"):
                return tuple(getattr(table, name)())
            case [x] if name == "others":
                if not self.signature.sees_pairs:
                    raise Refusal(f"a rule for {self.signature.name!r} cannot use others(x)")
                return others(code, number(x))
            case [x, None, high] if name == "clip":
                return self._call_builtin("min", [x, high])
            case [x, low, None] if name == "clip":
                return self._call_builtin("max", [x, low])
        if name in FUNCTIONS and count in FUNCTIONS[name][0]:
            return combine(partial(FUNCTIONS[name][1], code), *arguments)
        if name in LISTS and count in LISTS[name][0]:
            return LISTS[name][1](code, *arguments)
        if name in ACROSS and count in ACROSS[name][0]:
            x, mask = split(arguments[0])
            group = self._group(f"{name}(x)", mask)
            result = ACROSS[name][1](group, x, *map(number, arguments[1:]))
            is_summary = name not in ("cumsum", "rank")
            return result if mask is None or is_summary else Selection(result, mask)
        if name in (known := {*FUNCTIONS, *LISTS, *ACROSS}):
            raise Refusal(f"{name} cannot take {count} argument(s)")
        if name in self.signature.inputs:
            raise Refusal(f"{name} is a number, not a function: write it without ()")
        raise Refusal(unknown("function", name, known))
