"""What decides the results of a pipeline, so that a folder never mixes those of two."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from numbers import Number
from typing import Any, Self

import attrs

from heurion.batch.workers.attachments import Attachments
from heurion.errors import InputError
from heurion.pipeline import Pipeline, Registry, as_table
from heurion.rules import Rule

Inputs = dict[str, Any]
"""Settings by their dotted keys, with a digest in the place of each file."""

StoredRules = Mapping[str, tuple[str, str]]
"""The name and the text of each slot's rule, as a folder has them."""

DIGEST = "sha256:"
SHORTEST_DIGEST = len(DIGEST) + 12
"""Version 1 of an evolution's file kept only this much of a digest."""


@attrs.frozen(eq=False)
class Fingerprint:
    """The inputs of a pipeline. Files count by their content, so that they can be moved."""

    inputs: Inputs
    _defaults: set[str]
    """The keys of options and slots that are at their default."""
    rules: Mapping[str, Rule]

    @classmethod
    def of(
        cls, pipeline: Pipeline, files: Attachments, registry: Registry, more: Inputs, **tables: Any
    ) -> Self:
        """Returns the fingerprint of a pipeline without its `[llm]`, and of the inputs in `more`.

        `tables` has the options of further tables, each as an attrs class.
        """
        tables = pipeline.plugins | {"budget": pipeline.budget} | tables
        tables.pop("llm", None)
        values = pipeline.tables()
        inputs, defaults = {}, set()
        for table, options in tables.items():
            for key, value in (values.get(table) or as_table(options)).items():
                inputs[f"{table}.{key}"] = value
            for field in attrs.fields(type(options)):
                value = getattr(options, field.name)
                is_plain = value is None or isinstance(value, str | Number | tuple | dict)
                if is_plain and value == field.default:  # a data frame would compare by cell
                    defaults.add(f"{table}.{field.name}")
            if table in pipeline.plugins and (code := registry.digest_of(options)):
                inputs[plugin_key(table)] = DIGEST + code
        for slot, rule in pipeline.rules.items():
            if slot in pipeline.fallbacks:  # the problem may choose another for each instance
                defaults.add(f"rules.{slot}")
            else:
                is_builtin = rule.name in rule.slot.builtins
                inputs[f"rules.{slot}"] = rule.name if is_builtin else digest_of_rule(rule)
        inputs |= {f"{table}.{key}": DIGEST + file.sha256 for (table, key), file in files.items()}
        return cls(inputs | more, defaults, pipeline.rules)

    def changes(self, stored: Inputs, rules: StoredRules) -> dict[str, str]:
        """Returns, by key, how these inputs differ from stored ones, in words.

        An upgrade is no change: it may add options and slots that are left at their defaults,
        remove options, and improve a built-in rule.
        """
        return {
            key: _in_words(key, stored.get(key), self.inputs.get(key))
            for key in stored | self.inputs
            if not self._agrees(key, stored.get(key), rules)
        }

    def _agrees(self, key: str, old: Any, rules: StoredRules) -> bool:
        new, (table, _, name) = self.inputs.get(key), key.partition(".")
        if table == "rules" and _is_digest(old) and name in rules and name in self.rules:
            return _is_same(self.rules[name], *rules[name])
        if old is None:
            return new is None or key in self._defaults
        if new is None:  # either the option is unset now, or it no longer exists
            is_choice = table == "rules" or name == "name"
            return not (key in self._defaults or is_choice or _is_digest(old))
        if _is_digest(old) and _is_digest(new):
            return bool(old[:SHORTEST_DIGEST] == new[:SHORTEST_DIGEST])
        return bool(old == new)


def plugin_key(table: str) -> str:
    """Returns the key under which the inputs hold the digest of a plugin's code."""
    return f"the {table}'s plugin file"


def digest(text: str) -> str:
    """Returns the SHA-256 of a text, in hexadecimal."""
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


def digest_of_rule(rule: Rule) -> str:
    """Returns a digest that is equal for rules that compute the same."""
    return DIGEST + digest(repr(rule.program))


def _is_same(rule: Rule, name: str, text: str) -> bool:
    """Compares with a stored rule, whose digest is of no use once its slot has gained inputs."""
    slot = rule.slot
    with suppress(InputError):
        program = slot.compile(text).program
        if program == rule.program or program in (slot.builtin(b).program for b in slot.builtins):
            return program == rule.program
    return name == rule.name and name in slot.builtins  # an earlier version of that rule


def _is_digest(value: Any) -> bool:
    return str(value).startswith(DIGEST)


def _in_words(key: str, old: Any, new: Any) -> str:
    if _is_digest(old) or _is_digest(new):
        return f"{key} has changed"
    was, now = ("unset" if value is None else repr(value) for value in (old, new))
    return f"{key} was {was} and is now {now}"
