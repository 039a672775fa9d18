"""Shortens names to fit an axis or a legend, without making any two of them look the same."""

import re
from collections import defaultdict
from collections.abc import Iterable
from os.path import commonprefix

TAG_LENGTH = 11
CONTEXT = 4
"""How many characters are kept in front of the place where names begin to differ."""
_NUMBER = re.compile(r"\d+(?:\W\d+)*")


def short_labels(names: Iterable[object], limit: int = 36) -> list[str]:
    """Returns a label of about `limit` characters for each name. Distinct names stay distinct.

    A long name loses its middle. Where names differ only there, that part is shown instead. Names
    that still cannot be told apart are left whole.
    """
    texts = [str(name) for name in names]
    labels = {text: _without_middle(text, limit) for text in texts}
    head = limit // 3
    for group in _alike(labels):
        shared = max(0, len(commonprefix(group)) - CONTEXT)  # noqa: RUF071, as these are no paths
        for text in group:
            labels[text] = f"{text[:head]}…{_without_middle(text[shared:], limit - head - 1)}"
    while groups := _alike(labels):
        labels |= {text: text for group in groups for text in group}
    return [labels[text] for text in texts]


def shortest_tags(names: Iterable[object]) -> list[str]:
    """Returns a very short label for each name, for where there is little room. All are distinct.

    Where the names' numbers tell them apart, as in "WO-2041-1 Pump", a tag is that number.
    """
    texts = [str(name) for name in names]
    numbers = [match[0] if (match := _NUMBER.search(text)) else text for text in texts]
    return short_labels(numbers if len(set(numbers)) == len(set(texts)) else texts, TAG_LENGTH)


def _without_middle(text: str, limit: int) -> str:
    tail = (limit - 1) // 2
    return text if len(text) <= limit else f"{text[: limit - 1 - tail]}…{text[-tail:]}"


def _alike(labels: dict[str, str]) -> list[list[str]]:
    """Returns the groups of names that share a label."""
    groups = defaultdict(list)
    for text, label in labels.items():
        groups[label].append(text)
    return [group for group in groups.values() if len(group) > 1]
