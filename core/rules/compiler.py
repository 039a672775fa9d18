"""Checks a rule's syntax tree against the language, and lowers it to a branch-free program.

Every operation is total, so both arms of an `if` are computed and one is selected. Loops and calls
are written out. That lets the evaluator run each instruction across many candidates at once.
"""

import ast
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

import attrs

from heurion.errors import InputError, unknown
from heurion.rules._evaluator import Opcode
from heurion.rules.expressions import Expressions, Signature
from heurion.rules.functions import FUNCTIONS, MODULES, SYNONYMS
from heurion.rules.lists import items
from heurion.rules.program import Program, Refusal
from heurion.rules.values import Helper, Names, Scope, Value, choose, number

MAX_CHARACTERS = 20_000
MAX_NESTING = 100
MAX_TARGETS = 16  # of one chained assignment

_SKIPPED, _STOPPED = "<skipped>", "<stopped>"
"""Hidden names. They say where the rest of a loop's body, or of the whole loop, is left out."""


@lru_cache(maxsize=256)
def compile_rule(text: str, name: str, signature: Signature) -> Program:
    """Returns the program for a rule's text. `name` is what error messages call the rule."""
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
    try:
        return _Compiler(text, name, signature).module(module)
    except RecursionError:  # through a long chain of helpers
        raise too_deep from None


def main_function(module: ast.Module, slot: str) -> ast.FunctionDef | None:
    """Returns the function that has the slot's name, or else the last one that no other uses."""
    functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
    used = {
        node.id
        for function in functions.values()
        for node in ast.walk(function)
        if isinstance(node, ast.Name) and node.id != function.name
    }
    unused = [function for name, function in functions.items() if name not in used]
    return functions.get(slot) or next(reversed(unused or functions.values()), None)


@attrs.frozen
class _Flow:
    """What is known at a point of a function."""

    names: Names
    result: Value = None
    """What has been returned on the way here, if anything may have been."""
    returned: int | None = None
    """With a result: where it applies, or None for everywhere."""

    @property
    def ended(self) -> bool:
        return self.result is not None and self.returned is None


