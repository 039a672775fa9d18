"""A schedule as a Gantt chart.

A browser draws a few thousand bars smoothly. A larger schedule opens as a map of how busy the
machines are, and its bars, which are stored in tiles, appear once few enough are in view.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from heurion.charts.saving import INK, MUTED, Spec
from heurion.charts.specs import RED, columns, key, named, number, params, tooltip
from heurion.problems.shop.labels import Name
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.timeline import Timeline

WIDTH, MAX_HEIGHT = 900, 720
MAX_BARS, TILE = 6000, 64
MAX_LANES = 60
"""With more machines than this, zooming also enlarges the lanes."""
BANDS, BINS, MAX_MARKS = 50, 120, 1500
SETUP_COLOUR = "#8793a1"
FRAME = "M-1.2,-.9H1.2V.9H-1.2ZM-.9,-.6V.6H.9V-.6Z"
JOB_COLOURS = (
    *("#9ecae9", "#ffc488", "#a5d99c", "#cdb9e3", "#f5df84", "#8fd6cf", "#f5bdd6", "#d8bfa8"),
    *("#b6bdf2", "#d0dd8a", "#74b2dd", "#f2a95e", "#79c184", "#b49ad3", "#dfc152", "#5fbdb4"),
    *("#e39cc0", "#c0a183", "#d2e7f7", "#dff0cf"),
)
LEFT, RIGHT, TOP, BOTTOM = (f"domain('{axis}')[{end}]" for axis in "xy" for end in (0, 1))


def gantt(shop: Shop, schedule: Schedule) -> Spec:
    timeline = Timeline(shop, schedule)
    path = timeline.critical_path()
    makespan, large = shop.labels.show(int(timeline.end.max())), shop.operations > MAX_BARS
    steps: dict[Name, int] = {}
    step = np.array([steps.setdefault(name, len(steps)) for name in shop.labels.operations])
    legend = [("Critical path", "square" if large else FRAME, RED)]
    legend += [("Setup", "square", SETUP_COLOUR)] * shop.has_setups
    height = min(MAX_HEIGHT, shop.machines * (26 if shop.machines <= 20 else 18))
    return {
        "title": {
            "text": f"Makespan {makespan:,.15g}",
            "subtitle": f"{shop.jobs:,} jobs, {shop.machines:,} machines, {shop.operations:,}"
            f" operations, of which {len(path):,} on the critical path",
        },
        "width": WIDTH,
        "height": height,
        "params": params(
            jobs=_texts(shop.labels.jobs),
            machines=_texts(shop.labels.machines),
            steps=_texts(list(steps)),
            colours=JOB_COLOURS,
            ticks=10**shop.labels.decimals,
        ),
        "datasets": {"tiles": _tiles(timeline, step, path)},
        "layer": [
            _frame(shop, makespan),
            *(_overview(shop, timeline, path) if large else []),
            _bars(large),
            *_frozen(shop),
            key(legend, orient="bottom"),
            *([] if large else _job_key(shop)),
        ],
        "resolve": {"scale": {"color": "independent"}},
        "usermeta": {
            "interactive": ["tiles"] * large,
            "hint": "Scroll to zoom, drag to pan, and double-click to reset. Point at an operation"
            " for its times, and shift-click it to follow its job."
            + f" Operations appear once fewer than {MAX_BARS:,} are in view."
            * large,
        },
    }


def _texts(names: Sequence[Name]) -> list[str]:
    return list(map(str, names))


def _frame(shop: Shop, makespan: float) -> Spec:
    """The axes, and the zoom."""
    few = shop.machines <= MAX_LANES
    every = {"values": list(range(shop.machines)), "tickCount": shop.machines + 1}
    ticks = every | {"labelOverlap": False} if few else {"tickMinStep": 1, "tickCount": 25}
    lanes = named("machines") | {"title": "Machine", "grid": False, "ticks": False, **ticks}
    zoom = {"type": "interval", "encodings": ["x"] if few else ["x", "y"]}
    return {
        "data": {"values": []},
        "params": [{"name": "zoom", "select": zoom, "bind": "scales"}],
        "mark": "point",
        "encoding": {
            "x": number(
                "time",
                scale={"domain": [0, makespan * 1.005 or 1], "nice": False},
                axis={"title": "Time", "tickCount": 10},
            ),
            "y": number(
                "lane",
                scale={"domain": [-0.5, shop.machines - 0.5], "nice": False, "reverse": True},
                axis=lanes | {"labelPadding": 6, "domain": False, "labelLimit": 220},
            ),
        },
    }


def _box(left: str, right: str, top: str = "top", bottom: str = "bottom") -> Spec:
    return {"x": number(left), "x2": {"field": right}, "y": number(top), "y2": {"field": bottom}}


def _calculate(**expressions: str) -> list[Spec]:
    return [{"calculate": text, "as": name} for name, text in expressions.items()]


def _tiles(timeline: Timeline, step: NDArray[Any], path: NDArray[np.intp]) -> list[Spec]:
    """Stretches of one machine each. Times count from a tile's beginning, to be short."""
    positions = np.arange(len(timeline.start))
    on_machine = positions - np.maximum.accumulate(positions * timeline.is_first)
    opens = on_machine % TILE == 0
    firsts = np.flatnonzero(opens)
    stops = np.append(firsts[1:], len(positions))
    begins = (timeline.start - timeline.setup)[firsts]
    via = np.full(len(positions), -1)
    via[path] = timeline.machine[np.append(path[0], path[:-1])]
    values = {
        "offset": timeline.start - begins[opens.cumsum() - 1],
        "length": timeline.end - timeline.start,
        "job": timeline.job,
        "step": step[timeline.operation],
        "setup": timeline.setup,
        "via": via,  # the machine from which the critical path comes, or -1 off the path
    }
    blank = {"setup": 0, "via": -1}
    tiles = []
    for first, stop, begin in zip(firsts.tolist(), stops.tolist(), begins.tolist(), strict=True):
        tile = {"lane": timeline.machine[first], "from": begin, "to": timeline.end[stop - 1]}
        for name, column in values.items():
            is_blank = name in blank and (column[first:stop] == blank[name]).all()
            tile[name] = column[first : first if is_blank else stop]
        tiles.append(tile)
    return tiles


