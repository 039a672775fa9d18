"""Checks a rule's syntax tree against the language, and lowers it to a branch-free program.

Every operation is total, so both arms of an `if` are computed and one is selected. That lets the
evaluator run each instruction across many items at once.
"""

import ast
import math
import warnings
from collections.abc import Sequence
from functools import reduce

import attrs

from heurion.errors import InputError, unknown
from heurion.rules._evaluator import Opcode
from heurion.rules.functions import CONSTANTS, FUNCTIONS, MODULES
from heurion.rules.program import Builder, Program

MAX_CHARACTERS = 20_000
MAX_NESTING = 100
MAX_TARGETS = 16  # of one chained assignment

ARITHMETIC: dict[type[ast.AST], Opcode] = {
    ast.Add: Opcode.ADD,
    ast.Sub: Opcode.SUB,
    ast.Mult: Opcode.MUL,
    ast.Div: Opcode.DIV,
    ast.Mod: Opcode.MOD,
    ast.Pow: Opcode.POW,
}
COMPARISONS: dict[type[ast.AST], tuple[Opcode, bool]] = {  # the opcode, and whether sides swap
    ast.Lt: (Opcode.LT, False),
    ast.LtE: (Opcode.LE, False),
    ast.Gt: (Opcode.LT, True),
    ast.GtE: (Opcode.LE, True),
    ast.Eq: (Opcode.EQ, False),
    ast.NotEq: (Opcode.NE, False),
}


def compile_rule(text: str, name: str, inputs: Sequence[str], outputs: Sequence[str]) -> Program:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"a rule may have at most {MAX_CHARACTERS} characters", name)
    too_deep = InputError(f"a rule may nest at most {MAX_NESTING} levels deep", name)
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
    except SyntaxError as error:
        raise InputError(error.msg, name, error.lineno) from None
    except ValueError as error:
        raise InputError(str(error), name) from None
    except (RecursionError, MemoryError):
        raise too_deep from None
    level: list[ast.AST] = [module]
    for _ in range(MAX_NESTING):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise too_deep
    return _Compiler(text, name, inputs, outputs).module(module)


@attrs.define
class _Flow:
    """What is known at a point of the function, as registers."""

    names: dict[str, int]
    result: tuple[int, ...] | None = None
    """What has been returned on the way here, if anything may have been."""
    returned: int | None = None
    """With a result: where it applies, or None for everywhere."""

    @property
    def ended(self) -> bool:
        return self.result is not None and self.returned is None


