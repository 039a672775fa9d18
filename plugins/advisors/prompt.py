"""The prompt of Section 4.1 of the BRKGA+LLM paper, for any problem with features.

It holds the problem's own description and numbers: no label, and no other text from an instance.
"""

from collections.abc import Callable, Iterable, Mapping

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.contracts import Vector
from heurion.plugins.advisors.replies import answer_names
from heurion.plugins.advisors.weights import one_digit

TABLE_CHARACTERS = 2600
"""The room for all samples in a bounded prompt. At worst, each character is a token."""
MAX_ROWS = 50
ORDER_PARTS = 5
"""Into how many stretches an order is cut, to show how the features change along it."""
QUANTILES = {"min": 0, "25%": 0.25, "median": 0.5, "75%": 0.75, "90%": 0.9, "99%": 0.99, "max": 1}


@attrs.frozen(eq=False)
class Example:
    """A solved instance: its features (a row per feature), and the items of its solution."""

    values: Vector
    picked: NDArray[np.intp]
    is_order: bool = False
    """Whether `picked` lists all items in the order of the solution."""


@attrs.frozen(eq=False)
class Prompt:
    """The parts of a prompt, whose text is `str(prompt)`."""

    problem: str
    item: str
    features: Mapping[str, str]
    """What each feature means, or an empty string."""
    values: Vector
    """A row per feature, and a column per item."""
    example: Example | None
    full: bool
    betas: bool
    form: str
    ordered: bool = False
    """Whether a solution is an order of all items, so that the prior says what goes early."""

    def __str__(self) -> str:
        sections = [_tagged("PROBLEM", self._problem())]
        if self.example:
            sample = self._sampled_order if self.ordered else self._sampled_example
            show = self._whole_example if self.full else sample
            sections.append(_tagged("EXAMPLE INSTANCE", show(self.example)))
        data = self._whole(self.values) if self.full else self._sampled()
        sections += [_tagged("EVALUATION INSTANCE", data), _tagged("ANSWERING RULES", self._task())]
        return "\n\n".join(sections)

    def _problem(self) -> str:
        lines = [self.problem, "", f"Each {self.item} has these features, scaled from 0 to 1:"]
        for number, (name, meaning) in enumerate(self.features.items(), 1):
            lines.append(f"m_{number} = {name}" + (f": {meaning}" if meaning else ""))
        return "\n".join(lines)

    def _whole(self, values: Vector) -> str:
        rows = (
            ",".join([str(index), *(f"{value:.0e}" if value else "0" for value in column)])
            for index, column in enumerate(values.T.tolist())
        )
        return self._table(self.item, rows)

    def _whole_example(self, example: Example) -> str:
        answer = ",".join(map(str, example.picked))
        title = (
            "The rows in the order of a very good solution, from its first position to its last"
            if self.ordered
            else "The rows that a very good solution picks"
        )
        return f"{self._whole(example.values)}\n{title}:\n{_tagged('ANSWER', answer)}"

    def _sampled_order(self, example: Example) -> str:
        values = example.values[:, example.picked]
        positions = np.arange(1, values.shape[1] + 1)
        means = [
            _row(f"{part[0]}-{part[-1]}", values[:, part - 1].mean(axis=1), digits=2)
            for part in np.array_split(positions, min(len(positions), ORDER_PARTS))
        ]
        room = TABLE_CHARACTERS * 2 // 5 - len("\n".join(means))
        return (
            f"A very good solution of an instance puts its {len(positions)} {self.item}s in order."
            f" The means of each stretch of positions, from first to last:\n"
            f"{self._table('positions', means)}\nA sample, by position:\n"
            + self._table("position", _sample_rows(values, room, np.linspace))
        )

    def _sampled_example(self, example: Example) -> str:
        chosen = np.isin(np.arange(example.values.shape[1]), example.picked)
        groups = {"yes": example.values[:, chosen], "no": example.values[:, ~chosen]}
        means, samples = [], []
        for label, values in groups.items():
            if values.size:
                means.append(_row(label, values.mean(axis=1), digits=2))
                samples += _sample_rows(_by_sum(values), TABLE_CHARACTERS // 5, np.linspace, label)
        return (
            f"A very good solution of a small instance picks {chosen.sum()} of its {len(chosen)}"
            f" {self.item}s. The means of those that it picks, and of the others:\n"
            f"{self._table('picked', means)}\nA sample of each group:\n"
            + self._table("picked", samples)
        )

    def _sampled(self) -> str:
        quantiles = np.quantile(self.values, list(QUANTILES.values()), axis=1, method="nearest")
        summary = [_row(label, row) for label, row in zip(QUANTILES, quantiles, strict=True)]
        room = TABLE_CHARACTERS * (3 if self.example else 5) // 5 - len("\n".join(summary))
        return (
            f"The instance to solve has {self.values.shape[1]} {self.item}s. Their quantiles:\n"
            f"{self._table('quantile', summary)}\n"
            "A sample, by rank in the sum of all features. It is densest at the top:\n"
            + self._table("rank", _sample_rows(_by_sum(self.values), room, np.geomspace))
        )

    def _table(self, key: str, rows: Iterable[str]) -> str:
        return _tagged("DATA", "\n".join([",".join([key, *self.features]), *rows]))

    def _task(self) -> str:
        count, item = len(self.features), self.item
        gap = "|beta_i - m_i|" if self.form == "distance" else "(beta_i - m_i)"
        term = f"(1 - {gap})" if self.betas else "m_i"
        if self.ordered:
            use = f"A search will solve the evaluation instance. It orders the {item}s by falling"
            lesson, best = "how the features change along the example's positions", "earliest"
            goal = f"the {item}s that come first in an optimal solution, and lowest for the last"
        else:
            use = "A genetic algorithm will solve the evaluation instance."
            use += f" It favours each {item} by"
            lesson, best = "what sets the example's picks apart", "best"
            goal = f"the {item}s of an optimal solution"
        basis = lesson if self.example else "the problem"
        lines = [
            use,
            f"p = sigmoid(sum over i = 1..{count} of alpha_i * {term}).",
            "alpha_i is the weight of feature m_i. Each is between 0 and 1, and they sum to 1.",
        ]
        if self.betas:
            lines.append(
                f"beta_i is the value of m_i that the {best} {item}s should have."
                " Each is between 0 and 1, independent of the others."
            )
        names = answer_names(count, self.betas)
        lines += [
            f"Consider {basis} and the data of the evaluation instance. Choose the values so that"
            f" p is highest for {goal}.",
            f"Answer with exactly these {len(names)} lines, with a decimal number after each =.",
            *(f"{name}=" for name in names),
        ]
        return "\n".join(lines)


def _by_sum(values: Vector) -> Vector:
    """Returns the items' columns in order of the falling sum of their features."""
    return values[:, np.argsort(-values.sum(axis=0), kind="stable")]


def _sample_rows(
    values: Vector, characters: int, spacing: Callable[..., Vector], label: str | None = None
) -> list[str]:
    """Returns rows for as many items as fit. Each begins with the label, or else its place."""
    count = MAX_ROWS
    while True:
        places = np.unique(spacing(1, values.shape[1], count).round().astype(int))
        rows = [_row(label or place, one_digit(values[:, place - 1])) for place in places]
        if count == 1 or len("\n".join(rows)) <= characters:
            return rows
        count -= 1


def _row(label: object, values: Vector, digits: int = 1) -> str:
    return ",".join([str(label), *(f"{value:.{digits}g}" for value in values)])


def _tagged(tag: str, text: str) -> str:
    return f"[BEGIN {tag}]\n{text}\n[END {tag}]"
