"""Builds a schedule in one pass, by priority rules."""

from heurion.problems.shop.dispatching._dispatcher import Dispatcher
from heurion.problems.shop.dispatching.passes import dispatch
from heurion.problems.shop.dispatching.slots import DISPATCH, MACHINE

__all__ = ["DISPATCH", "MACHINE", "Dispatcher", "dispatch"]
