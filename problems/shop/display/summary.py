"""One line on what a shop holds, for its user to compare with what they meant."""

import numpy as np

from heurion.problems.shop.arrays import NEVER, NONE
from heurion.problems.shop.model import Shop
from heurion.problems.shop.objectives import MAKESPAN


def summarize(shop: Shop) -> str:
    """Counts the shop's parts, and adds its objective and its reader's remarks."""
    shop = shop.frozen.shop if shop.frozen else shop
    families = shop.setup.shape[1] - 1
    across_jobs = shop.job[shop.arcs.earlier] != shop.job[shop.arcs.later] if shop.arcs else False
    parts = (
        (shop.jobs, "{} job{}"),
        (shop.machines, "{} machine{}"),
        (shop.workers, "{} worker{}"),
        (shop.operations, "{} operation{}"),
        (shop.options if shop.flexible else 0, "{} machine option{}"),
        (families, "setups for {} families" if families > 1 else "setups"),
        (np.count_nonzero(shop.due < NEVER), "{} due date{}"),
        (len(shop.calendars) - 1, "{} calendar{}"),
        (np.count_nonzero(across_jobs), "{} link{} between jobs"),
        (np.count_nonzero(shop.pin != NONE), "{} pinned start{}"),
        (np.count_nonzero(shop.opening.job_time), "{} release time{}"),
        (np.count_nonzero(shop.opening.machine_time), "{} machine{} available later"),
    )
    counts = ", ".join(text.format(n, "s" if n > 1 else "") for n, text in parts if n)
    goal = () if shop.objective == MAKESPAN else (f"minimising {shop.objective}",)
    return "; ".join((counts, *goal, *shop.labels.remarks))
