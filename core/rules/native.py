"""Lets functions that Numba compiles call a rule, through the same interpreter as the kernels.

All rules of a slot have one Numba type. So a solver is compiled once, and trying another rule
compiles nothing.
"""

from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import intrinsic, overload_method
from numpy.typing import NDArray

from heurion.rules import _native

if TYPE_CHECKING:
    from heurion.rules.rule import Rule

# A named symbol, unlike a bare address, lets Numba cache the solver on disk.
_SYMBOL = "heurion_apply_rule_1"
binding.add_symbol(_SYMBOL, _native.address())


class NativeRule(NamedTuple):
    """A rule as an argument for compiled code, from `Rule.native`. Threads may share it."""

    reads: tuple[bool, ...]
    """For each of the slot's inputs, whether the rule uses it. If not, its values do not matter."""
    outputs: tuple[int, ...]
    """The outputs' registers. Their number is part of Numba's type."""
    code: NDArray[np.int32]
    numbers: NDArray[np.float64]
    """These two hold the program, in the layout that _native.pyx describes."""

    @classmethod
    def of(cls, rule: "Rule") -> Self:
        """Lays out a compiled rule for Numba."""
        program, layout = rule.program, rule.program.layout
        sizes = [program.inputs, len(layout.constants), layout.registers, len(layout.outputs)]
        sizes += [len(layout.instructions), program.compares]
        code = np.concatenate([sizes, layout.reads, layout.outputs, layout.instructions.ravel()])
        ranges = [limit for out in rule.slot.outputs for limit in (out.low, out.high)]
        reads, outputs = tuple(map(bool, layout.reads)), tuple(layout.outputs.tolist())
        return cls(reads, outputs, code.astype(np.int32), np.append(layout.constants, ranges))

    def apply(self, *inputs: Any) -> Any:
        """Runs the rule from compiled code, on all of the slot's inputs in their order.

        Each input is an array with an entry per candidate, or a number that they share. The result
        is a new array of that kind, or a number if all inputs are numbers. Several outputs are
        stacked along a new first axis.
        """
        raise TypeError("apply works only inside @numba.njit; from Python, call the Rule itself")


@overload_method(types.NamedTuple, "apply")  # type: ignore[untyped-decorator]
def _compile_apply(rule, *inputs):  # type: ignore[no-untyped-def]
    """Returns what Numba compiles for `NativeRule.apply`, given the types of its arguments."""
    if rule.instance_class is not NativeRule:
        return None
    kinds = inputs[0] if len(inputs) == 1 and isinstance(inputs[0], types.BaseTuple) else inputs
    if len(kinds) != len(rule[0]):
        raise TypingError(f"the rule's slot has {len(rule[0])} inputs, and apply got {len(kinds)}")
    arrays = [index for index, kind in enumerate(kinds) if isinstance(kind, types.Array)]
    if any(kinds[i].ndim != 1 or str(kinds[i].dtype) not in _native.KINDS for i in arrays):
        raise TypingError(f"apply takes numbers, and flat arrays of {', '.join(_native.KINDS)}")
    outputs = len(rule[1])
    if not arrays and outputs == 1:
        return lambda rule, *inputs: _apply(rule, inputs, 1, 0.0)
    if not arrays:
        return lambda rule, *inputs: _apply(rule, inputs, 1, np.empty(outputs))
    first, stacked = arrays[0], (outputs,) if outputs > 1 else ()

    def apply(rule, *inputs):  # type: ignore[no-untyped-def]
        count = len(inputs[first])
        return _apply(rule, inputs, count, np.empty(stacked + (count,)))  # noqa: RUF005

    return apply


@intrinsic  # type: ignore[untyped-decorator]
def _apply(_, rule, inputs, count, out):  # type: ignore[no-untyped-def]
    """Calls the C function, and returns `out` filled in. Inputs are passed without a copy."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = context.get_value_type(types.intp)
        fields, given, lanes, result = arguments

        def column(kind: Any, value: Any) -> list[Any]:
            """Returns a value's address, stride and kind, as in the struct `Column`."""
            if not isinstance(kind, types.Array):
                place = cgutils.alloca_once_value(
                    builder, context.cast(builder, value, kind, types.float64)
                )
                return [builder.ptrtoint(place, word), word(0), word(0)]
            array = context.make_array(kind)(context, builder, value)
            dtype = _native.KINDS.index(str(kind.dtype))
            return [
                builder.ptrtoint(array.data, word),
                builder.extract_value(array.strides, 0),
                word(dtype),
            ]

        def raise_if(condition: Any, error: type[Exception], cause: str) -> None:
            with cgutils.if_unlikely(builder, condition):
                context.call_conv.return_user_exc(builder, error, (cause,))

        words = []
        for kind, value in zip(inputs, cgutils.unpack_tuple(builder, given), strict=True):
            words += column(kind, value)
            if isinstance(kind, types.Array):
                length = context.make_array(kind)(context, builder, value).nitems
                differs = builder.icmp_signed("!=", length, lanes)
                raise_if(
                    differs, ValueError, "the arrays that a rule is applied to differ in length"
                )
        columns = cgutils.alloca_once_value(builder, cgutils.pack_array(builder, words))
        code, numbers = (column(rule[i], builder.extract_value(fields, i))[0] for i in (2, 3))
        target = column(out, result)[0]
        function = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(ir.IntType(32), [word] * 5), _SYMBOL
        )
        status = builder.call(
            function, [code, numbers, builder.ptrtoint(columns, word), lanes, target]
        )
        raise_if(
            cgutils.is_not_null(builder, status), MemoryError, "too many candidates for a rule"
        )
        if not isinstance(out, types.Array):
            return builder.load(builder.inttoptr(target, ir.DoubleType().as_pointer()))
        context.nrt.incref(builder, out, result)
        return result

    return out(rule, inputs, types.intp, out), generate
