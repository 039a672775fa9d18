"""The titles that people give to the columns of an edge list."""

from collections.abc import Sequence
from typing import Self

import attrs

from heurion.errors import InputError
from heurion.io.headers import key, words

TAILS = {"source", "src", "from", "tail", "origin", "start", "sender", "influencer"}
HEADS = {"target", "tgt", "dst", "dest", "destination", "to", "head", "end"}
HEADS |= {"receiver", "recipient", "influenced"}
STANDING = {
    **dict.fromkeys(("follower", "followers", "followed by", "subscriber", "citing"), -1),
    **dict.fromkeys(("following", "follows"), 1),
    **dict.fromkeys(("followee", "followed", "cited", "influencer", "leader"), 2),
}
"""Influence runs from the higher standing to the lower. Other titles stand at 0."""
NAMES = {"name", "label", "username", "uname", "handle"}
FILLERS = {"node", "vertex", "user", "account", "whom", "id", "uid", "a", "b", "x", "y", *NAMES}
NODES = {
    *("person", "member", "author", "character", "friend", "contact", "neighbor", "neighbour"),
    *("ego", "alter", "parent", "child", "who", *STANDING, *FILLERS - {"a", "b", "x", "y"}),
}
"""These title a column of nodes, without saying which end of an arc it is."""
FACTS = {"who", "whom", "subscriber", "leader", *NAMES - {"name"}}
"""These may as well title a fact about a node, so they count only in the first two columns."""
COUNTS = {"followers", "following", "friends", "count", "total", "score", "weight", "cost", "value"}
"""Above numbers, these are likely to title an amount for each node."""


@attrs.frozen
class Ends:
    """The columns that hold the tails and the heads."""

    tail: int = 0
    head: int = 1

    @classmethod
    def find(cls, titles: Sequence[str], names: tuple[str, ...] = ()) -> Self | None:
        """Returns what a header says, or None if this row is none. `names` are the user's."""
        if names:
            places = [place_of(name, titles) for name in names]
            return None if places[0] is None or places[1] is None else cls(places[0], places[1])
        found = [keyword(title) for title in titles]
        tails = [at for at, word in enumerate(found) if word in TAILS]
        heads = [at for at, word in enumerate(found) if word in HEADS]
        nodes = [at for at, word in enumerate(found) if word in NODES]
        if len(tails + heads) > 2:  # beside a source and a target, a start and an end are times
            tails = [at for at in tails if found[at] != "start"]
            heads = [at for at in heads if found[at] != "end"]
        if len(tails) == len(heads) == 1:
            return cls(tails[0], heads[0])
        certain = [at for at in nodes if found[at] not in FACTS]
        if len(certain) > 1 or nodes[:2] != [0, 1]:
            nodes = certain
        if len(nodes) > 2:  # a bare id then numbers the rows
            nodes = [at for at in nodes if key(titles[at]) != "id"]
        if len(nodes) != 2:
            return None
        apart = set(words(titles[nodes[0]])) ^ set(words(titles[nodes[1]]))
        return None if "id" in apart and apart & NAMES else cls(*nodes)  # user_id and user_name


def place_of(name: str, titles: Sequence[str]) -> int | None:
    """Returns the column that the user means by this name, if there is one."""
    alike = (at for at, title in enumerate(titles) if key(title) == key(name) != "")
    return titles.index(name) if name in titles else next(alike, None)


def keyword(title: str) -> str:
    """Returns the word that matters: `from` for FromNodeId, and `user` for user_2."""
    parts = [word for word in words(title) if not word.isdigit()]
    return " ".join(word for word in parts if word not in FILLERS) or "".join(parts[:1])


def is_title(cell: str) -> bool:
    """Tells whether a cell could be the title of a column of nodes."""
    return keyword(cell) in TAILS | HEADS | NODES


def tail_follows_head(tail: str, head: str) -> bool:
    """Tells whether these titles say that influence runs against the arcs."""
    return STANDING.get(keyword(tail), 0) < STANDING.get(keyword(head), 0)


def which_columns(titles: Sequence[str], line: int | None = None) -> InputError:
    """Returns the error that asks for `problem.columns`."""
    return InputError(
        "cannot tell which two of these columns hold the nodes:"
        f" {', '.join(title[:30] for title in titles[:12])}; name the one that influences and"
        " then the other, as in --set problem.columns=from,to"
        + ("; if this is no header, --set problem.header=false" if line else ""),
        line=line,
    )
