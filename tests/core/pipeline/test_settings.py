from collections.abc import Mapping
from pathlib import Path

import attrs
import pytest

from heurion import InputError
from heurion.pipeline import Pipeline, Settings
from heurion.pipeline.options import as_table, configure
from heurion.pipeline.registry import installed


@pytest.mark.parametrize("line", ["time\xa0= 3", "time =\xa03", "\xa0time = 3", "time = 3\xa0"])
def test_a_no_break_space_is_named(tmp_path, line):
    (tmp_path / "p.toml").write_bytes(f"[budget] # in\xa0seconds\n{line}\n".encode())
    with pytest.raises(InputError, match=r"line 2: .* no-break space \(U\+00A0\)"):
        Settings.read(tmp_path / "p.toml")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('["ta01", "a,b"]', ["ta01", "a,b"]),
        ("[ta01, shops/*.txt]", ["ta01", "shops/*.txt"]),
        ("[none,2]", ["none", 2]),
        ("[ab]*.txt", "[ab]*.txt"),
    ],
)
def test_the_strings_of_a_typed_list_need_no_quotes(text, value):
    assert Settings.parse([f"key={text}"])["key"].value == value


def test_a_problems_default_options_go_with_its_default_solver(monkeypatch):
    defaults = {"solver.name": "brkga", "solver.population": 12}
    monkeypatch.setattr(installed()["problem"]["jsp"], "defaults", defaults)

    def solver(name):
        settings = Settings.of({"problem.name": "jsp", "solver.name": name})
        return Pipeline.resolve(settings, installed()).solver

    assert solver("brkga").population == 12
    assert solver("ns4s").name == "ns4s"


@attrs.frozen
class Rich:
    levels: tuple[str | Mapping[str, float], ...] = ()
    data: Path | object | None = None


def test_a_problems_option_can_be_a_table_or_an_object():
    given = {"problem": {"levels": {"late": 2}, "data": {1: [2]}}}
    options = configure(Rich, "problem", Settings.of(given).table("problem"))
    assert options == Rich(({"late": 2.0},), {1: [2]})
    assert as_table(options)["levels"] == [{"late": 2.0}]
    assert as_table(options)["data"] != as_table(Rich(data={1: [3]}))["data"]
