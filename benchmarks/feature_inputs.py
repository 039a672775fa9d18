"""The input files of features.py. Each is a function of its count of operations or nodes."""

import bz2
import gzip
import io
import json
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

import heurion

HEADER = ("job", "operation", "machine", "duration")
PLUGIN = """
import attrs, heurion

@attrs.frozen
class Instant(heurion.LLMBackend):
    name = "instant"

    def complete(self, request):
        names = [f"{name}_{i}" for name in ("alpha", "beta") for i in range(1, 6)]
        return heurion.Reply("\\n".join(f"{name}=0.2" for name in names), author="placeholder")

@heurion.hookimpl
def register_llm_backends():
    return [Instant]
"""


def lines(rows: Iterable[Iterable[object]], delimiter: str = " ") -> str:
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def routes(size: int, machines: int = 0) -> list[list[tuple[int, int]]]:
    """Each job's machines and durations. With no count of machines, the shop is square."""
    machines = machines or round(size**0.5)
    rng, shape = np.random.default_rng(), (max(size // machines, 2), machines)
    jobs = zip(
        rng.random(shape).argsort().tolist(), rng.integers(1, 100, shape).tolist(), strict=True
    )
    return [list(zip(*job, strict=True)) for job in jobs]


def jsp(size: int, machines: int = 0) -> str:
    jobs = routes(size, machines)
    return lines([(len(jobs), len(jobs[0])), *((f"{m} {t}" for m, t in job) for job in jobs)])


def fjsp(size: int, machines: int = 0) -> str:
    jobs = routes(size, machines)
    count = len(jobs[0])
    rows = (
        (count, *(f"2 {m + 1} {t} {(m + 1) % count + 1} {t + 5}" for m, t in job)) for job in jobs
    )
    return lines([(len(jobs), count, 2), *rows])


def sdst(size: int) -> str:
    """Always ten jobs, so that the setups grow as the operations do."""
    setups = np.random.default_rng().integers(0, 40, (size, 10))
    return fjsp(size, size // 10) + "\n" + lines(setups.tolist())


def operations(size: int, machine: str = "M") -> list[tuple[object, ...]]:
    return [
        (f"Job {j}", o, f"{machine}{m}", t / 10)
        for j, job in enumerate(routes(size))
        for o, (m, t) in enumerate(job)
    ]


def workbook(rows: Iterable[Iterable[object]]) -> bytes:
    from openpyxl import Workbook

    book, content = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(content)
    return content.getvalue()


def swollen_workbook(row: bytes, count: int) -> bytes:
    content = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook([HEADER]))) as small,
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as large,
    ):
        for name in small.namelist():
            large.writestr(name, small.read(name).replace(b"</row>", b"</row>" + row * count))
    return content.getvalue()


def arcs(size: int) -> list[list[int]]:
    """A ring through all nodes, and four arcs a node whose tails favour a few hubs."""
    rng, nodes = np.random.default_rng(), np.arange(size)
    tails = np.append(nodes, size * rng.random(4 * size) ** 2)
    heads = np.append(np.roll(nodes, 1), rng.integers(0, size, 4 * size))
    pairs: list[list[int]] = np.unique(np.c_[tails, heads].astype(int), axis=0).tolist()
    return pairs


def document(size: int, dialect: str) -> str:
    import networkx as nx

    return "\n".join(getattr(nx, f"generate_{dialect}")(nx.DiGraph(arcs(size))))


def matrix(size: int) -> str:
    pairs = np.add(arcs(size), 1).tolist()
    banner = "%%MatrixMarket matrix coordinate pattern general\n"
    return banner + lines([(size, size, len(pairs)), *pairs])


def experiment(size: int) -> str:
    """One run for each 150 of the size, on graphs that do not grow."""
    Path("small.edges").write_text(lines(arcs(100)))
    return f"""
        problem = {{ name = "kddsp", instances = ["small.edges"], k = 4 }}
        solver.name = "brkga"
        budget.iterations = 3
        run.seeds = {list(range(max(size // 300, 1)))}
        variants = {{ degree = {{}}, key = {{ solver.decoder = "key" }} }}
    """


MAKERS: dict[str, Callable[[int], str | bytes]] = {
    "jsp.txt": jsp,
    "jsp.txt.gz": lambda size: gzip.compress(jsp(size).encode()),
    "many-jobs.txt": lambda size: jsp(size, 5),
    "fjsp.txt": fjsp,
    "sdst.txt": sdst,
    "shop.csv": lambda size: lines([HEADER, *operations(size)], ","),
    "utf-16.csv": lambda size: lines([HEADER, *operations(size, "Fräse ")], ";").encode("utf-16"),
    "shop.xlsx": lambda size: workbook([HEADER, *operations(size)]),
    "shop.json": lambda size: json.dumps(
        {"data": [dict(zip(HEADER, row, strict=True)) for row in operations(size)]}
    ),
    "graph.edges": lambda size: lines(arcs(size)),
    "graph.csv": lambda size: "source,target\n" + "".join(f"u{a},u{b}\n" for a, b in arcs(size)),
    "graph.mtx": matrix,
    "graph.graphml": lambda size: document(size, "graphml"),
    "graph.gml": lambda size: document(max(size // 10, 30), "gml"),
    "prior.csv": lambda size: lines(enumerate(np.random.default_rng().random(size)), ","),
    "instant.py": lambda _: PLUGIN,
    "runs.toml": experiment,
}
OVERSIZED: dict[str, Callable[[int], str | bytes]] = {
    "jobs-announced.txt": lambda _: "1000000000 2\n0 1 1 1\n",
    "operations.txt": lambda _: "2 2\n" + ("0 1 " * 7_000_000 + "\n") * 2,
    "jobs.txt": lambda _: "2 2\n" + "0 1\n" * 15_000_000,
    "numbers.txt": lambda _: "2 2\n" + "0 1 1 1\r\n" * 20_000_000,
    "lines.csv": lambda _: lines([HEADER], ",") + "Welle 1234,10,Fräse,12.5\r\n" * 3_000_000,
    "non-ascii.csv": lambda _: (
        lines([HEADER], ",").encode() + "軸,10,旋盤,1\n".encode() * 12_000_000
    ),
    "cells.csv": lambda _: lines([HEADER + ("note",) * 46], ",") + ("1," * 49 + "1\n") * 900_000,
    "cells.xlsx": lambda _: swollen_workbook(b"<row>" + b"<c/>" * 50 + b"</row>", 500_000),
    "width.xlsx": lambda _: swollen_workbook(b'<row><c r="XFD2"/></row>', 5000),
    "bomb.gz": lambda _: gzip.compress(b"0 1 " * 2**22) * 64,
    "bomb.bz2": lambda _: bz2.compress(b"0" * 2**24) * 64,
}


def provide(name: str, size: int) -> None:
    """Makes the file or folder of this name in the working directory, if it is an input."""
    if Path(name).exists():
        return
    if make := (MAKERS | OVERSIZED).get(name):
        content = make(size)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    elif name.startswith("plan."):
        provide("jsp.txt", size)
        heurion.solve("jsp.txt", settings={"solver.name": "dispatch"}, out=name)
    elif name.startswith("nodes."):
        provide("graph.edges", size)
        heurion.solve("graph.edges", k=16, d=2, settings={"solver.name": "direct"}, out=name)
    elif name == "runs":
        provide("runs.toml", size)
        heurion.run("runs.toml", name, jobs=1)
