"""Finds what makes a shop impossible to schedule, so that its user hears the cause at once."""

import numpy as np

from heurion.problems.shop._timing import Timing
from heurion.problems.shop.arrays import NEVER, NONE, Indices, Times, indices, offsets, runs, times
from heurion.problems.shop.calendars import Cycle
from heurion.problems.shop.model import Shop

Finding = tuple[str, int]
"""A cause in words, and the operation at fault."""

MAX_NAMED = 8
"""The most operations of a cycle that a message names."""


def impossibility(shop: Shop) -> Finding | None:
    """Returns a reason why no schedule can exist, if one is plain without a search."""
    return _cycle(shop) or _no_open_time(shop) or _early_pin(shop) or _clashing_pins(shop)


def _cycle(shop: Shop) -> Finding | None:
    if not shop.arcs or not (cycle := shop.arcs.cycle()):
        return None
    named = [shop.mention(operation) for operation in cycle[:MAX_NAMED]]
    if len(cycle) > MAX_NAMED:
        named.append(f"{len(cycle) - MAX_NAMED} more")
    chain = ", which must precede ".join([*named[1:], named[0]])
    return f"the precedences form a cycle: {named[0]} must precede {chain}", cycle[0]


def ways(shop: Shop, options: Indices, by_calendar: bool = False) -> tuple[Indices, Indices]:
    """Returns each pair of one of these options and a worker for it, or `NONE`.

    With `by_calendar`, one worker stands for all of a crew who have the same calendar.
    """
    crews = [crew or (NONE,) for crew in shop.crews]
    if by_calendar and shop.workers:
        crews = [tuple({shop.worker_calendar[w]: w for w in crew}.values()) for crew in crews]
    first, members = offsets(list(map(len, crews))), indices([w for crew in crews for w in crew])
    crew = shop.crew[options]
    return options.repeat(np.diff(first)[crew]), members[runs(first, crew)]


def _no_open_time(shop: Shop) -> Finding | None:
    if len(shop.calendars) == 1:
        return None
    option, worker = ways(shop, indices(np.arange(shop.options)), by_calendar=True)
    ready = shop.head[shop.owner[option]]
    fits = Timing(shop).spans(option, worker, ready)[:, 1] < NEVER
    possible = np.bincount(shop.owner[option], fits, shop.operations) > 0
    if possible.all():
        return None
    operation = int(possible.argmin())
    way = int(np.argmax(shop.owner[option] == operation))
    cause = _why_closed(shop, operation, int(option[way]), int(worker[way]), int(ready[way]))
    others = (shop.owner[option] == operation).sum() > 1
    tail = ", and its other modes are no better" if others else ""
    return f"{shop.mention(operation)} can never be done: {cause}{tail}", operation


def _why_closed(shop: Shop, operation: int, option: int, worker: int, ready: int) -> str:
    labels, machine = shop.labels, shop.machine[option]
    own = shop.option_calendar[option]
    calendars = {"its own calendar": own} if own else {}
    if machine != NONE:
        calendars[f"machine {labels.machines[machine]!r}"] = shop.machine_calendar[machine]
    if worker != NONE:
        calendars[f"worker {labels.workers[worker]!r}"] = shop.worker_calendar[worker]

    def never_open(*numbers: int) -> bool:
        return bool(Cycle.of([shop.calendars[each] for each in numbers]).windows[0, 0] >= NEVER)

    for name, calendar in calendars.items():
        if never_open(calendar):
            return f"{name} is never open"
    who = " and ".join(calendars)
    are, together = ("are", " together") if len(calendars) > 1 else ("is", "")
    if never_open(*calendars.values()):
        return f"{who} are never open together"
    needs = f"for {labels.length(shop.duration[option])}"
    if shop.unbroken[operation]:
        return f"it may not pause, and {who} {are} never open{together} {needs} at a stretch"
    return f"{who} {are} not open{together} {needs} from {labels.moment(ready)} on"


def _pinned_ways(shop: Shop) -> tuple[Indices, Indices, Times]:
    """Returns the options, workers and spans with which pinned operations start at their pins."""
    pinned = indices(np.flatnonzero(shop.pin != NONE))
    option, worker = ways(shop, runs(shop.first_option, pinned))
    pin = shop.pin[shop.owner[option]]
    spans = Timing(shop).spans(option, worker, pin)
    free = shop.opening.both_free(shop.machine[option], worker)
    holds = (spans[:, 0] == pin) & (free <= pin) & (spans[:, 1] < NEVER)
    return option[holds], worker[holds], spans[holds]


def _early_pin(shop: Shop) -> Finding | None:
    is_pinned = shop.pin != NONE
    if not is_pinned.any():
        return None
    option, _, spans = _pinned_ways(shop)
    least = np.where(is_pinned, NEVER, shop.shortest)
    np.minimum.at(least, shop.owner[option], spans[:, 1] - spans[:, 0])
    unplaceable = least == NEVER
    head = shop.precedence.heads(times(np.where(unplaceable, 0, least)), shop.earliest)
    if not (wrong := is_pinned & ((head > shop.pin) | unplaceable)).any():
        return None
    operation, moment = int(wrong.argmax()), shop.labels.moment
    cause = f"its release and predecessors allow no start before {moment(head[operation])}"
    if unplaceable[operation]:
        cause = "it has no machine and worker that are available, and open for long enough, then"
    pin = moment(shop.pin[operation])
    return f"{shop.mention(operation)} is pinned to {pin}, but {cause}", operation


def _clashing_pins(shop: Shop) -> Finding | None:
    """Finds two pinned operations that overlap on a machine or worker that neither can avoid."""
    if not (shop.pin != NONE).any():
        return None
    option, worker, spans = _pinned_ways(shop)
    operations, first = np.unique(shop.owner[option], return_index=True)
    for kind, names, resource, end in (
        ("machine", shop.labels.machines, shop.machine[option], spans[:, 1]),
        ("worker", shop.labels.workers, worker, spans[:, 2]),
    ):
        low, high = np.minimum.reduceat(resource, first), np.maximum.reduceat(resource, first)
        start, end = shop.pin[operations], np.minimum.reduceat(end, first)
        queue = np.lexsort((end, start, low))
        queue = queue[((low == high) & (low != NONE))[queue]]
        earlier, later = queue[:-1], queue[1:]
        if (clash := (low[earlier] == low[later]) & (start[later] < end[earlier])).any():
            one, other = earlier[clash.argmax()], later[clash.argmax()]
            return (
                f"{shop.mention(operations[one])} and {shop.mention(operations[other])} are both"
                f" pinned to {kind} {names[low[one]]!r} at {shop.labels.moment(start[other])}"
            ), int(operations[other])
    return None
