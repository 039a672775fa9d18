"""A schedule as a Gantt chart, for pictures. One with too many bars is a map of the load."""

from datetime import UTC
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from heurion.charts.labels import short_labels, shortest_tags
from heurion.charts.saving import INK, MUTED, Spec
from heurion.charts.specs import RED, columns, key, named, number, params
from heurion.problems.shop.arrays import NONE, Times
from heurion.problems.shop.display.timeline import JOB_COLOURS, OUTSIDE, SHADES, Timeline
from heurion.problems.shop.display.wording import few
from heurion.problems.shop.model import Schedule, Shop

WIDTH, MAX_HEIGHT = 900, 880
MAX_BARS, MAX_CLOSED, MAX_NAMED_LANES, MAX_NAMED_LATE = 6000, 300, 60, 6
BANDS, BINS, MAX_BLOCKS = 50, 120, 1500
"""The map's rows and columns, and the most critical blocks that it shows."""
HALF_BAR, HALF_SETUP = 0.38, 0.16
"""Half the heights of bars, as shares of a lane."""
CHARACTER_WIDTH, LANE_HEIGHTS = 6, (26, 44)
FRAME = "M-1.2,-.9H1.2V.9H-1.2ZM-.9,-.6V.6H.9V-.6Z"
BAND = "M-1.2,.3H1.2V.9H-1.2Z"
LINE = "M-1.2,-.15H1.2V.15H-1.2Z"


def gantt(shop: Shop, schedule: Schedule) -> Spec:
    """Returns the Vega-Lite specification of a chart with a lane for each machine."""
    return _Gantt(Timeline(shop, schedule)).spec()


def busy_shares(lane: NDArray[Any], spans: Times, bands: NDArray[Any]) -> NDArray[np.float64]:
    """Returns the share of time that the spans cover, for each band of lanes and bin of time.

    Band `b` has the lanes from `bands[b]` up to `bands[b + 1]`.
    """
    band = np.searchsorted(bands, lane, "right") - 1
    busy = np.zeros((len(bands) - 1, BINS + 2))
    for moments, sign in zip(spans.T, (1, -1), strict=True):
        # Each start adds a busy lane from then on, and each end takes one away.
        part, whole = np.modf(moments * (BINS / max(spans.max(), 1)))
        np.add.at(busy, (band, whole.astype(int)), sign * (1 - part))
        np.add.at(busy, (band, whole.astype(int) + 1), sign * part)
    return np.asarray(busy.cumsum(axis=1)[:, :BINS] / np.diff(bands)[:, None])


