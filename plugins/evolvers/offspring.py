"""From prompts to evaluated candidates, for every evolver that asks a model."""

from collections.abc import Sequence

import attrs

from heurion import Request
from heurion.evolution import Answer, Candidate, Laboratory
from heurion.plugins.evolvers.prompts import Prompts

Offspring = list[Candidate | None]
"""For each order, the candidate that holds its fitness, or None if it came to nothing."""


@attrs.frozen
class Order:
    """A request for one new candidate."""

    prompt: Request
    parents: Sequence[Candidate] = ()


def breed(lab: Laboratory, orders: Sequence[Order], repairs: int) -> Offspring:
    """Asks for and evaluates as many of the orders as the remaining evaluations allow."""
    orders = orders[: lab.remaining]
    return evaluate_replies(lab, orders, lab.ask([order.prompt for order in orders]), repairs)


def evaluate_replies(
    lab: Laboratory, orders: Sequence[Order], replies: Sequence[Answer], repairs: int
) -> Offspring:
    """Evaluates the rules in the replies. Invalid ones go back up to `repairs` times."""
    children = [
        lab.enter(r, o.prompt.label, o.parents) for o, r in zip(orders, replies, strict=True)
    ]
    for _ in range(repairs):
        faulty = [i for i, child in enumerate(children) if child.status == "invalid" and child.text]
        repaired = lab.ask([Prompts(lab).repair(children[index]) for index in faulty])
        for index, reply in zip(faulty, repaired, strict=True):
            child = lab.enter(reply, children[index].origin, orders[index].parents)
            child.repair_of, children[index] = children[index].number, child
    return lab.evaluate(children)
