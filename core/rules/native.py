"""Lets functions that Numba compiles call a rule, through the same interpreter as the kernels.

All rules of a slot have one Numba type. So a solver is compiled once, and trying another rule
compiles nothing.
"""

# Numba refuses annotations on an overload unless its lambdas repeat them.
# mypy: allow-untyped-calls, allow-untyped-defs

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
_SYMBOL = "heurion_apply_rule"
binding.add_symbol(_SYMBOL, _native.address())


class NativeRule(NamedTuple):
    """A rule as an argument for compiled code, from `Rule.native`. Threads may share it."""

    # Every field is an array, since `numba.prange` cannot take a tuple within a tuple.
    reads: NDArray[np.bool_]
    """For each of the slot's inputs, whether the rule uses it. If not, its values do not matter."""
    code: NDArray[np.int32]
    """The program, in the layout that _native.pyx describes."""
    constants: NDArray[np.float64]
    ranges: NDArray[np.float64]
    """The output's lowest and highest value, or a row of them for each of several outputs."""

    @classmethod
    def of(cls, rule: "Rule") -> Self:
        """Lays out a compiled rule for Numba."""
        program, layout = rule.program, rule.program.layout
        sizes = [program.inputs, len(layout.constants), layout.registers, len(layout.outputs)]
        sizes += [len(layout.instructions), program.compares]
        code = np.concatenate([sizes, layout.reads, layout.outputs, layout.instructions.ravel()])
        ranges = np.array([(out.low, out.high) for out in rule.slot.outputs], np.float64)
        return cls(layout.reads > 0, code.astype(np.int32), layout.constants, ranges.squeeze())

    def apply(self, *inputs: Any) -> Any:
        """Runs the rule from compiled code, on all of the slot's inputs in their order.

        Each input is an array with an entry per candidate, or a number that they share. The result
        is a new array of that kind, or a number if all inputs are numbers. Several outputs are
        stacked along a new first axis.
        """
        raise TypeError("apply works only inside @numba.njit; from Python, call the Rule itself")


@overload_method(types.NamedTuple, "apply")
def _compile_apply(rule, *inputs):
    """Returns what Numba compiles for `NativeRule.apply`, given the types of its arguments."""
    if rule.instance_class is not NativeRule:
        return None
    kinds: Any = inputs[0] if inputs and isinstance(inputs[0], types.BaseTuple) else inputs
    arrays = [index for index, kind in enumerate(kinds) if isinstance(kind, types.Array)]
    if any(kinds[i].ndim != 1 or str(kinds[i].dtype) not in _native.KINDS for i in arrays):
        raise TypingError(f"apply takes numbers, and flat arrays of {', '.join(_native.KINDS)}")
    has_one_output = rule[3].ndim == 1
    if not arrays and has_one_output:
        return lambda rule, *inputs: _apply(rule, inputs, 1, 0.0)
    if not arrays:
        return lambda rule, *inputs: _apply(rule, inputs, 1, np.empty(len(rule.ranges)))
    first = arrays[0]

    def apply(rule, *inputs):
        count = len(inputs[first])
        return _apply(rule, inputs, count, np.empty(rule.ranges.shape[:-1] + (count,)))  # noqa: RUF005

    return apply


def _generate_call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Emits the call of the C function, which gets the inputs where they lie, without a copy."""
    word = context.get_value_type(types.intp)
    rule_type, input_types, _, out_type = signature.args
    rule, inputs, count, out = arguments

    def column(kind: Any, value: Any) -> list[Any]:
        """Returns a value's address, stride and kind, as in the struct `Column`."""
        if not isinstance(kind, types.Array):
            number = context.cast(builder, value, kind, types.float64)
            place = cgutils.alloca_once_value(builder, number)
            return [builder.ptrtoint(place, word), word(0), word(0)]
        array = context.make_array(kind)(context, builder, value)
        stride = builder.extract_value(array.strides, 0)
        code = word(_native.KINDS.index(str(kind.dtype)))
        return [builder.ptrtoint(array.data, word), stride, code]

    def require_length(kind: Any, value: Any, length: Any, cause: str) -> None:
        entries = context.make_array(kind)(context, builder, value).nitems
        with cgutils.if_unlikely(builder, builder.icmp_signed("!=", entries, length)):
            context.call_conv.return_user_exc(builder, ValueError, (cause,))

    reads, *program = zip(rule_type, cgutils.unpack_tuple(builder, rule), strict=True)
    require_length(*reads, word(len(input_types)), "apply takes each of the slot's inputs")
    words = []
    for kind, value in zip(input_types, cgutils.unpack_tuple(builder, inputs), strict=True):
        words += column(kind, value)
        if isinstance(kind, types.Array):
            require_length(kind, value, count, "the arrays given to apply differ in length")
    columns = cgutils.alloca_once_value(builder, cgutils.pack_array(builder, words))
    *addresses, target = (column(*field)[0] for field in [*program, (out_type, out)])
    prototype = ir.FunctionType(ir.IntType(32), [word] * 6)
    function = cgutils.get_or_insert_function(builder.module, prototype, _SYMBOL)
    status = builder.call(function, [*addresses, builder.ptrtoint(columns, word), count, target])
    with cgutils.if_unlikely(builder, cgutils.is_not_null(builder, status)):
        context.call_conv.return_user_exc(builder, MemoryError, ("too many candidates for a rule",))
    if not isinstance(out_type, types.Array):
        return builder.load(builder.inttoptr(target, ir.DoubleType().as_pointer()))
    context.nrt.incref(builder, out_type, out)
    return out


_apply: Any = intrinsic(
    lambda _, rule, inputs, count, out: (out(rule, inputs, types.intp, out), _generate_call)
)
"""Applies a rule to `count` candidates, and returns `out` filled in."""
