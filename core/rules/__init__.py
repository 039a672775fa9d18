"""Rules: small functions in Python's syntax that are compiled as data, and never run by Python."""

from heurion.rules.rule import Rule
from heurion.rules.slot import Output, Slot, describe_language

__all__ = ["Output", "Rule", "Slot", "describe_language"]
