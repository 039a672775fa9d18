"""JSP, FJSP and FJSP-SDST on one model."""

from heurion.pipeline.hooks import hookimpl
from heurion.problems.shop.builder import build_shop
from heurion.problems.shop.decoder import PriorityDecoder
from heurion.problems.shop.generator import random_shop
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.problem import FlexibleJobShop, JobShop, SetupJobShop

__all__ = [
    "FlexibleJobShop",
    "JobShop",
    "Schedule",
    "SetupJobShop",
    "Shop",
    "build_shop",
    "random_shop",
]


@hookimpl
def register_problems() -> list[type[JobShop]]:
    return [JobShop, FlexibleJobShop, SetupJobShop]


@hookimpl
def register_decoders() -> list[type[PriorityDecoder]]:
    return [PriorityDecoder]
