"""Turns a user's Numba function into a pointer that the kernel calls without the GIL.

The function's arguments are stored once, in Numba's own layout, and a small wrapper loads them for
each call. So one compilation serves all instances of the same types. Importing this imports Numba.
"""

# Numba's extension interface is typed only in part, and not as intrinsics are called.
# mypy: disable-error-code="no-untyped-call, call-arg, call-overload, var-annotated"

from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic
from numpy.typing import NDArray

from heurion.contracts.user_function import UserFunction

SIGNATURE = types.float64(types.voidptr, types.intp, types.intp, types.intp)
"""`Native` in _measure.pxd."""


def compiled(function: UserFunction, solution: NDArray[Any], arity: int) -> tuple[int, int, object]:
    """Returns what `Function.use_native` takes, for this solution and `arity` more arguments."""
    arguments = (function.instance, solution)
    if not _is_plain(arguments):
        raise function.error(
            "is compiled, so the instance must be a numpy array, a number or a tuple of those"
        )
    kind = numba.typeof(arguments)
    context = cpu_target.target_context
    block = np.zeros(context.get_abi_sizeof(context.get_value_type(kind)) // 8 + 1, np.uint64)
    _store(block.ctypes.data, arguments)
    try:
        wrapper = _wrapper(function.function, kind, arity)
    except numba.NumbaError:
        function(solution, *range(arity))  # which raises an error that says why
        raise function.error("must return a number") from None
    return wrapper.address, block.ctypes.data, (arguments, block, wrapper)


def _is_plain(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_plain, value))
    return isinstance(value, np.ndarray | np.number | np.bool_ | int | float)


@cache
def _wrapper(function: Any, kind: Any, arity: int) -> Any:
    """Compiles a C function that calls `function`, and returns NaN if that raises an error."""

    @intrinsic
    def load(_: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            pointer = context.get_value_type(kind).as_pointer()
            return builder.load(builder.bitcast(values[0], pointer))

        return kind(address), generate

    def call(address: int, i: int, j: int, k: int) -> float:
        arguments = load(address) + (i, j, k)[:arity]
        try:
            return np.float64(function(*arguments))
        except Exception:
            return np.nan

    return numba.cfunc(SIGNATURE)(call)


@numba.njit
def _store(address: int, arguments: Any) -> None:
    _store_borrowed(address, arguments)


@intrinsic
def _store_borrowed(_: Any, address: Any, kind: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        value = _borrowed(context, builder, kind, values[1])
        builder.store(value, builder.inttoptr(values[0], value.type.as_pointer()))
        return context.get_dummy_value()

    return types.void(address, kind), generate


def _borrowed(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """Returns the value with arrays that do not own their data, so that none counts references."""
    if isinstance(kind, types.BaseTuple):
        parts = zip(kind, cgutils.unpack_tuple(builder, value), strict=True)
        return context.make_tuple(builder, kind, [_borrowed(context, builder, *p) for p in parts])
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, value)
        array.meminfo = cgutils.get_null_value(array.meminfo.type)
        return array._getvalue()
    return value
