"""A prior from an outside model."""

import numbers
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path

import attrs
import numpy as np

from heurion import Advice, Consultation, LLMAdvisor, Source, option
from heurion.contracts import Vector
from heurion.io.cells import tidy
from heurion.io.columns import Table
from heurion.io.numbers import Numbers, is_number
from heurion.io.tables import sheets


@attrs.frozen
class File(LLMAdvisor):
    """Reads each item's probability from a file, such as the output of a neural network.

    A row holds a label and a probability. Where labels are whole numbers, the file may hold only
    the probabilities, one per line, in ascending order of label.
    """

    name = "file"

    path: Path = option(doc="Text, CSV or xlsx, with or without a header.")

    def advise(self, consultation: Consultation) -> Advice:
        """Returns the file's probabilities as the prior."""
        problem = consultation.problem
        labels = problem.labels(consultation.instance)
        prior = read_prior(Source.open(self.path), labels, problem.item)
        return Advice(prior, {"file": self.path.name})


def read_prior(source: Source, labels: Sequence[object], item: str) -> Vector:
    """Returns the file's probabilities in the order of `labels`. `item` is a word for messages."""
    table = _table(source, item)
    values = table.columns[-1].read(_probability)
    if not any(values):
        raise table.sheet.error("every probability is 0")
    prior = np.empty(len(labels))
    prior[(_by_label if len(table.titles) == 2 else _by_position)(table, labels, item)] = values
    return prior


def _table(source: Source, item: str) -> Table:
    """Returns the rows from the first that ends in a number, which leaves out titles and header."""
    sheet = sheets(source, is_number)[0]
    rows = [(line, list(filter(None, cells))) for line, cells in sheet.rows()]
    body = list(dropwhile(lambda row: not is_number(row[1][-1]), rows))
    if not body:
        raise sheet.error(f"found no probabilities; a row holds a {item}, then its probability")
    # Unless each row has a label of its own, commas between digits are decimal.
    has_labels = len({cells[0] for _, cells in body if len(cells) > 1}) == len(body)
    joined = [(line, [(sheet.delimiter or " ").join(cells)]) for line, cells in body]
    if not has_labels and all(is_number(text) for _, [text] in joined):
        body = joined
    table = Table(sheet, 0, [item, "probability"][-len(body[0][1]) :])
    for line, cells in body:
        if len(cells) != len(table.titles):
            wanted = " and its ".join(table.titles)
            raise sheet.error(f"expected a {wanted}, found {len(cells)} values", line)
        table.append(line, cells)
    return table


def _probability(text: str) -> float:
    # No probability has thousands, so either mark is decimal.
    value = Numbers().read(text.replace(",", "."))
    if value is None or not 0 <= value <= 1:
        raise ValueError("is not between 0 and 1")
    return float(value)


def _by_label(table: Table, labels: Sequence[object], item: str) -> list[int]:
    """Returns the item of each row, and raises unless every item has exactly one."""
    known = {tidy(str(label)): index for index, label in enumerate(labels)}
    waiting, places = dict(known), []
    for row, label in enumerate(table.columns[0].read()):
        if label not in waiting:
            cause = "has a probability already" if label in known else "is not in the instance"
            raise table.error(f"{item} {label[:40]!r} {cause}", row)
        places.append(waiting.pop(label))
    if len(places) < len(labels):
        example = f", such as {next(iter(waiting))!r}" if waiting else ""
        raise table.error(f"no probability for {len(labels) - len(places)} {item}s{example}")
    return places


def _by_position(table: Table, labels: Sequence[object], item: str) -> list[int]:
    """Returns the item of each row, for a file that lists them in ascending order of label."""
    if not all(isinstance(label, numbers.Integral) for label in labels):
        raise table.error(f"the {item}s have names, so each row needs one before its probability")
    if len(table) != len(labels):
        raise table.error(f"found {len(table)} probabilities for {len(labels)} {item}s")
    return list(np.argsort(np.array(labels)))
