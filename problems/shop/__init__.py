"""Every kind of shop on one model: JSP, FJSP, FJSP-SDST, and factories as planners have them.

The plugins
    problem: the four problems. Their base class in `files` reads, writes and resumes.
    decoder: random keys, for BRKGA.
The model
    model: `Shop` and `Schedule`, made of `arrays`, `calendars`, `precedence` and `labels`.
    validation, feasibility: refuse a shop that is malformed, or that no schedule fits.
    checker, objectives, bound/: judge a schedule, measure it, and say how good one could be.
Making a shop
    formats/: from tables, benchmark files and PyJobShop's models.
    builder, document: from Python calls, and from JSON.
    generator, factories, taillard: from a seed.
Making a schedule (the searches are in `plugins/shop_search`)
    _timing, hours: when an operation starts and ends, given the calendars.
    _timetable, _costs, retiming: book operations one at a time.
    dispatching/, urgency, _earliest: choose which to book next.
    replanning/: continues from an earlier plan, or from what has happened.
Handing it over
    records: a schedule as rows of names and times, which `formats/plans` writes as files.
    display/, page/: the summary's lines, the chart and the plan's page.
"""

from heurion.pipeline.hooks import hookimpl
from heurion.problems.shop.builder import After, Mode, ShopBuilder
from heurion.problems.shop.calendars import Calendar
from heurion.problems.shop.decoder import PriorityDecoder
from heurion.problems.shop.factories import random_factory
from heurion.problems.shop.formats.from_tables import build_shop
from heurion.problems.shop.formats.pyjobshop import to_pyjobshop
from heurion.problems.shop.generator import random_shop
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.problem import FlexibleJobShop, GeneralShop, JobShop, SetupJobShop

__all__ = [
    "After",
    "Calendar",
    "FlexibleJobShop",
    "GeneralShop",
    "JobShop",
    "Mode",
    "Schedule",
    "SetupJobShop",
    "Shop",
    "ShopBuilder",
    "build_shop",
    "random_factory",
    "random_shop",
    "to_pyjobshop",
]


@hookimpl
def register_problems() -> list[type[JobShop]]:
    return [JobShop, FlexibleJobShop, SetupJobShop, GeneralShop]


@hookimpl
def register_decoders() -> list[type[PriorityDecoder]]:
    return [PriorityDecoder]
