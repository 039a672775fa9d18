"""The pipelines in examples/ stay valid, and the table of best known values covers them."""

from pathlib import Path

import pytest

from heurion.batch.design import Design
from heurion.batch.manifest import Manifest
from heurion.experiments.cells import prepare_cells
from heurion.pipeline import Pipeline, Settings
from heurion.pipeline.registry import installed

EXAMPLES = Path(__file__).parents[3] / "examples"
PIPELINES = [
    pytest.param(path, id=f"{folder}/{path.stem}")
    for folder in ("suites", "brkga-llm", "ns4s")
    for path in sorted((EXAMPLES / folder).glob("*.toml"))
    if path.stem != "evolve"
]


def design(path, data):
    return Design.of(Settings.read(path), Settings.of({"run.data": data}))


@pytest.mark.parametrize("path", PIPELINES)
def test_every_variant_resolves(path, tmp_path):
    pipelines = [
        Pipeline.resolve(Settings.of({"problem.name": "fjsp"}) + settings, installed())
        for _, _, settings in design(path, tmp_path).pipelines("any")
    ]
    assert len({repr(pipeline.tables()) for pipeline in pipelines}) == len(pipelines) > 0


@pytest.mark.parametrize("path", PIPELINES)
def test_every_case_has_its_files_and_a_best_known_value(path, data):
    cells = prepare_cells(design(path, data), installed(), Manifest(()))
    assert all(each.cell.best_known for each in cells)
