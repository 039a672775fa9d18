"""Calls a function that a user wrote, and turns its failures into messages."""

import math
import re
import traceback
from typing import Any

import numpy as np
from numpy.typing import NDArray

from heurion.contracts.jit import is_jitted, read_only, with_bounds_checks
from heurion.errors import InputError


class UserFunction:
    """A problem's `cost`, `violation` or hint, bound to an instance.

    Call it with a read-only solution, followed by the positions or items of a move if it takes any.
    """

    def __init__(self, problem: object, name: str, instance: Any) -> None:
        self.name = f"{type(problem).__name__}.{name}"
        function = getattr(problem, name)
        unbound = getattr(function, "__func__", function)  # where `@staticmethod` was left out
        self.is_jitted = is_jitted(unbound)
        self.function = with_bounds_checks(unbound) if self.is_jitted else function
        # All threads share the instance, so none may use it as scratch space.
        self.instance = read_only(instance) if self.is_jitted else instance

    def __call__(self, solution: NDArray[Any], *move: int) -> float:
        """Returns the function's value as one of Python's own numbers, or raises `InputError`."""
        value = self.result(solution, *move)
        number = value.item() if isinstance(value, np.generic) else value
        if not isinstance(number, int | float) or math.isnan(number):
            raise self.error(f"must return a number, but returned {value!r:.60}")
        return number

    def result(self, *arguments: object) -> Any:
        """Returns whatever the function does, such as `neighbours`, or raises `InputError`."""
        try:
            return self.function(self.instance, *arguments)
        except InputError:
            raise
        except Exception as error:
            raise self._explain(error, *arguments) from error

    def error(self, cause: str, line: int | None = None) -> InputError:
        """Returns an error that names the function, and a line of it or else its first."""
        code = getattr(getattr(self.function, "py_func", self.function), "__code__", None)
        place = (code.co_filename, line or code.co_firstlineno) if code else ()
        return InputError(f"{self.name} {cause}", *place)

    def _explain(self, error: Exception, *arguments: object) -> InputError:
        if self.is_jitted:
            # Python names the line and the index, which compiled code cannot.
            try:
                self.function.py_func(self.instance, *arguments)
            except Exception as in_python:
                if _is_from_numba(error) or isinstance(in_python, type(error)):
                    error = in_python
        if _is_from_numba(error):
            text = re.sub(r"\x1b\[\d+m|Failed in nopython mode.*|During: .*", "", str(error))
            lines = [line for line in text.splitlines() if line.strip()]
            return self.error("cannot be compiled by Numba:\n" + "\n".join(lines[:12]))
        file = self.error("").file
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
        advice = "; change a copy of it" if "read-only" in str(error) else ""
        cause = f"failed: {type(error).__name__}: {error}{advice}"
        return self.error(cause, frames[-1].lineno if frames else None)


def _is_from_numba(error: Exception) -> bool:
    return type(error).__module__.startswith("numba")