class _Compiler(Expressions):
    """The half of the compiler that follows statements, loops and calls."""

    def __init__(self, text: str, name: str, signature: Signature) -> None:
        super().__init__(text, name, signature)
        self.scope = Scope({})
        self.calls: list[ast.AST] = []
        """The functions that are being compiled, from the rule's own to the innermost helper."""

    def module(self, module: ast.Module) -> Program:
        with self.at(module):
            if (function := main_function(module, self.signature.name)) is None:
                raise Refusal("a rule is one function, with any helpers, but this has none")
            flow = self.block([node for node in module.body if node is not function], {})
            if flow.result is not None:
                raise Refusal("`return` stands outside the function")
        self.scope.names = flow.names
        with self.at(function):
            names = flow.names | self.inputs_of(function, flow.names)
            outputs = items(self.code, self.body_of(function, names))
            return self.code.finish(tuple(map(number, outputs)))

    def inputs_of(self, function: ast.FunctionDef, names: Names) -> Names:
        """Binds the rule's parameters. One that is no input is a constant, and needs a default."""
        inputs, bound = self.signature.inputs, dict[str, Value]()
        for parameter, default in _parameters(function):
            with self.at(parameter):
                if parameter.arg in inputs:
                    bound[parameter.arg] = inputs.index(parameter.arg)
                elif default is not None:
                    bound[parameter.arg] = self.value(default, names)
                else:
                    raise Refusal(unknown("input", parameter.arg, inputs))
        return bound

    def define(self, node: ast.FunctionDef | ast.Lambda, names: Names) -> Helper:
        defaults = {p.arg: self.value(value, names) for p, value in _parameters(node) if value}
        return Helper(node, defaults, self.scope)

    def inline(self, helper: Helper, arguments: list[Value], keywords: Names) -> Value:
        if helper.node in self.calls:
            raise Refusal("a function may not call itself")
        parameters = [parameter.arg for parameter, _ in _parameters(helper.node)]
        given = helper.defaults | dict(zip(parameters, arguments, strict=False)) | keywords
        if given.keys() != set(parameters) or len(arguments) + len(keywords) > len(parameters):
            raise Refusal(f"this function takes ({', '.join(parameters)})")
        outer = _without_flags(helper.scope.names)
        self.code.spend(len(outer) // 8)
        return self.body_of(helper.node, outer | given)

    def body_of(self, function: ast.FunctionDef | ast.Lambda, names: Names) -> Value:
        """Compiles a function's body in a scope of its own, and returns its result."""
        caller, self.scope = self.scope, Scope(names)
        self.calls.append(function)
        if isinstance(function, ast.Lambda):
            result = self.value(function.body, names)
        else:
            flow = self.block(function.body, names)
            if not flow.ended:
                raise Refusal(f"the function {function.name} can end without returning a value")
            result = flow.result
        self.calls.pop()
        self.scope = caller
        return result

    def block(self, statements: list[ast.stmt], names: Names) -> _Flow:
        flow = _Flow(names)
        for index, statement in enumerate(statements, 1):
            self.scope.names = flow.names
            with self.at(statement):
                flow = self.sequence(flow, self.statement(statement, flow.names))
                if flow.names.get(_SKIPPED) != names.get(_SKIPPED):  # after `continue` or `break`
                    return self.unless(_SKIPPED, flow, partial(self.block, statements[index:]))
        return flow

    def sequence(self, first: _Flow, second: _Flow) -> _Flow:
        """Joins two flows, of which the second runs wherever the first has not returned."""
        if first.ended:
            return first
        if first.returned is None:
            return second
        if second.result is None:
            return _Flow(second.names, first.result, first.returned)
        result = choose(self.code, first.returned, first.result, second.result)
        if second.returned is None:
            return _Flow(second.names, result)
        return _Flow(second.names, result, self.code.either(first.returned, second.returned))

    def unless(self, flag: str, flow: _Flow, proceed: Callable[[Names], _Flow]) -> _Flow:
        """Continues a flow only where the hidden name `flag` is false."""
        test, false = number(flow.names[flag]), self.code.constant(0)
        after = proceed(flow.names | {flag: false, _SKIPPED: false})
        if test != false:
            after = self.merge(test, _Flow(flow.names), after)
        return self.sequence(flow, after)

    def statement(self, node: ast.stmt, names: Names) -> _Flow:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()):
                return _Flow(names)
            case ast.Import(aliases) if all(alias.name in MODULES for alias in aliases):
                return _Flow(names)
            case ast.ImportFrom(module, aliases) if module in (*MODULES, "typing", "__future__"):
                if any(a.asname in {*FUNCTIONS, *SYNONYMS} - {a.name} for a in aliases):
                    raise self.outside(node)  # the name would mean one function here, another there
                return _Flow(names)
            case ast.With([ast.withitem(ast.Call(ast.Attribute(_, "errstate")), None)], body):
                return self.block(body, names)
            case ast.FunctionDef(name):
                return _Flow(names | {name: self.define(node, names)})
            case ast.Assign(targets, value) if len(targets) <= MAX_TARGETS:
                assigned = self.value(value, names)
                for target in targets:
                    names = self.bind(target, assigned, names)
                return _Flow(names)
            case ast.AnnAssign(target, _, ast.expr() as value):
                return _Flow(self.bind(target, self.value(value, names), names))
            case ast.AugAssign(target, operator, value):
                update = ast.copy_location(ast.BinOp(target, operator, value), node)
                return _Flow(self.bind(target, self.value(update, names), names))
            case ast.Expr(ast.Call(ast.Attribute(ast.Name() as target, "append"), [value], [])):
                longer = (*items(self.code, self.value(target, names)), self.value(value, names))
                return _Flow(self.bind(target, longer, names))
            case ast.Return(ast.expr() as value):
                is_rule = len(self.calls) == 1
                return _Flow(names, (self.outputs if is_rule else self.value)(value, names))
            case ast.If(test, body, orelse):
                yes, no = self.block(body, names), self.block(orelse, names)
                self.scope.names = names
                return self.merge(number(self.value(test, names)), yes, no)
            case ast.For(target, visited, body, []):
                return self.loop(target, items(self.code, self.value(visited, names)), body, names)
            case ast.Continue() if _SKIPPED in names:
                return _Flow(names | {_SKIPPED: self.code.constant(1)})
            case ast.Break() if _SKIPPED in names:
                return _Flow(names | dict.fromkeys((_SKIPPED, _STOPPED), self.code.constant(1)))
        raise self.outside(node)

    def loop(
        self, target: ast.expr, values: tuple[Value, ...], body: list[ast.stmt], names: Names
    ) -> _Flow:
        """Writes out a loop, with one copy of its body for each value."""

        def once(value: Value, names: Names) -> _Flow:
            return self.block(body, self.bind(target, value, names))

        flow = _Flow(names | dict.fromkeys((_SKIPPED, _STOPPED), self.code.constant(0)))
        for value in values:
            flow = self.unless(_STOPPED, flow, partial(once, value))
        outer = {flag: names[flag] for flag in (_SKIPPED, _STOPPED) if flag in names}
        return attrs.evolve(flow, names=_without_flags(flow.names) | outer)

    def outputs(self, node: ast.expr, names: Names) -> Value:
        """Compiles what the rule returns, and adds the inputs that pass through."""
        if isinstance(node, ast.IfExp):
            yes, no = self.outputs(node.body, names), self.outputs(node.orelse, names)
            return choose(self.code, number(self.value(node.test, names)), yes, no)
        inputs, outputs = self.signature.inputs, self.signature.outputs
        value = self.value(node, names)
        values = value if isinstance(value, tuple) else (value,)
        omitted = outputs[len(values) :]
        if not 0 < len(values) <= len(outputs) or not set(omitted) <= set(inputs):
            raise Refusal(f"the rule must return {', '.join(outputs)}")
        return (*map(number, values), *map(inputs.index, omitted))

    def merge(self, test: int, yes: _Flow, no: _Flow) -> _Flow:
        """Joins the arms of an `if`. A name is lost unless both set it, to values of one kind."""
        code, names = self.code, no.names if yes.ended else yes.names
        if not (yes.ended or no.ended):
            code.spend(len(names) // 8)
            names = {}
            for name in filter(no.names.__contains__, yes.names):
                with suppress(Refusal):
                    names[name] = choose(code, test, yes.names[name], no.names[name])
        if yes.result is None or no.result is None:
            result = no.result if yes.result is None else yes.result
        else:
            result = choose(code, test, yes.result, no.result)
        if result is None or (yes.ended and no.ended):
            return _Flow(names, result)
        if yes.ended and no.result is None:
            return _Flow(names, result, test)
        where = [code.constant(f.ended) if f.returned is None else f.returned for f in (yes, no)]
        return _Flow(names, result, code.emit(Opcode.SELECT, test, *where))


def _without_flags(names: Names) -> Names:
    return {name: value for name, value in names.items() if name not in (_SKIPPED, _STOPPED)}


def _parameters(function: ast.FunctionDef | ast.Lambda) -> list[tuple[ast.arg, ast.expr | None]]:
    """Returns each parameter with its default."""
    given = function.args
    if getattr(function, "decorator_list", None) or given.vararg or given.kwarg:
        raise Refusal("a rule takes no decorator, *args or **kwargs")
    positional = given.posonlyargs + given.args
    missing = [None] * (len(positional) - len(given.defaults))
    defaults = [*missing, *given.defaults, *given.kw_defaults]
    return list(zip(positional + given.kwonlyargs, defaults, strict=True))
