"""Where runs and evaluations are computed: processes on this machine, or a Dask cluster."""

from collections.abc import Iterable

from heurion.batch.workers.base import WorkerDied, Workers
from heurion.contracts import LLMBackend
from heurion.errors import InputError
from heurion.pipeline import as_table
from heurion.pipeline.budget import available_cores
from heurion.pipeline.registry import Registry

__all__ = ["WorkerDied", "Workers", "open_workers"]


def open_workers(
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    registry: Registry | None = None,
    models: Iterable[LLMBackend | None] = (),
) -> Workers:
    """Returns local processes, or the cluster behind a Dask scheduler, for a `with` statement.

    `jobs` limits the calls that run at once. `scheduler` must come from the user's own command,
    never from a pipeline file: whoever answers at that address gets the instances, and can run code
    here. The single-file plugins of `registry` travel with each call. Local workers inherit no
    environment variable that an option of `models` names, or whose name suggests a credential.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    plugins = tuple(registry.files) if registry else ()
    if scheduler is not None:
        from heurion.batch.workers.cluster import Cluster

        return Cluster(scheduler, jobs, plugins)

    from heurion.batch.workers.local import LocalPool

    secrets = {str(value) for model in models if model for value in as_table(model).values()}
    return LocalPool(min(jobs or available_cores(), available_cores()), plugins, secrets)