class _Gantt:
    """Builds the chart's layers. Each layer that needs explaining adds itself to the legend."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline, self.shop = timeline, timeline.shop
        outside = timeline.machine == NONE
        self.lane = np.where(outside, self.shop.machines + timeline.outside_lane, timeline.machine)
        self.lanes = max(self.shop.machines, int(self.lane.max()) + 1)
        # A picture begins at tick 0, so it leaves out the past of a shop with dates.
        self.stretches = timeline.stretches[timeline.stretches[:, 2] >= 0].clip(0)
        self.tags = np.array(shortest_tags(self.shop.labels.jobs))
        self.tag_widths = CHARACTER_WIDTH * np.strings.str_len(self.tags) + 2
        # If there is room, a lane is tall enough for a tag that stands upright.
        lane_height = np.clip(self.tag_widths.max() / (2 * HALF_BAR) + 1, *LANE_HEIGHTS)
        self.height = min(MAX_HEIGHT, self.lanes * int(lane_height))
        self.job_names = short_labels(self.shop.labels.jobs, 24)
        self.legend: list[tuple[str, str, str]] = []

    def spec(self) -> Spec:
        timeline, shop = self.timeline, self.shop
        if len(self.stretches) > MAX_BARS:
            layers = [self._load_map(), *self._critical_blocks()]
        else:
            layers = [*self._setups(), *self._closed(), *self._bars(), *self._critical_path()]
            layers += [self._tags(), *self._job_legend()]
        if self.legend:
            layers.append(key(self.legend, orient="bottom"))
        machines = short_labels(shop.labels.machines) + [OUTSIDE] * (self.lanes - shop.machines)
        return {
            "title": {"text": timeline.heading(), "subtitle": self._subtitle()},
            "width": WIDTH,
            "height": self.height,
            "params": params(machines=machines, jobs=self.job_names, colours=JOB_COLOURS),
            "layer": [self._axes(), *layers, *self._now()],
            "resolve": {"scale": {"color": "independent"}},
        }

    def _subtitle(self) -> list[str]:
        """Returns the size of the shop, and the names of the latest jobs."""
        timeline = self.timeline
        latest = np.argsort(self.shop.due - timeline.job_end, kind="stable")[: timeline.late.sum()]
        late = few(latest, MAX_NAMED_LATE, self.job_names.__getitem__)
        return [timeline.subheading(), f"Late: {late}."] if late else [timeline.subheading()]

    def _x(self, ticks: Any) -> Any:
        """Returns places on the time axis: milliseconds, or without dates the user's unit."""
        labels = self.shop.labels
        if labels.origin is None:
            return labels.show(ticks)
        return 1000 * (labels.origin.replace(tzinfo=UTC).timestamp() + 60.0 * ticks)

    def _axes(self) -> Spec:
        last = self.timeline.makespan * 1.005 or 1
        scale = {"domain": [self._x(0), self._x(last)], "nice": False}
        axis: Spec = {"title": "Time", "tickCount": 10}
        if self.shop.labels.origin:
            # Local times are passed as UTC, so that the viewer's time zone cannot move them.
            label = "utcFormat(datum.value, datum.value % 864e5 ? '%H:%M' : '%a %-d %b')"
            scale["type"] = "utc"
            axis |= {"title": None, "labelExpr": label, "labelAlign": "left", "labelFlush": False}
        every_lane = {"values": list(range(self.lanes)), "labelOverlap": False}
        ticks = every_lane if self.lanes <= MAX_NAMED_LANES else {"tickMinStep": 1}
        lanes = named("machines") | {"grid": False, "ticks": False, "domain": False}
        lanes |= {"labelPadding": 6, "tickCount": min(self.lanes + 1, MAX_NAMED_LANES), **ticks}
        rows = {"domain": [-0.5, self.lanes - 0.5], "nice": False, "reverse": True}
        x = self._time("from") | {"scale": scale, "axis": axis}
        y = number("top", scale=rows, axis=lanes)
        return {"data": {"values": []}, "mark": "point", "encoding": {"x": x, "y": y}}

    def _time(self, field: str) -> Spec:
        return {"field": field, "type": "temporal" if self.shop.labels.origin else "quantitative"}

    def _boxes(self, start: Any, end: Any, top: Any, bottom: Any, mark: Spec, **more: Any) -> Spec:
        """Returns a layer of rectangles, or of lines if the mark says so, from ticks and lanes."""
        more |= {"start": self._x(start.clip(0)), "end": self._x(end), "top": top, "bottom": bottom}
        data = columns(**{name: column[end >= 0] for name, column in more.items()})
        x = {"x": self._time("start"), "x2": {"field": "end"}}
        y = {"y": number("top"), "y2": {"field": "bottom"}}
        return data | {"mark": {"type": "rect", "aria": False} | mark, "encoding": x | y}

    def _setups(self) -> list[Spec]:
        timeline, some = self.timeline, self.timeline.setup > 0
        if not some.any():
            return []
        self.legend.append(("Setup", "square", SHADES["setup"]))
        span = timeline.setup_start[some], timeline.start[some]
        rows = self.lane[some] - HALF_SETUP, self.lane[some] + HALF_SETUP
        return [self._boxes(*span, *rows, {"color": SHADES["setup"]})]

    def _closed(self) -> list[Spec]:
        """Shades the time before each machine is available, and the closed hours of calendars."""
        calendar, available = self.shop.machine_calendar, self.shop.opening.machine_time
        lanes = np.flatnonzero(available)
        until = np.minimum(available[lanes], self.timeline.makespan)
        rows = [np.stack([np.zeros(len(lanes)), until, lanes - 0.5, lanes + 0.5], axis=1)]
        firsts = np.flatnonzero(np.diff(calendar, prepend=-1, append=-1))
        for first, stop in pairwise(firsts):
            closed = self.timeline.closed(calendar[first])
            if len(closed) <= MAX_CLOSED:
                edges = np.tile([first - 0.5, stop - 0.5], (len(closed), 1))
                rows.append(np.hstack([closed, edges]))
        start, end, top, bottom = np.concatenate(rows).T
        if not len(start):
            return []
        self.legend.append(("Closed", "square", SHADES["closed"]))
        return [self._boxes(start, end, top, bottom, {"color": SHADES["closed"]})]

    def _bars(self) -> list[Spec]:
        """Draws each stretch of work, a line through the pauses, and a band under late jobs."""
        timeline, layers = self.timeline, []
        operation, start, end = self.stretches.T
        lane, job = self.lane[operation], self.shop.job[operation]
        if (paused := (np.diff(operation) == 0) & (end[:-1] < start[1:])).any():
            self.legend.append(("Paused", LINE, MUTED))
            span, middle = (end[:-1][paused], start[1:][paused]), lane[1:][paused]
            layers.append(self._boxes(*span, middle, middle, {"type": "rule", "color": MUTED}))
        edge = np.minimum(0.6, self._pixels(end - start) / 8).round(2)
        bar = {"color": {"expr": "colours[datum.job % length(colours)]"}, "stroke": "white"}
        bar["strokeWidth"] = {"expr": "datum.edge"}
        top, bottom = lane - HALF_BAR, lane + HALF_BAR
        layers.append(self._boxes(start, end, top, bottom, bar, job=job, edge=edge))
        if (late := timeline.late[job]).any():
            self.legend.append((f"Late {timeline.noun}", BAND, RED))
            band = bottom[late] - HALF_SETUP, bottom[late]
            layers.append(self._boxes(start[late], end[late], *band, {"color": RED}))
        return layers

    def _critical_path(self) -> list[Spec]:
        path = self.timeline.critical_path
        if not len(path):
            return []
        self.legend.append(("Critical path", FRAME, RED))
        start, end, lane = self.timeline.start[path], self.timeline.end[path], self.lane[path]
        link = {"type": "rule", "color": RED, "strokeWidth": 0.7, "opacity": 0.7}
        frame = {"filled": False, "color": RED, "strokeWidth": 1.6}
        return [
            self._boxes(start[1:], start[1:], lane[:-1], lane[1:], link),
            self._boxes(start, end, lane - HALF_BAR, lane + HALF_BAR, frame),
        ]

    def _tags(self) -> Spec:
        """Names the job in each bar that has room for it, upright if the bar is narrow."""
        operation, start, end = self.stretches.T
        job = self.shop.job[operation]
        tags, length = self.tags[job], self.tag_widths[job]
        width, height = self._pixels(end - start), 2 * HALF_BAR * self.height / self.lanes
        level = (width > length) & (height > 9)
        shown = level | ((width > 8) & (height > length))
        mark = {"type": "text", "color": INK, "fontSize": 10, "dy": 0.5, "aria": False}
        mark |= {"text": {"expr": "datum.tag"}, "angle": {"expr": "datum.level ? 0 : 270"}}
        middle, lane = self._x((start + end) / 2)[shown], self.lane[operation][shown]
        data = columns(middle=middle, lane=lane, tag=tags[shown], level=level[shown])
        return data | {"mark": mark, "encoding": {"x": self._time("middle"), "y": number("lane")}}

    def _job_legend(self) -> list[Spec]:
        """Gives the full names, if each job has a colour of its own."""
        names, colours = self.job_names, JOB_COLOURS
        if len(names) > len(colours) or max(map(len, names)) < 3:
            return []
        legend = named("jobs") | {"orient": "bottom", "columns": 5}
        scale = {"domain": list(range(len(names))), "range": colours}
        colour = {"field": "job", "type": "nominal", "scale": scale, "legend": legend}
        mark = {"type": "square", "opacity": 1}
        return [{"data": {"values": []}, "mark": mark, "encoding": {"color": colour}}]

    def _pixels(self, ticks: Times) -> NDArray[Any]:
        return ticks * (WIDTH / max(self.timeline.makespan, 1))

    def _load_map(self) -> Spec:
        bands = np.append(np.arange(0, self.lanes, -(-self.lanes // BANDS)), self.lanes)
        stretches, span = self.stretches, self.timeline.makespan / BINS
        busy = busy_shares(self.lane[stretches[:, 0]], stretches[:, 1:], bands)
        band, column = np.indices(busy.shape).reshape(2, -1)
        # Cells overlap a little, or hairlines would show between them.
        cell = column * span, np.minimum(column + 1.2, BINS) * span
        rows = bands[band] - 0.5, bands[band + 1] - 0.5
        layer = self._boxes(*cell, *rows, {}, busy=busy.ravel().round(2))
        scale = {"domain": [0, 1], "range": ["#ffffff", "#7fb2d9"], "interpolate": "lab"}
        legend = {"orient": "bottom", "format": "%", "titleOrient": "left", "gradientThickness": 10}
        layer["encoding"]["color"] = number("busy", "Machines busy", scale=scale, legend=legend)
        return layer

    def _critical_blocks(self) -> list[Spec]:
        """Marks the longest blocks of the critical path."""
        path = self.timeline.critical_path
        if not len(path):
            return []
        self.legend.append(("Critical path", LINE, RED))
        firsts = np.flatnonzero(np.diff(self.lane[path], prepend=-1))
        first, last = path[firsts], path[np.append(firsts[1:], 0) - 1]
        kept = np.argsort(self.timeline.start[first] - self.timeline.end[last])[:MAX_BLOCKS]
        span = self.timeline.start[first[kept]], self.timeline.end[last[kept]]
        line = {"type": "rule", "color": RED, "strokeWidth": 2.5, "strokeCap": "square"}
        return [self._boxes(*span, self.lane[first[kept]], self.lane[first[kept]], line)]

    def _now(self) -> list[Spec]:
        until, caption = self.timeline.now, self.timeline.now_caption
        if not caption or until > self.timeline.makespan:
            return []
        at = {"data": {"values": [{"time": self._x(until)}]}, "encoding": {"x": self._time("time")}}
        label = {"type": "text", "text": caption, "y": -7, "color": MUTED}
        return [at | {"mark": {"type": "rule", "strokeDash": [4, 3]}}, at | {"mark": label}]
