"""Each record in examples/evolutions/ leads to built-in rules of its own name, or `evolved`."""

import lzma
from pathlib import Path

import pytest

import heurion
from heurion.evolution.configuration import Configuration
from heurion.pipeline import Settings
from heurion.pipeline.registry import installed

RECORDS = sorted((Path(__file__).parents[2] / "examples" / "evolutions").glob("*/pipeline.toml"))


@pytest.mark.parametrize("file", RECORDS, ids=lambda file: file.parent.name)
def test_replaying_the_record_yields_the_shipped_rule(file, tmp_path):
    stored = lzma.decompress(file.with_name("evaluations.jsonl.xz").read_bytes())
    (tmp_path / "evaluations.jsonl").write_bytes(stored)
    replay = {"llm.name": "replay", "llm.record": str(file.with_name("replies.jsonl.xz"))}

    evolution = heurion.evolve(file, tmp_path, settings=replay, jobs=1)

    assert (tmp_path / "evaluations.jsonl").read_bytes() == stored, "the record lacks some runs"
    assert evolution.winner
    pipeline = Configuration.resolve(Settings.read(file), installed()).pipeline
    for name in evolution.slots:
        slot = pipeline.rules[name].slot
        shipped = slot.builtin(file.parent.name if file.parent.name in slot.builtins else "evolved")
        assert slot.compile(evolution.best.code[name]).program == shipped.program
