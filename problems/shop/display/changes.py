"""How a plan differs from the earlier one that it was made from."""

import attrs
import numpy as np

from heurion.problems.shop.arrays import Floats, Indices, Mask, Times, indices
from heurion.problems.shop.display.wording import in_words, some, when
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.objectives import job_ends
from heurion.problems.shop.replanning.background import Background
from heurion.problems.shop.replanning.facts import Facts, Status


@attrs.frozen(eq=False)
class Changes:
    """Times are in ticks, with NaN for what is new. The masks mark open operations."""

    earlier: Facts
    start_before: Floats
    finish_before: Floats
    """By job."""
    finish: Times
    is_open: Mask
    other_machine: Mask
    other_worker: Mask
    other_start: Mask

    @classmethod
    def of(cls, shop: Shop, schedule: Schedule) -> "Changes":
        """Compares a whole plan with the one in its shop's background."""
        background = Background.of(shop)
        assert background.earlier
        earlier = background.earlier.take(background.kept)
        start, end = np.rint(np.array([earlier.start, earlier.end]) * 10**shop.labels.decimals)
        end = np.where(np.isnan(end), start + schedule.end - schedule.start, end)
        is_open = (background.status < Status.RUNNING) & (
            schedule.start >= background.present(shop)
        )
        was_planned = is_open & ~np.isnan(start)
        return cls(
            earlier,
            start,
            np.fmax.reduceat(end, shop.first_operation[:-1]),
            job_ends(shop, schedule),
            is_open,
            was_planned & (shop.machine[schedule.option] != earlier.machine),
            was_planned & (schedule.worker != earlier.worker),
            is_open & (schedule.start != start),
        )

    def jobs(self) -> Indices:
        """Returns the jobs whose finish differs: the new ones, and then the most delayed first."""
        delay = np.nan_to_num(self.finish - self.finish_before, nan=np.inf)
        order = np.argsort(-delay, kind="stable")
        return indices(order[delay[order] != 0])

    def summary(self, shop: Shop) -> dict[str, str]:
        """Returns lines on what has moved, on when new jobs are ready, and on who pays.

        Of the delayed jobs, those that miss their due date are named first.
        """
        delay, jobs, names = self.finish - self.finish_before, self.jobs(), shop.labels.jobs
        new, delayed = jobs[np.isnan(delay[jobs])], jobs[delay[jobs] > 0]
        is_late = self.finish > shop.due
        delayed = delayed[np.argsort(~is_late[delayed], kind="stable")]
        of_them = f" ({is_late[delayed].sum()} of them late)" if shop.has_due_dates else ""
        lines = {
            "changes": f"open operations: {self.other_machine.sum()} of {self.is_open.sum()} on"
            f" another machine, {self.other_start.sum()} at another time; orders:"
            f" {len(delayed)} later{of_them if len(delayed) else ''}, {(delay < 0).sum()} earlier",
            "new": some(new, lambda job: f"{names[job]} ends at {when(shop, self.finish[job])}"),
            "delayed": some(
                delayed, lambda job: f"{names[job]} by {in_words(shop, int(delay[job]))}"
            ),
        }
        return {label: text for label, text in lines.items() if text}
