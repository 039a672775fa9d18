"""Random changes to a rule's syntax tree, as in genetic programming. No model is asked."""

import ast
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import partial
from typing import TypeVar

import numpy as np

from heurion import Slot
from heurion.evolution import Answer, Candidate, Laboratory, distinct
from heurion.plugins.evolvers.options import Mutation
from heurion.rules.compiler import main_function

Item = TypeVar("Item")

OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div)
ATTEMPTS = 10
"""How often a mutation is drawn for one child, until the child is valid and new."""
ONLY_CHANGE = 0.6
"""After each change to a tree, the chance that no further one follows."""


def evolve(options: Mutation, lab: Laboratory) -> None:
    """Mutates winners of tournaments of two, and keeps the fittest of parents and children."""
    population = [lab.start]
    while not lab.done:
        ranks = lab.rng.integers(len(population), size=(min(options.population, lab.remaining), 2))
        children = [_child(lab, population[rank]) for rank in ranks.min(axis=1)]
        evaluated = filter(None, lab.evaluate(children))
        population = distinct([*population, *evaluated])[: options.population]
        lab.record(population)


def _child(lab: Laboratory, parent: Candidate) -> Candidate:
    for _ in range(ATTEMPTS):
        slot = lab.slots[lab.rng.integers(len(lab.slots))]
        text = Mutator(slot, lab.rng).mutate(parent.code[slot.name])
        child = lab.enter(Answer(f"```python\n{text}\n```"), "mutation", [parent])
        if child.status == "new":
            break
    return child


class Mutator:
    """Replaces expressions of a rule. Inputs that it brings in are declared by `lab.enter`."""

    def __init__(self, slot: Slot, rng: np.random.Generator) -> None:
        self._slot, self._rng = slot, rng

    def mutate(self, text: str) -> str:
        """Returns a rule's text after one or a few random changes."""
        module = ast.parse(text)
        function = main_function(module, self._slot.name)
        assert function is not None
        if ast.get_docstring(function):  # it would describe the parent
            del function.body[0]
        while True:
            old = self._pick(list(_expressions(function)))
            _Replacement(old, self._pick(self._changes(old))()).visit(function)
            if self._rng.random() < ONLY_CHANGE:
                return ast.unparse(module)

    def _changes(self, node: ast.expr) -> list[Callable[[], ast.expr]]:
        """Returns the changes that apply to an expression. Each builds its replacement."""
        changes: list[Callable[[], ast.expr]] = [
            self._term,
            lambda: ast.BinOp(node, self._pick(OPERATORS)(), self._term()),
            lambda: ast.BinOp(node, self._pick((ast.Add, ast.Sub))(), self._term()),
            lambda: _call(self._pick(("min", "max")), node, self._term()),
            lambda: _call(self._pick(("sqrt", "log1p", "abs")), node),
        ]
        if self._slot.candidates:
            across = self._pick(("mean", "min", "max", "shift"))
            changes.append(
                lambda: ast.BinOp(node, self._pick(OPERATORS)(), _call(across, deepcopy(node)))
            )
            changes.append(lambda: _call("rank", node))
        match node:
            case ast.Constant(value=int(value) | float(value)):
                # Half of all changes to a constant only scale it.
                changes += len(changes) * [partial(self._scaled, value)]
            case ast.BinOp(left, _, right):
                changes.append(lambda: ast.BinOp(left, self._pick(OPERATORS)(), right))
                changes.append(lambda: self._pick((left, right)))
            case ast.Call(args=[*arguments]) if arguments:
                changes.append(lambda: self._pick(arguments))
        return changes

    def _scaled(self, value: float) -> ast.expr:
        return _number((value or 1) * self._rng.lognormal(0, 0.5))

    def _term(self) -> ast.expr:
        """Returns an input: bare, times a constant from 0.03 to 30, or combined with another."""
        first, second = (ast.Name(self._pick(list(self._slot.inputs) or ["pi"])) for _ in range(2))
        scaled = ast.BinOp(_number(10 ** self._rng.uniform(-1.5, 1.5)), ast.Mult(), first)
        return self._pick([first, scaled, ast.BinOp(first, self._pick(OPERATORS)(), second)])

    def _pick(self, items: Sequence[Item]) -> Item:
        return items[int(self._rng.integers(len(items)))]


class _Replacement(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self._old, self._new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return self._new if node is self._old else self.generic_visit(node)


def _expressions(node: ast.AST) -> Iterator[ast.expr]:
    """Yields the numbers that a function computes, but no docstring, target or function name."""
    match node:
        case ast.FunctionDef(body=children) | ast.For(body=children):
            yield from (found for child in children for found in _expressions(child))
        case ast.Call(args=arguments):
            yield node
            yield from (found for argument in arguments for found in _expressions(argument))
        case ast.Assign(value=value) | ast.AugAssign(value=value) | ast.AnnAssign(value=value):
            yield from _expressions(value) if value else ()
        case ast.Attribute():
            yield node
        case ast.Expr():
            pass
        case _:
            if isinstance(node, ast.expr) and not isinstance(node, ast.Tuple):
                yield node
            for child in ast.iter_child_nodes(node):
                yield from _expressions(child)


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name), list(arguments), [])


def _number(value: float) -> ast.expr:
    return ast.Constant(float(f"{value:.3g}"))
