"""Makes a user's Numba function safe to call. Numba is imported only if the user has done so."""

import sys
from functools import cache
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np


def is_jitted(function: object) -> bool:
    """Returns whether `numba.njit` or `numba.jit` made this function."""
    module = sys.modules.get("numba.core.dispatcher")
    return module is not None and isinstance(function, module.Dispatcher)


@cache
def with_bounds_checks(function: Any) -> Any:
    """Returns a copy of a jitted function that raises `IndexError` for an index out of range.

    Numba's own default is to read whatever memory lies there. The option does not reach the
    jitted functions that this one calls, so those are copied too.
    """
    return _copy(function, {})


def _copy(value: Any, copies: dict[Any, Any]) -> Any:
    """Copies a jitted function, or a module that holds some. Any other value is kept."""
    if isinstance(value, ModuleType) and any(map(is_jitted, vars(value).values())):
        module = ModuleType(value.__name__)
        for name, item in vars(value).items():
            vars(module)[name] = _copy(item, copies) if is_jitted(item) else item
        return module
    if not is_jitted(value):
        return value
    if value not in copies:
        import numba

        original = value.py_func
        cells = tuple(CellType() for _ in original.__closure__ or ())
        names = dict(original.__globals__)
        function = FunctionType(original.__code__, names, None, original.__defaults__, cells)
        # The search has threads of its own, beside which Numba's would abort the process.
        options = value.targetoptions | {"boundscheck": True, "parallel": False}
        copies[value] = numba.jit(locals=value.locals, **options)(function)
        names.update({name: _copy(item, copies) for name, item in original.__globals__.items()})
        for cell, source in zip(cells, original.__closure__ or (), strict=True):
            cell.cell_contents = _copy(source.cell_contents, copies)
    return copies[value]


def read_only(value: Any) -> Any:
    """Returns an array, or a tuple that holds arrays, with views that cannot be written to."""
    if isinstance(value, np.ndarray):
        view = value.view()
        view.flags.writeable = False
        return view
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(read_only, value))
    return value
