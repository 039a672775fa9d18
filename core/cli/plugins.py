"""`heurion plugins`."""

import textwrap

import click

from heurion.cli import common
from heurion.pipeline import Registry
from heurion.pipeline.catalog import PluginInfo, list_plugins


@click.command()
@click.argument("name", required=False)
@common.registry
def plugins(name: str | None, registry: Registry) -> None:
    """List the plugins, or show the options and slots of one."""
    found = list_plugins(name, registry=registry)
    if name:
        print("\n\n".join(map(describe, found)))
    else:
        print("\n".join(f"{info.kind:8} {info.name:12} {info.summary}" for info in found))


def describe(info: PluginInfo) -> str:
    """Returns a plugin's description with its options and slots."""
    parts = [f"{info.name} ({info.kind})", textwrap.indent(info.doc, "  ")]
    for option in info.options:
        default = f"; {option.default}" if option.default else ""
        parts.append(f"{info.kind}.{option.name} ({option.takes}{default})\n  {option.doc}")
    for slot in info.slots:
        known = f"built in: {', '.join(slot.builtins)}; default: {slot.default or 'no rule'}"
        parts.append(f"rules.{slot.name} ({known})\n{textwrap.indent(slot.explain(), '  ')}")
    return "\n\n".join(parts)