class _Compiler:
    def __init__(self, text: str, name: str, inputs: Sequence[str], outputs: Sequence[str]) -> None:
        self.text, self.name, self.inputs, self.outputs = text, name, list(inputs), outputs
        self.code = Builder(len(inputs))

    def error(self, node: ast.AST, cause: str) -> InputError:
        return InputError(cause, self.name, getattr(node, "lineno", None))

    def refuse(self, node: ast.AST) -> InputError:
        shown = (ast.get_source_segment(self.text, node) or "").partition("\n")[0][:60]
        cause = "is outside the rule language, which has single numbers, and no loops or lists"
        return self.error(node, f"`{shown}` {cause}")

    def module(self, module: ast.Module) -> Program:
        functions = [node for node in module.body if isinstance(node, ast.FunctionDef)]
        if len(functions) != 1:
            raise self.error(module, f"a rule is one function, but this has {len(functions)}")
        function = functions[0]
        flow = self.block([node for node in module.body if node is not function], _Flow({}))
        if flow.result is not None:
            raise self.error(module, "`return` stands outside the function")
        flow = self.block(function.body, _Flow(flow.names | self.parameters(function)))
        if flow.result is None or not flow.ended:
            raise self.error(function, "the function can end without returning a value")
        return self.code.finish(flow.result)

    def parameters(self, function: ast.FunctionDef) -> dict[str, int]:
        given = function.args
        if function.decorator_list or given.vararg or given.kwarg:
            raise self.error(function, "a rule takes no decorator, *args or **kwargs")
        positional = given.posonlyargs + given.args
        missing = [None] * (len(positional) - len(given.defaults))
        defaults = [*missing, *given.defaults, *given.kw_defaults]
        names = {}
        for parameter, default in zip(positional + given.kwonlyargs, defaults, strict=True):
            if parameter.arg in self.inputs:
                names[parameter.arg] = self.inputs.index(parameter.arg)
            elif default is not None:  # a constant, written as a keyword parameter
                names[parameter.arg] = self.value(default, {})
            else:
                raise self.error(parameter, unknown("input", parameter.arg, self.inputs))
        return names

    def block(self, statements: list[ast.stmt], flow: _Flow) -> _Flow:
        for statement in statements:
            after = self.statement(statement, flow.names)
            flow = flow if flow.ended else self.sequence(flow, after)
        return flow

    def sequence(self, first: _Flow, second: _Flow) -> _Flow:
        """`second` runs wherever `first` has not returned."""
        if first.result is None or first.returned is None:
            return second
        if second.result is None:
            return _Flow(second.names, first.result, first.returned)
        result = self.select(first.returned, first.result, second.result)
        if second.returned is None:
            return _Flow(second.names, result)
        return _Flow(second.names, result, self.either(first.returned, second.returned))

    def statement(self, node: ast.stmt, names: dict[str, int]) -> _Flow:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()):
                return _Flow(names)
            case ast.Import(aliases) if all(alias.name in MODULES for alias in aliases):
                return _Flow(names)
            case ast.ImportFrom(module, aliases) if module in (*MODULES, "typing", "__future__"):
                if any(alias.asname in FUNCTIONS.keys() - {alias.name} for alias in aliases):
                    raise self.refuse(node)  # the name would mean one function here, another there
                return _Flow(names)
            case ast.Assign(targets, value) if len(targets) <= MAX_TARGETS:
                assigned = [self.assign(target, value, names) for target in targets]
                return _Flow(reduce(dict.__or__, assigned, names))
            case ast.AnnAssign(target, _, ast.expr() as value):
                return _Flow(names | self.assign(target, value, names))
            case ast.AugAssign(target, operator, value):
                update = ast.copy_location(ast.BinOp(target, operator, value), node)
                return _Flow(names | self.assign(target, update, names))
            case ast.Return(ast.expr() as value):
                return _Flow(names, self.returned(value, names))
            case ast.If(test, body, orelse):
                yes, no = self.block(body, _Flow(names)), self.block(orelse, _Flow(names))
                return self.merge(self.value(test, names), yes, no)
        raise self.refuse(node)

    def assign(self, target: ast.expr, value: ast.expr, names: dict[str, int]) -> dict[str, int]:
        match target, value:
            case ast.Name(name), _:
                return {name: self.value(value, names)}
            case ast.Tuple(targets), ast.Tuple(values) if len(targets) == len(values):
                pairs = zip(targets, values, strict=True)
                return {k: v for pair in pairs for k, v in self.assign(*pair, names).items()}
        raise self.refuse(target)

    def returned(self, node: ast.expr, names: dict[str, int]) -> tuple[int, ...]:
        if isinstance(node, ast.IfExp):
            yes, no = self.returned(node.body, names), self.returned(node.orelse, names)
            return self.select(self.value(node.test, names), yes, no)
        values = node.elts if isinstance(node, ast.Tuple) else [node]
        omitted = self.outputs[len(values) :]
        if not 0 < len(values) <= len(self.outputs) or not set(omitted) <= set(self.inputs):
            raise self.error(node, f"the rule must return {', '.join(self.outputs)}")
        return (*(self.value(value, names) for value in values), *map(self.inputs.index, omitted))

    def merge(self, test: int, yes: _Flow, no: _Flow) -> _Flow:
        """Joins the arms of an `if`. A name that only one of them sets is lost."""
        if yes.ended or no.ended:
            names = no.names if yes.ended else yes.names
        else:
            names = {
                name: self.code.emit(Opcode.SELECT, test, value, no.names[name])
                for name, value in yes.names.items()
                if name in no.names
            }
        if yes.result is None or no.result is None:
            result = yes.result or no.result
        else:
            result = self.select(test, yes.result, no.result)
        if result is None or (yes.ended and no.ended):
            return _Flow(names, result)
        if yes.ended and no.result is None:
            return _Flow(names, result, test)
        where = [
            self.code.constant(arm.ended) if arm.returned is None else arm.returned
            for arm in (yes, no)
        ]
        return _Flow(names, result, self.code.emit(Opcode.SELECT, test, *where))

    def select(self, test: int, yes: Sequence[int], no: Sequence[int]) -> tuple[int, ...]:
        return tuple(
            self.code.emit(Opcode.SELECT, test, *pair) for pair in zip(yes, no, strict=True)
        )

    def both(self, first: int, second: int) -> int:
        return self.code.emit(Opcode.SELECT, first, second, first)

    def either(self, first: int, second: int) -> int:
        return self.code.emit(Opcode.SELECT, first, first, second)

    def value(self, node: ast.expr, names: dict[str, int]) -> int:
        code = self.code
        match node:
            case ast.Constant(int() | float() as number):
                return code.constant(number if abs(number) < 1e308 else math.inf)
            case ast.Name(name) if name in names:
                return names[name]
            case ast.Name(name) if name in CONSTANTS:
                return code.constant(CONSTANTS[name])
            case ast.Name(name) if name in self.inputs:
                raise self.error(node, f"to use the input {name!r}, list it as a parameter")
            case ast.Name(name):
                raise self.error(
                    node, f"{name!r} is not a parameter, nor set on every path to here"
                )
            case ast.Attribute(ast.Name(module), name) if module in MODULES and name in CONSTANTS:
                return code.constant(CONSTANTS[name])
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.value(operand, names)
            case ast.UnaryOp(ast.USub(), ast.Constant(float() as number)):
                return code.constant(-number)
            case ast.UnaryOp(ast.USub(), operand):
                return code.emit(Opcode.SUB, code.constant(0), self.value(operand, names))
            case ast.UnaryOp(ast.Not(), operand):
                return code.emit(Opcode.EQ, self.value(operand, names), code.constant(0))
            case ast.BinOp(left, ast.Pow(), ast.Constant(2)):
                return code.emit(Opcode.MUL, *[self.value(left, names)] * 2)
            case ast.BinOp(left, ast.FloorDiv(), right):
                quotient = code.emit(Opcode.DIV, self.value(left, names), self.value(right, names))
                return code.emit(Opcode.FLOOR, quotient)
            case ast.BinOp(left, operator, right) if type(operator) in ARITHMETIC:
                operands = self.value(left, names), self.value(right, names)
                return code.emit(ARITHMETIC[type(operator)], *operands)
            case ast.BoolOp(operator, values):
                join = self.both if isinstance(operator, ast.And) else self.either
                return reduce(join, [self.value(value, names) for value in values])
            case ast.Compare(left, operators, rest) if COMPARISONS.keys() >= set(
                map(type, operators)
            ):
                return self.compare(operators, [self.value(side, names) for side in (left, *rest)])
            case ast.IfExp(test, yes, no):
                return code.emit(Opcode.SELECT, *(self.value(n, names) for n in (test, yes, no)))
            case ast.Call(ast.Name("float"), [ast.Constant("inf" | "-inf" as number)], []):
                return code.constant(float(number))
            case ast.Call(ast.Name(name), arguments, []):
                return self.call(node, name, arguments, names)
            case ast.Call(ast.Attribute(ast.Name(module), name), arguments, []) if (
                module in MODULES
            ):
                return self.call(node, name, arguments, names)
        raise self.refuse(node)

    def compare(self, operators: list[ast.cmpop], sides: list[int]) -> int:
        tests = []
        for operator, left, right in zip(operators, sides, sides[1:], strict=False):
            opcode, swapped = COMPARISONS[type(operator)]
            tests.append(self.code.emit(opcode, *((right, left) if swapped else (left, right))))
        return reduce(self.both, tests)

    def call(self, node: ast.expr, name: str, given: list[ast.expr], names: dict[str, int]) -> int:
        if name not in FUNCTIONS:
            if name in self.inputs:
                raise self.error(node, f"{name} is a number, not a function: write it without ()")
            raise self.error(node, unknown("function", name, FUNCTIONS))
        counts, lower = FUNCTIONS[name]
        if len(given) not in counts:
            raise self.error(node, f"{name} cannot take {len(given)} argument(s)")
        return lower(self.code, *(self.value(argument, names) for argument in given))
