"""Checks the `[llm]` table. A pipeline file may be a stranger's, so it may not set everything."""

from collections.abc import Mapping

import attrs

from heurion.contracts import LLMBackend
from heurion.llm.journal import CACHE, LOG
from heurion.pipeline.settings import Settings


def vet(settings: Settings, backends: Mapping[str, type[LLMBackend]]) -> Settings:
    """Refuses what the backend objects to, and a log folder outside the pipeline file's own.

    When the command line names the backend, the file's options for other backends are left out of
    the returned settings, so that `--set llm.name=replay` works.
    """
    table = settings.table("llm")
    if (folder := table.get("folder")) and folder.file:
        place, limit = folder.locate(str(folder.value)), folder.file.parent.resolve()
        if not all((place / name).resolve().is_relative_to(limit) for name in (CACHE, LOG)):
            raise folder.error(
                "llm.folder must lie within the pipeline file's folder; give any other with --set"
            )
    if not (name := table.get("name")) or not (backend := backends.get(str(name.value))):
        return settings
    for key, reason in backend.vet({key: setting.file for key, setting in table.items()}).items():
        raise table[key].error(reason)
    if name.file:
        return settings
    known = {option for cls in backends.values() for option in attrs.fields_dict(cls)}
    foreign = known & table.keys() - attrs.fields_dict(backend).keys()
    return settings.without(*(f"llm.{key}" for key in foreign if table[key].file))
