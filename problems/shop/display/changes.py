"""How a plan differs from the earlier one that it was made from."""

import numpy as np

from heurion.problems.shop.arrays import Indices, indices
from heurion.problems.shop.display.wording import MAX_NAMED, delays, few, when
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.objectives import job_ends
from heurion.problems.shop.replanning.background import Background
from heurion.problems.shop.replanning.facts import Status


class Changes:
    """Compares a whole plan with the one in its shop's background.

    Times are in ticks, with NaN for what is new. The masks mark open operations.
    """

    def __init__(self, shop: Shop, schedule: Schedule) -> None:
        background = Background.of(shop)
        assert background.earlier
        earlier = background.earlier.take(background.kept)
        start, end = np.rint(np.array([earlier.start, earlier.end]) * 10**shop.labels.decimals)
        end = np.where(np.isnan(end), start + schedule.end - schedule.start, end)
        self._shop, self.earlier, self.start_before = shop, earlier, start
        self.finish = job_ends(shop, schedule)
        self.finish_before = np.fmax.reduceat(end, shop.first_operation[:-1])
        is_ahead = schedule.start >= background.present(shop)
        self.is_open = (background.status < Status.RUNNING) & is_ahead
        was_planned = self.is_open & ~np.isnan(start)
        self.other_machine = was_planned & (shop.machine[schedule.option] != earlier.machine)
        self.other_worker = was_planned & (schedule.worker != earlier.worker)
        self.other_start = self.is_open & (schedule.start != start)

    def jobs(self) -> Indices:
        """Returns the jobs whose finish differs: the new ones, and then the most delayed first."""
        delay = np.nan_to_num(self.finish - self.finish_before, nan=np.inf)
        order = np.argsort(-delay, kind="stable")
        return indices(order[delay[order] != 0])

    def summary(self) -> dict[str, str]:
        """Returns lines on what has moved, on when new jobs are ready, and on who pays.

        Of the delayed jobs, those that miss their due date are named first.
        """
        shop, finish, names = self._shop, self.finish, self._shop.labels.jobs
        delay, jobs, is_late = finish - self.finish_before, self.jobs(), finish > shop.due
        new, delayed = jobs[np.isnan(delay[jobs])], jobs[delay[jobs] > 0]
        delayed = delayed[np.argsort(~is_late[delayed], kind="stable")]
        of_them = f" ({is_late[delayed].sum()} of them late)" if shop.has_due_dates else ""
        lines = {
            "changes": f"open operations: {self.other_machine.sum()} of {self.is_open.sum()} on"
            f" another machine, {self.other_start.sum()} at another time; orders:"
            f" {len(delayed)} later{of_them if len(delayed) else ''}, {(delay < 0).sum()} earlier",
            "new": few(new, MAX_NAMED, lambda j: f"{names[j]} ends at {when(shop, finish[j])}"),
            "delayed": delays(shop, delayed, delay),
        }
        return {label: text for label, text in lines.items() if text}
