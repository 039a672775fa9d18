"""What a pipeline file may say in `[llm]`. Nothing here calls a model."""

import pytest

import heurion
from heurion import InputError
from heurion.pipeline import Pipeline, Settings
from heurion.pipeline.registry import installed

URL = "http://127.0.0.1:9/v1"


@pytest.fixture
def resolve(tmp_path, monkeypatch):
    monkeypatch.setenv("SECRET", "sk-very-secret")

    def resolve(lines, *assignments):
        file = tmp_path / "project" / "pipeline.toml"
        file.parent.mkdir(exist_ok=True)
        file.write_text(
            f'[problem]\nname = "kddsp"\nk = 1\nd = 1\n[llm]\nname = "openai"\nmodel = "m"\n{lines}'
        )
        return Pipeline.resolve(Settings.read(file) + Settings.parse(assignments), installed()).llm

    return resolve


def test_the_command_line_can_pair_a_key_with_a_url(resolve):
    assert resolve("", f"llm.base_url={URL}", "llm.key_env=SECRET").key == "sk-very-secret"


@pytest.mark.parametrize(
    ("lines", "assignments"),
    [
        (f'base_url = "{URL}"\nkey_env = "SECRET"', []),
        (f'base_url = "{URL}"', ["llm.key_env=SECRET"]),
        ('key_env = "SECRET"', [f"llm.base_url={URL}"]),
        ('key_env = "SECRET"', []),
    ],
)
def test_a_file_can_supply_neither_half_of_the_pair(resolve, lines, assignments):
    with pytest.raises(InputError, match="both must be given with --set"):
        resolve(lines, *assignments)


@pytest.mark.parametrize("folder", ["..", "../elsewhere", "/elsewhere", "~", "link"])
def test_a_file_cannot_have_us_write_outside_its_own_folder(resolve, tmp_path, folder):
    assert resolve('folder = "log"').folder == tmp_path / "project" / "log"
    (tmp_path / "project" / "link").symlink_to(tmp_path)
    with pytest.raises(InputError, match=r"line 8: llm\.folder must lie within"):
        resolve(f'folder = "{folder}"')
    assert resolve("", f"llm.folder={tmp_path}").folder == tmp_path


def test_naming_another_backend_drops_the_keys_that_only_the_first_takes(resolve):
    backend = resolve(f'base_url = "{URL}"\nmax_calls = 7', "llm.name=manual")
    assert (backend.name, backend.max_calls) == ("manual", 7)
    with pytest.raises(InputError, match=r"did you mean 'llm\.max_calls'"):
        resolve("max_cals = 7", "llm.name=manual")


@pytest.mark.parametrize(
    "lines",
    [
        '[variants.a]\nllm.base_url = "{url}"\nllm.key_env = "SECRET"',
        '[grid]\nllm.base_url = ["{url}"]\nllm.key_env = ["SECRET"]',
    ],
)
def test_variants_and_grids_count_as_the_file(tmp_path, monkeypatch, lines):
    monkeypatch.setenv("SECRET", "sk-very-secret")
    file = tmp_path / "pipeline.toml"
    start = '[problem]\nname = "jsp"\ninstances = ["ta01"]\n[llm]\nname = "openai"\nmodel = "m"\n'
    file.write_text(start + lines.format(url=URL))
    with pytest.raises(InputError, match="both must be given with --set"):
        heurion.run(file, tmp_path / "out")
