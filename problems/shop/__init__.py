"""Every kind of shop on one model: JSP, FJSP, FJSP-SDST, and factories as planners have them."""

from heurion.pipeline.hooks import hookimpl
from heurion.problems.shop.builder import After, Mode, ShopBuilder
from heurion.problems.shop.calendars import Calendar
from heurion.problems.shop.decoder import PriorityDecoder
from heurion.problems.shop.factories import random_factory
from heurion.problems.shop.formats.planner import build_shop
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