def _bars(large: bool) -> Spec:
    lanes = f"datum.lane + 0.5 >= {TOP} && datum.lane - 0.5 <= {BOTTOM}"
    overlap = f"min(datum.to, {RIGHT} * ticks) - max(datum.from, {LEFT} * ticks)"
    in_view = [
        {"filter": f"{lanes} && {overlap} >= 0"},
        *_calculate(count=f"length(datum.job) * ({overlap} + 1) / (datum.to - datum.from + 1)"),
        {"joinaggregate": [{"op": "sum", "field": "count", "as": "total"}]},
        {"filter": f"datum.total <= {MAX_BARS}"},
    ]
    backdrop = {
        "transform": [{"aggregate": [{"op": "count", "as": "tiles"}]}, {"filter": "datum.tiles"}],
        "mark": {"type": "rect", "color": "white", "x": 0, "y": 0}
        | {"tooltip": {"expr": "null"}}  # hides the overview's too
        | {"x2": {"expr": "width"}, "y2": {"expr": "height"}},
    }
    operations = {
        "transform": [
            {"flatten": ["offset", "length", "job", "step", "setup", "via"]},
            *_calculate(
                start="(datum.from + datum.offset) / ticks",
                end="(datum.from + datum.offset + datum.length) / ticks",
                ready="datum.start - datum.setup / ticks",
                critical="isValid(datum.via) && datum.via >= 0",
                top="datum.lane - 0.38",
                bottom="datum.lane + 0.38",
            ),
            *[{"filter": f"datum.end >= {LEFT} && datum.ready <= {RIGHT}"}] * large,
        ],
        "layer": _operation_layers(),
    }
    return {
        "data": {"name": "tiles"},
        "transform": in_view * large,
        "layer": [*[backdrop] * large, operations],
    }


def _operation_layers() -> list[Spec]:
    pixels_wide = (
        f"(min(datum.end, {RIGHT}) - max(datum.start, {LEFT})) * width / span(domain('x'))"
    )
    label_fits = f"{pixels_wide} > 6 * length(jobs[datum.job]) + 4"
    label_fits += " && height / span(domain('y')) > 11"
    hover = tooltip(
        Job="jobs[datum.job]",
        Operation="steps[datum.step]",
        Machine="machines[datum.lane]",
        Start="datum.start",
        End="datum.end",
        Setup="datum.setup ? datum.setup / ticks : 'none'",
        Critical="datum.critical ? 'yes' : 'no'",
    )
    plain = {"clip": True, "aria": False}
    colour = {"expr": "colours[datum.job % length(colours)]"}
    edge = {"stroke": "white", "strokeWidth": {"expr": f"min(0.6, {pixels_wide} / 8)"}}
    on_a_job = "event.item && event.item.datum && event.item.datum.job >= 0"
    follow = {"type": "point", "fields": ["job"], "on": f"click[event.shiftKey && {on_a_job}]"}
    followed = {"condition": {"param": "followed", "value": 1}, "value": 0.2}
    return [
        {
            "transform": [
                {"filter": "datum.setup > 0"},
                *_calculate(upper="datum.lane - 0.16", lower="datum.lane + 0.16"),
            ],
            "mark": {"type": "rect", "color": SETUP_COLOUR, "tooltip": hover, **plain},
            "encoding": _box("ready", "start", "upper", "lower"),
        },
        {
            "params": [{"name": "followed", "select": follow}],
            "mark": {"type": "rect", "color": colour, "tooltip": hover, **edge, **plain},
            "encoding": _box("start", "end") | {"opacity": followed},
        },
        {
            "transform": [{"filter": "datum.critical"}],
            "mark": {"type": "rule", "color": RED, "strokeWidth": 0.7, "opacity": 0.7, **plain},
            "encoding": {"x": number("start"), "y": number("via"), "y2": {"field": "lane"}},
        },
        {
            "transform": [{"filter": "datum.critical"}],
            "mark": {"type": "rect", "filled": False, "color": RED, "strokeWidth": 1.6, **plain},
            "encoding": _box("start", "end"),
        },
        {
            "transform": [
                {"filter": label_fits},
                *_calculate(middle=f"(min(datum.end, {RIGHT}) + max(datum.start, {LEFT})) / 2"),
            ],
            "mark": {"type": "text", "color": INK, "fontSize": 10, "dy": 0.5, **plain}
            | {"text": {"expr": "jobs[datum.job]"}, "tooltip": hover},
            "encoding": {"x": number("middle"), "y": number("lane")},
        },
    ]


