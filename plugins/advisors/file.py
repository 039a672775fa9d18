"""A prior from an outside model."""

import numbers
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from pathlib import Path
from unicodedata import normalize

import attrs
import numpy as np

from heurion.contracts import Advice, Consultation, LLMAdvisor, option
from heurion.contracts.decoder import Vector
from heurion.io.files import Source
from heurion.io.tables import Row, Sheet, first_lines, is_workbook, sheets


@attrs.frozen
class File(LLMAdvisor):
    """Reads each item's probability from a file, such as the output of a neural network.

    A row holds a label and a probability. Where labels are whole numbers, the file may hold only
    the probabilities, one a line, in ascending order of label.
    """

    name = "file"

    path: Path = option(doc="Text, CSV or xlsx, with or without a header.")

    def advise(self, consultation: Consultation) -> Advice:
        problem = consultation.problem
        labels = problem.labels(consultation.instance)
        prior = read_prior(Source.open(self.path), labels, problem.item)
        return Advice(prior, {"file": self.path.name})


def read_prior(source: Source, labels: Sequence[object], item: str) -> Vector:
    sheet = _sheet(source)
    rows = ((line, filled) for line, cells in sheet.rows() if (filled := list(filter(None, cells))))
    # Titles, comments and the header are the lines before the first that ends in a number.
    body = list(dropwhile(lambda row: _number(row[1][-1]) is None, rows))
    if not body:
        raise sheet.error(f"found no probabilities; a row holds a {item}, then its probability")
    width, values = min(len(body[0][1]), 2), np.empty(len(body))
    for index, (line, cells) in enumerate(body):
        if len(cells) != width:
            wanted = f"a {item} and its probability" if width == 2 else "one probability"
            raise sheet.error(f"expected {wanted}, found {len(cells)} values", line)
        value = _number(cells[-1])
        if value is None or not 0 <= value <= 1:
            raise sheet.error(f"{cells[-1][:40]!r} is not a probability from 0 to 1", line)
        values[index] = value
    if not values.any():
        raise sheet.error("every probability is 0")
    prior = np.empty(len(labels))
    prior[(_by_label if width == 2 else _by_position)(sheet, body, labels, item)] = values
    return prior


def _sheet(source: Source) -> Sheet:
    """A single column has no delimiter to find, and its commas are decimal."""
    if is_workbook(source):
        return sheets(source)[0]
    sample = [_number(line) for line in first_lines(source) if line.strip()]
    if sample and 2 * sum(value is not None and value <= 1 for value in sample) < len(sample):
        return sheets(source)[0]

    def rows() -> Iterator[Row]:
        return ((n, [line.strip(' \t"')]) for n, line in enumerate(source.text.split("\n"), 1))

    return Sheet(source.name, rows)


def _by_label(sheet: Sheet, body: list[Row], labels: Sequence[object], item: str) -> list[int]:
    # Programs differ in whether an accent is a character of its own.
    known = {normalize("NFC", str(label)): index for index, label in enumerate(labels)}
    waiting, places = dict(known), []
    for line, cells in body:
        if (label := normalize("NFC", cells[0])) not in waiting:
            cause = "has a probability already" if label in known else "is not in the instance"
            raise sheet.error(f"{item} {label[:40]!r} {cause}", line)
        places.append(waiting.pop(label))
    if len(places) < len(labels):
        example = f", such as {next(iter(waiting))!r}" if waiting else ""
        raise sheet.error(f"no probability for {len(labels) - len(places)} {item}s{example}")
    return places


def _by_position(sheet: Sheet, body: list[Row], labels: Sequence[object], item: str) -> list[int]:
    if not all(isinstance(label, numbers.Integral) for label in labels):
        raise sheet.error(f"the {item}s have names, so each row needs one before its probability")
    if len(body) != len(labels):
        raise sheet.error(f"found {len(body)} probabilities for {len(labels)} {item}s")
    return list(np.argsort(np.array(labels)))


def _number(text: str) -> float | None:
    try:
        return float(text.strip(' \t"').replace(",", "."))
    except ValueError:
        return None
