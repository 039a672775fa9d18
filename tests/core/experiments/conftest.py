from concurrent.futures import Future
from pathlib import Path

import pytest
from support import toy_plugin

import heurion
from heurion.batch.workers import Workers
from heurion.pipeline import Settings


class Inline(Workers):
    """Runs each call at once, in this process: starting real workers would take most of a test."""

    def machines(self):
        return {"": 2}

    def submit(self, call, machine):
        future = Future()
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)
        return future

    def close(self):
        pass


class Lab:
    """A working directory with the instances a, b and c of the toy problem."""

    plugin = toy_plugin.__file__

    def __init__(self):
        self.registry = heurion.Registry([self.plugin])
        self.out = Path("out")
        for name, number in {"a": 10, "b": 20, "c": 30}.items():
            self.write(f"cases/{name}.txt", number)

    def write(self, name, content):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(str(content), encoding="utf-8")

    def pipeline(self, text=""):
        self.write("pipeline.toml", f'[problem]\nname = "number"\ninstances = "cases/*"\n{text}')
        return "pipeline.toml"

    def run(self, text="", *assignments, **more):
        pipeline, settings = self.pipeline(text), Settings.parse(assignments)
        return heurion.run(pipeline, self.out, settings=settings, registry=self.registry, **more)


@pytest.fixture
def real_lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Lab()


@pytest.fixture
def lab(real_lab, monkeypatch):
    monkeypatch.setattr("heurion.experiments.running.open_workers", lambda **_: Inline())
    return real_lab
