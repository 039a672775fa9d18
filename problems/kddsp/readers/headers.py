"""The names that people give to the columns of an edge list."""

import re
from collections.abc import Sequence
from typing import Self

import attrs

TAIL_WORDS = {"source", "src", "from", "tail", "origin", "start", "sender", "influencer"}
HEAD_WORDS = {"target", "tgt", "dst", "dest", "destination", "to", "head", "end"}
HEAD_WORDS |= {"receiver", "recipient", "influenced"}
STANDING = {
    **dict.fromkeys(("follower", "followed by", "subscriber", "citing"), -1),
    **dict.fromkeys(("following", "follows"), 1),
    **dict.fromkeys(("followee", "followed", "cited", "influencer", "leader"), 2),
}
"""Influence runs from the higher to the lower. Other headings stand at 0."""
NODE_WORDS = {
    *("node", "vertex", "user", "person", "account", "member", "author", "character", "name", "id"),
    *("friend", "contact", "neighbor", "neighbour", "ego", "alter", "parent", "child"),
    *("who", "whom", "username", "handle", *STANDING),
}
"""These name a column of nodes, but not an end of an arc."""
WEAK_WORDS = {"who", "whom", "username", "handle", "subscriber", "leader"}
"""These may as well head a fact about a node, so they count only in the first two columns."""
NAME_WORDS = {"name", "label", "username", "handle"}
FILLERS = {"node", "vertex", "user", "account", "whom", "id", "a", "b", "x", "y", *NAME_WORDS}


@attrs.frozen
class Columns:
    tail: int = 0
    head: int = 1
    kind: int | None = None
    """Gephi's `Type`, which says Directed or Undirected."""
    are_directed: bool = False
    """Whether the headings say which is the tail. Others, such as user1, might be labels."""

    @classmethod
    def named(cls, cells: Sequence[str], names: tuple[str, ...] = ()) -> Self | None:
        """What a header says, or None if this is none. `names` are the user's."""
        plain = [cell.casefold() for cell in cells]
        kind = plain.index("type") if "type" in plain else None
        if names:
            tail, head = (name.casefold() for name in names)
            found = tail in plain and head in plain
            return cls(plain.index(tail), plain.index(head), kind, True) if found else None
        words = [_keyword(cell) for cell in cells]
        tails, heads, nodes = (
            [place for place, word in enumerate(words) if word in known]
            for known in (TAIL_WORDS, HEAD_WORDS, NODE_WORDS)
        )
        # Beside a source and a target, a start and an end are times.
        tails, heads = (
            [place for place in places if words[place] not in ("start", "end")] or places
            for places in (tails, heads)
        )
        if len(tails) == len(heads) == 1:
            return cls(tails[0], heads[0], kind, True)
        strong = [place for place in nodes if words[place] not in WEAK_WORDS]
        if len(strong) > 1 or nodes[:2] != [0, 1]:
            nodes = strong
        if len(nodes) > 2:  # a bare id then numbers the rows
            nodes = [place for place in nodes if plain[place] != "id"]
        if len(nodes) != 2 or _are_of_one_node(cells[nodes[0]], cells[nodes[1]]):
            return None
        return cls(nodes[0], nodes[1], kind)


def is_heading(cell: str) -> bool:
    return any(_keyword(cell) in known for known in (TAIL_WORDS, HEAD_WORDS, NODE_WORDS))


def follows(tail: str, head: str) -> bool:
    """Whether these headings say that the tail of each arc follows its head."""
    return STANDING.get(_keyword(tail), 0) < STANDING.get(_keyword(head), 0)


def which_columns(headings: Sequence[str]) -> str:
    return (
        "cannot tell which two of these columns hold the nodes:"
        f" {', '.join(heading[:30] for heading in headings[:12])}; name the one that influences and"
        " then the other, as in --set problem.columns=from,to"
    )


def _are_of_one_node(first: str, second: str) -> bool:
    """Such as user_id and user_name."""
    one, other = set(_words(first)), set(_words(second))
    return "id" in one ^ other and not NAME_WORDS.isdisjoint(one ^ other)


def _keyword(cell: str) -> str:
    """`from` for FromNodeId, and `user` for user_2."""
    words = _words(cell)
    return " ".join(word for word in words if word not in FILLERS) or "".join(words[:1])


def _words(cell: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", cell[:60])]
