import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from support import knapsack

import heurion
from heurion import InputError, Registry, Source
from heurion.pipeline.sources import import_source

ADVISOR = """
import heurion

class Mine(heurion.LLMAdvisor):
    name = "mine"

    def advise(self, consultation): ...

@heurion.hookimpl
def register_advisors():
    return [Mine]
"""
WITH_OPTION = ADVISOR.replace("class", "import attrs\n@attrs.frozen\nclass").replace(
    'name = "mine"', 'name = "mine"; {} = heurion.option(1)'
)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a package with one entry point ahead of all others."""

    def install(code):
        module = tmp_path.name
        (tmp_path / f"{module}.py").write_text(code)
        (about := tmp_path / "aaa-1.dist-info").mkdir()
        (about / "METADATA").write_text("Name: aaa\nVersion: 1\n")
        (about / "entry_points.txt").write_text(f"[heurion]\naaa = {module}\n")
        monkeypatch.syspath_prepend(tmp_path)
        return Registry()

    return install


def test_an_installed_package_adds_its_plugins(install):
    registry = install(ADVISOR)
    assert "mine" in registry["advisor"]
    assert registry.failures == []


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("import no_such_module", "No module named 'no_such_module'"),
        ("raise SystemExit(3)", "SystemExit"),
        ("def broken(:", "SyntaxError"),
        (ADVISOR.replace("_advisors", "_advisers"), "did you mean 'register_advisors'"),
        (ADVISOR.replace("[Mine]", "[Mine, int]"), "not a subclass of heurion.LLMAdvisor"),
        (ADVISOR.replace("def advise", "def advice"), "Mine lacks advise"),
        (ADVISOR.replace("name =", "title ="), "Mine must set `name`"),
        (ADVISOR.replace('"mine"', '"mine"; n: int = heurion.option(1)'), "needs @attrs.frozen"),
        (ADVISOR.replace("[Mine]", "Mine"), "must return a list"),
        (WITH_OPTION.format("n: list[int]"), "Mine.n must be annotated as"),
        (WITH_OPTION.format("n"), "Mine.n must be annotated as"),
        (ADVISOR.replace("@heurion.hookimpl", ""), "no function marked"),
    ],
)
def test_a_broken_package_takes_nothing_else_down(install, code, message):
    registry = install(code)
    [failure] = registry.failures
    assert message in failure
    assert "mine" not in registry["advisor"]
    assert "llm" in registry["advisor"]


def test_stored_runs_can_tell_that_a_package_was_upgraded(install, tmp_path):
    before = install(ADVISOR)
    (tmp_path / "aaa-1.dist-info/METADATA").write_text("Name: aaa\nVersion: 2\n")
    mine, ours = before["advisor"]["mine"](), before["advisor"]["llm"]()
    assert before.digest_of(mine) != Registry().digest_of(mine)
    assert before.digest_of(ours) is None


def test_a_built_in_keeps_its_name(install):
    registry = install(ADVISOR.replace('"mine"', '"llm"'))
    assert registry["advisor"]["llm"].__module__.startswith("heurion.")
    assert "its advisor 'llm' is left out" in registry.failures[0]


@pytest.mark.parametrize("line", ["1 / 0", "def broken(:"])
def test_a_broken_file_is_bad_input_with_its_line(tmp_path, line):
    (tmp_path / "mine.py").write_text(f"import heurion\n{line}\n")
    with pytest.raises(InputError, match=r"mine\.py, line 2: the plugin failed to load"):
        Registry([tmp_path / "mine.py"])


def test_a_files_classes_reach_a_process_that_has_only_its_text():
    source = Source("elsewhere/mine.py", ADVISOR.encode())
    module = import_source(source)
    sent = pickle.dumps(module.Mine())
    del sys.modules[module.__name__]
    assert import_source(source).Mine is type(pickle.loads(sent))


def test_a_file_is_loaded_only_when_the_command_line_names_it(tmp_path):
    (tmp_path / "items.txt").write_text("9 1\n5 1\n7 6\n")
    (tmp_path / "knapsack.py").write_bytes(Path(knapsack.__file__).read_bytes())

    def solve(*more):
        arguments = ["solve", "items.txt", "--problem", "knapsack", "--iterations", "3", *more]
        command = [sys.executable, "-m", "heurion", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert "unknown problem 'knapsack'" in solve().stderr
    assert "objective  14" in solve("--plugin", "knapsack.py").stdout


def test_a_decoder_built_for_another_interface_is_refused_at_load():
    script = (
        "import heurion.abi\n"
        "exported = heurion.abi.__pyx_capi__\n"
        "exported['decoder_v2'] = exported.pop('decoder_v1')\n"
        "registry = heurion.Registry()\n"
        "registry.add('old', lambda: __import__('heurion.problems.kddsp._ranking'))\n"
        "print(registry.failures[-1])\n"
    )
    shown = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "plugin old failed to load: it was built for another version" in shown


class NeedsRule(heurion.Metaheuristic):
    name = "needs-rule"
    slots = (heurion.Slot("pick", "Picks.", {"x": "a number"}, (heurion.Output("y", "a score"),)),)

    def solve(self, search):
        search.rules["pick"]


def test_a_class_needs_no_hook_and_a_slot_with_no_rule_gets_a_message():
    with pytest.raises(InputError, match=r"no rule: pass --set rules\.pick=FILE"):
        heurion.solve(
            "ta01", settings={"solver.name": "needs-rule"}, registry=Registry([NeedsRule])
        )


@pytest.mark.parametrize(
    ("cls", "message"),
    [
        (int, "int is no plugin"),
        (type("Empty", (heurion.Decoder,), {}), "Empty lacks decode"),
        (type("Twin", (NeedsRule,), {"name": "ns4s"}), "'ns4s' is taken"),
    ],
)
def test_a_faulty_class_is_bad_input(cls, message):
    with pytest.raises(InputError, match=message):
        Registry([cls])


def test_stored_runs_can_tell_that_a_class_was_edited():
    class Edited(NeedsRule):
        def solve(self, search): ...

    digests = [Registry([cls]).digest_of(cls()) for cls in (NeedsRule, NeedsRule, Edited)]
    assert digests[0] == digests[1] != digests[2]


def test_a_file_imports_its_neighbour_and_changes_with_it(tmp_path, monkeypatch):
    def digest(neighbour):
        (tmp_path / "next_door.py").write_text(neighbour)
        registry = Registry([tmp_path / "mine.py"])
        return registry.digest_of(registry["advisor"]["mine"]())

    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine.py").write_text(f"from next_door import LIMIT\n{ADVISOR}")
    assert digest("LIMIT = 1") == digest("LIMIT = 1") != digest("LIMIT = 2")
