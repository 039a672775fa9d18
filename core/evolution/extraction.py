"""Finds the rules in a model's reply. The reply is only ever parsed.

Weak models wrap code in prose, leave fences open, add examples of use, and forget the `def` line
or a parameter, and miscount the blanks before a docstring. None of that is worth another call.
"""

import ast
import re
import textwrap
import warnings
from collections.abc import Sequence

from heurion.errors import InputError
from heurion.io import printable
from heurion.rules import Slot
from heurion.rules.compiler import MAX_CHARACTERS, main_function

FENCED = re.compile(r"^[ \t]*```[\w ]*\n(.*?)(?:```|\Z)", re.DOTALL | re.MULTILINE)
DEFINITION = re.compile(r"^[ \t]*def \w+", re.MULTILINE)
DOCSTRING = re.compile(r'(?<=:\n)[ \t]*("""[^\n"]*"""\n)(?=([ \t]+)\S)')
LINE_END = re.compile(r"\r\n?|\n")
MAX_REPLY = 10 * MAX_CHARACTERS


def code_in(reply: str) -> str:
    """Returns the part of a reply that is meant as code."""
    reply = printable(LINE_END.sub("\n", reply[-MAX_REPLY:]))
    reply = re.sub(r"(?<=[^\s`])[ \t]*```(?=python\n)", "\n```", reply)  # opened in mid-line
    reply = DOCSTRING.sub(r"\2\1", reply)
    blocks = [textwrap.dedent(block) for block in FENCED.findall(reply) if block.strip()]
    if blocks:
        # A later version of a function replaces an earlier one, such as a quoted parent.
        named = {tuple(DEFINITION.findall(block)): block.strip("\n") for block in blocks}
        return "\n\n".join(code for names, code in named.items() if names) or named[()]
    if not (first := DEFINITION.search(reply)):
        return reply.strip().strip("`")
    rest = textwrap.dedent(reply[first.start() :])
    return re.split(r"\n(?![\s#)]|def )", rest)[0].rstrip()  # up to any prose that follows


def split_rules(code: str, slots: Sequence[Slot]) -> dict[str, str]:
    """Returns the text of a rule, named after its slot, for each slot that the code serves."""
    module = _parse(code)
    functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
    if len(slots) > 1:
        named = [slot for slot in slots if slot.name in functions]
        if not named:
            names = " or ".join(slot.name for slot in slots)
            raise InputError(f"there is no function named {names}")
        return {slot.name: _rule(code, module, functions[slot.name], slot) for slot in named}
    (slot,) = slots
    if not (function := main_function(module, slot.name)):
        return split_rules(_wrap(module, slot), slots)
    return {slot.name: _rule(code, module, function, slot)}


def _parse(code: str) -> ast.Module:
    if len(code) > MAX_CHARACTERS:
        raise InputError(f"a rule may have at most {MAX_CHARACTERS} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except SyntaxError as error:
        # Python's own wording changes between versions, and would then change a repair's prompt.
        shown = (error.text or "").strip()[:60]
        fault = "wrongly indented" if isinstance(error, IndentationError) else "not valid Python"
        raise InputError(f"`{shown}` is {fault}", line=error.lineno) from None
    except (ValueError, MemoryError):
        raise InputError("this is not valid Python") from None


def _wrap(body: ast.Module, slot: Slot) -> str:
    """Makes a function of bare statements."""
    match body.body:
        case []:
            raise InputError("the reply holds no code")
        case [*before, ast.Expr(value) | ast.Assign(value=value)]:
            body = ast.Module([*before, ast.Return(value)], [])
    return f"def {slot.name}():\n{textwrap.indent(ast.unparse(body), '    ')}"


def _rule(code: str, module: ast.Module, function: ast.FunctionDef, slot: Slot) -> str:
    """Returns the function, with its inputs declared, after its constants and helpers."""
    lines = LINE_END.split(code)
    parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    free = _names(function, ast.Load) - parameters
    helpers = _helpers(module, function)
    used = free.union(*(_names(helper, ast.Load) for helper in helpers))
    shadowed = set(slot.inputs) if helpers else _names(function, ast.Store) | set(slot.inputs)
    before: list[str] = []
    for node in reversed(module.body):
        defined = set() if isinstance(node, ast.FunctionDef) else _names(node, ast.Store)
        if node in helpers or defined & used - shadowed:
            used |= _names(node, ast.Load)
            before[:0] = lines[node.lineno - 1 : node.end_lineno]
    if undeclared := [name for name in slot.inputs if name in free]:
        function.args.args[:0] = map(ast.arg, undeclared)
        text = ast.unparse(function)
    else:
        text = "\n".join(lines[function.lineno - 1 : function.end_lineno])
    return "\n".join([*before, DEFINITION.sub(f"def {slot.name}", text, count=1)])


def _helpers(module: ast.Module, function: ast.FunctionDef) -> list[ast.FunctionDef]:
    """Returns the module's functions that this one calls, directly or through others."""
    others = {n.name: n for n in module.body if isinstance(n, ast.FunctionDef)}
    del others[function.name]
    reached = [function]
    for caller in reached:
        reached += [others.pop(name) for name in _names(caller, ast.Load) & others.keys()]
    return reached[1:]


def _names(tree: ast.AST, context: type[ast.expr_context]) -> set[str]:
    return {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, context)}
