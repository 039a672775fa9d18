"""The manual is checked against the code."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import click
import pytest
import tomli

from heurion.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```', re.M | re.S)
SECONDS, ITERATIONS = 0.05, 200
"""The most that an example's search is given."""
LESS_WORK = {
    "run": "--jobs 1 --set budget.time=0",
    "evolve": "--jobs 1 --set evolve.evaluations=2 --set evolve.validation=2 --set evolve.test=2",
}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, *languages):
    found = FENCE.findall(page.read_text("utf-8"))
    return [text for language, _, text in found if language in languages]


def commands(block):
    """Yields each command of a block as its words, without a prompt or variables."""
    for line in block.replace("\\\n", " ").splitlines():
        for command in line.removeprefix("$ ").split(" && "):
            if words := shlex.split(re.sub(r"^(\w+=\S+ )+", "", command), comments=True):
                yield command, words


def hurried(words):
    """Returns a command's arguments with a budget that a test can afford."""
    words = list(words)
    for option, most in (("--time", SECONDS), ("--iterations", ITERATIONS)):
        if option in words:
            at = words.index(option) + 1
            words[at] = str(min(type(most)(words[at]), most))
    return words + LESS_WORK.get(words[0], "").split()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python", "sh")], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    """Runs a page's `python` and `sh` blocks in order. A block with a title is a file to write."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("heurion.pipeline.budget.DEFAULT_SECONDS", SECONDS)
    monkeypatch.setitem(sys.modules, "__main__", notebook := ModuleType("__main__"))
    for number, (language, title, text) in enumerate(FENCE.findall(page.read_text("utf-8"))):
        if title:
            Path(title).write_text(text, "utf-8")
        elif language == "python":
            (cell := tmp_path / f"cell_{number}.py").write_text(text, "utf-8")
            exec(compile(text, cell, "exec"), vars(notebook))
        elif language == "sh":
            for command, (program, *words) in commands(text):
                if program == "heurion":
                    assert not app(hurried(words), standalone_mode=False), command
                elif program == "cd":
                    monkeypatch.chdir(*words)
                else:
                    assert program in ("cat", "cp", "echo", "printf", "xz"), "use a console block"
                    subprocess.run(command, shell=True, check=True)


@each_page
def test_commands_that_cannot_run_here_have_real_options_and_files(page):
    """A `console` block holds commands that need a model, published data or a long time."""
    for block in blocks(page, "console"):
        typed = re.findall(r"^\$ (?:.*\\\n)*.*", block, re.M)
        for _, (program, *words) in commands("\n".join(typed)):
            if program == "heurion":
                app.commands[words[0]].make_parser(click.Context(app)).parse_args(words[1:])
            for word in words:
                if re.fullmatch(r"(examples|benchmarks)/[\w./-]+", word):
                    assert (ROOT / word).exists()


@each_page
def test_toml_examples_parse(page):
    assert all(tomli.loads(block) for block in blocks(page, "toml"))


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def test_the_reference_is_up_to_date():
    generator = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))
    assert generator["PAGE"].read_text("utf-8") == generator["render"]()