def _overview(shop: Shop, timeline: Timeline, path: NDArray[np.intp]) -> list[Spec]:
    bands = np.append(np.arange(0, shop.machines, -(-shop.machines // BANDS)), shop.machines)
    shares, span = (
        timeline.busy_shares(bands, BINS),
        shop.labels.show(int(timeline.end.max())) / BINS,
    )
    rows = [
        {"top": top - 0.5, "bottom": bottom - 0.5, "bin": np.arange(BINS), "busy": busy.round(2)}
        for top, bottom, busy in zip(bands[:-1], bands[1:], shares, strict=True)
    ]
    scale = {"domain": [0, 1], "range": ["#ffffff", "#7fb2d9"], "interpolate": "lab"}
    legend = {"orient": "bottom", "format": "%", "titleOrient": "left", "gradientThickness": 10}
    cells = {
        "data": {"values": rows},
        "transform": [
            {"flatten": ["bin", "busy"]},
            # Cells overlap a little, or hairlines would show between them.
            *_calculate(start=f"datum.bin * {span}", end=f"min(datum.bin + 1.2, {BINS}) * {span}"),
            {"filter": f"datum.end >= {LEFT} && datum.start <= {RIGHT}"},
        ],
        "mark": {"type": "rect", "clip": True, "aria": False}
        | {"tooltip": tooltip(Busy="format(datum.busy, '.0%')")},
        "encoding": _box("start", "end")
        | {"color": number("busy", "Machines busy", scale=scale, legend=legend)},
    }
    # A mark stands for a critical block, and a very long path shows only its longest blocks.
    firsts = np.flatnonzero(np.diff(timeline.machine[path], prepend=-1))
    start, end = timeline.start[path[firsts]], timeline.end[path[np.append(firsts[1:], 0) - 1]]
    kept = np.argsort(start - end)[:MAX_MARKS]
    blocks = columns(
        lane=timeline.machine[path[firsts]][kept],
        start=shop.labels.show(start[kept]),
        end=shop.labels.show(end[kept]),
    ) | {
        "mark": {"type": "rule", "color": RED, "strokeWidth": 2.5, "strokeCap": "square"}
        | {"clip": True, "aria": False},
        "encoding": {"x": number("start"), "x2": {"field": "end"}, "y": number("lane")},
    }
    return [cells, blocks]


def _job_key(shop: Shop) -> list[Spec]:
    """A name may be too long for all of its bars, and a picture has no tooltips."""
    if shop.jobs > len(JOB_COLOURS) or all(len(str(name)) < 3 for name in shop.labels.jobs):
        return []
    legend = named("jobs") | {"orient": "bottom", "columns": 5, "labelLimit": 130}
    scale = {"domain": list(range(shop.jobs)), "range": JOB_COLOURS}
    colour = {"field": "job", "type": "nominal", "scale": scale, "legend": legend}
    mark = {"type": "square", "opacity": 1}
    return [{"data": {"values": []}, "mark": mark, "encoding": {"color": colour}}]


def _frozen(shop: Shop) -> list[Spec]:
    if not shop.labels.frozen_until:
        return []
    at = {
        "data": {"values": [{"time": shop.labels.show(shop.labels.frozen_until)}]},
        "transform": [{"filter": "inrange(datum.time, domain('x'))"}],
        "encoding": {"x": number("time")},
    }
    label = {"type": "text", "text": "Frozen until here", "y": -7, "color": MUTED}
    label["clip"] = False  # zooming turns it on for every layer
    return [at | {"mark": {"type": "rule", "strokeDash": [4, 3]}}, at | {"mark": label}]
