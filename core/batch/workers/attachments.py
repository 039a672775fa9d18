"""The files that a pipeline's options name, on their way to a worker that may lack them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import attrs

from heurion.io.files import OPENERS, Source
from heurion.pipeline import Pipeline, named_paths

PLUGIN_TABLES = ("problem", "solver", "decoder", "advisor")
"""The plugins that run in a worker."""

Attachments = dict[tuple[str, str], Source]
"""By table and key."""


def named_files(pipeline: Pipeline) -> dict[tuple[str, str], Path]:
    """Returns the files that the options of the workers' plugins name, by table and key."""
    return {
        (table, key): path
        for table, plugin in pipeline.plugins.items()
        for key, path in named_paths(plugin).items()
        if table in PLUGIN_TABLES and not path.is_dir()
    }


@contextmanager
def unpacked(pipeline: Pipeline, attachments: Attachments) -> Iterator[Pipeline]:
    """Gives the pipeline, with copies in the place of those files that the worker lacks."""
    with ExitStack() as stack:
        for (table, key), source in attachments.items():
            name = Path(source.name)
            if name.is_file() and Source.open(name).data == source.data:
                continue
            copy = Path(stack.enter_context(TemporaryDirectory(prefix="heurion-")))
            copy /= name.stem if name.suffix.lower() in OPENERS else name.name  # now unpacked
            copy.write_bytes(source.data)
            plugin = attrs.evolve(getattr(pipeline, table), **{key: copy})
            pipeline = attrs.evolve(pipeline, **{table: plugin})
        yield pipeline
