"""The functions of the rule language that compare the candidates at hand."""

import math

from heurion.rules._evaluator import Opcode
from heurion.rules.functions import ONE, TWO, Lowering
from heurion.rules.program import Builder, Refusal
from heurion.rules.values import Selection


class Group:
    """The candidates that a function goes over: those for which `mask` holds, or else all.

    If the mask belongs to a pair of candidates, each candidate has a group of its own among the
    others. A summary of an empty group is 0.
    """

    def __init__(self, code: Builder, mask: int | None = None) -> None:
        self.code, self.mask = code, mask

    def size(self, _: int | None = None) -> int:
        """Counts the candidates."""
        return self.total(self.code.constant(1))

    def position(self) -> int:
        """Numbers the candidates from 0."""
        one = self.code.constant(1)
        return self.code.emit(Opcode.SUB, self.cumsum(one), one)

    def total(self, x: int) -> int:
        """Adds up `x`."""
        return self._summary(Opcode.TOTAL, x, 0)

    def cumsum(self, x: int) -> int:
        """Adds up `x` as far as each candidate, itself included."""
        return self._in_order(Opcode.CUMSUM, x, 0)

    def lowest(self, x: int) -> int:
        """Finds the least `x`."""
        return self._unless_empty(self._summary(Opcode.LOWEST, x, math.inf))

    def highest(self, x: int) -> int:
        """Finds the greatest `x`."""
        return self._unless_empty(self._summary(Opcode.HIGHEST, x, -math.inf))

    def mean(self, x: int) -> int:
        """Averages `x`."""
        return self.code.emit(Opcode.DIV, self.total(x), self.size())

    def variance(self, x: int) -> int:
        """Averages the squared distance from the mean, as NumPy does."""
        return self.mean(self.code.square(self.code.emit(Opcode.SUB, x, self.mean(x))))

    def quantile(self, x: int, share: int) -> int:
        """Interpolates between the two nearest of the sorted values, as NumPy does."""
        code, ordered, zero = self.code, self._sorted(x), self.code.constant(0)
        place = code.emit(Opcode.MUL, share, code.emit(Opcode.SUB, self.size(), code.constant(1)))
        below, above = code.emit(Opcode.FLOOR, place), code.emit(Opcode.CEIL, place)
        low, high = (code.emit(Opcode.GATHER, ordered, at, zero) for at in (below, above))
        part = code.emit(Opcode.SUB, place, below)
        rise = code.both(part, code.emit(Opcode.MUL, part, code.emit(Opcode.SUB, high, low)))
        return self._unless_empty(code.emit(Opcode.ADD, low, rise))

    def rank(self, x: int) -> int:
        """Counts the candidates with a smaller `x`."""
        return self.code.emit(Opcode.SEARCH, self._sorted(x), x)

    def argmin(self, x: int) -> int:
        """Finds the position of the first candidate with the least `x`."""
        is_least = self.code.emit(Opcode.EQ, x, self.lowest(x))
        mask = is_least if self.mask is None else self.code.both(self.mask, is_least)
        return Group(self.code, mask).lowest(self.position())

    def shift(self, x: int, places: int | None = None, fill: int | None = None) -> int:
        """Takes `x` from the candidate so many places earlier, or `fill` if there is none."""
        code, position = self.code, self.position()
        index = code.emit(Opcode.SUB, position, code.constant(1) if places is None else places)
        return self._gather(x, index, code.constant(0) if fill is None else fill)

    def at(self, x: int, index: int) -> int:
        """Takes `x` from the candidate at this position, or 0 if there is none."""
        return self._gather(x, self.from_start(index), self.code.constant(0))

    def from_start(self, index: int) -> int:
        """Converts an index that is negative, and so counts from the end, into a position."""
        code = self.code
        is_negative = code.emit(Opcode.LT, index, code.constant(0))
        from_end = code.emit(Opcode.ADD, index, self.size())
        return code.emit(Opcode.SELECT, is_negative, from_end, index)

    def arange(self, count: int) -> int:
        """Lowers `arange(len(x))`."""
        if count != self.size():
            raise Refusal("arange numbers the candidates, so write arange(len(x))")
        return self.position()

    def _gather(self, x: int, index: int, fill: int) -> int:
        if self.mask is not None:
            raise Refusal("a selection such as x[x > 0] cannot be indexed or shifted")
        return self.code.emit(Opcode.GATHER, x, index, fill)

    def _sorted(self, x: int) -> int:
        return self._in_order(Opcode.SORT, x, math.inf)

    def _summary(self, opcode: Opcode, x: int, neutral: float) -> int:
        if self.mask in self.code.paired:
            opcode = Opcode[f"PAIR_{opcode.name}"]
        return self.code.emit(opcode, self._within(x, neutral))

    def _in_order(self, opcode: Opcode, x: int, neutral: float) -> int:
        if self.mask in self.code.paired:
            raise Refusal("only max, min, sum, mean, std, var, len, any and all go over others(x)")
        return self.code.emit(opcode, self._within(x, neutral))

    def _within(self, x: int, neutral: float) -> int:
        if self.mask is None:
            return x
        return self.code.emit(Opcode.SELECT, self.mask, x, self.code.constant(neutral))

    def _unless_empty(self, x: int) -> int:
        return x if self.mask is None else self.code.both(self.size(), x)


def others(code: Builder, x: int) -> Selection:
    """Lowers `others(x)`, which for each candidate selects the `x` of all the rest."""
    position = Group(code).position()
    is_another = code.emit(Opcode.NE, code.emit(Opcode.OTHER, position), position)
    return Selection(code.emit(Opcode.OTHER, x), is_another)


def _any(group: Group, x: int) -> int:
    return group.code.truth(group.total(group.code.truth(x)))


def _percentile(group: Group, x: int, percent: int) -> int:
    return group.quantile(x, group.code.emit(Opcode.DIV, percent, group.code.constant(100)))


ACROSS: dict[str, tuple[range, Lowering]] = {
    "all": (ONE, lambda group, x: group.code.is_false(_any(group, group.code.is_false(x)))),
    "any": (ONE, _any),
    "arange": (ONE, Group.arange),
    "argmax": (ONE, lambda group, x: group.argmin(group.code.negative(x))),
    "argmin": (ONE, Group.argmin),
    "cumsum": (ONE, Group.cumsum),
    "len": (ONE, Group.size),
    "max": (ONE, Group.highest),
    "mean": (ONE, Group.mean),
    "median": (ONE, lambda group, x: group.quantile(x, group.code.constant(0.5))),
    "min": (ONE, Group.lowest),
    "percentile": (TWO, _percentile),
    "quantile": (TWO, Group.quantile),
    "rank": (ONE, Group.rank),
    "shift": (range(1, 4), Group.shift),
    "std": (ONE, lambda group, x: group.code.emit(Opcode.SQRT, group.variance(x))),
    "sum": (ONE, Group.total),
    "var": (ONE, Group.variance),
}
"""For each name, how many arguments it takes, and how it is lowered for a `Group`."""
