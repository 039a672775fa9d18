import pytest

from heurion import InputError
from heurion.batch.instances import find_instances
from heurion.pipeline import Settings


def names(lab, *patterns):
    settings = Settings.of({"problem.instances": patterns})
    return [instance.name for instance in find_instances(settings, lab.registry)]


def test_patterns_keep_their_order_and_give_each_file_once(lab):
    assert names(lab, "cases/c.txt", "./cases/*.txt") == ["c", "a", "b"]


def test_numbers_in_names_sort_as_numbers(lab):
    for name in ("n10", "n9", "500-0.2-0.5"):
        lab.write(f"more/{name}", 1)
    assert names(lab, "more/*") == ["500-0.2-0.5", "n9", "n10"]


def test_a_range_counts_through_built_in_names(lab):
    assert names(lab, "ta{08..10}") == ["ta08", "ta09", "ta10"]


def test_equal_file_names_gain_a_folder_or_their_ending(lab):
    for name in ("x/e/la01.txt", "x/r/la01.txt", "x/r/la02.txt", "x/r/la02.fjs"):
        lab.write(name, 1)
    assert names(lab, "x/**/*") == ["e/la01", "r/la01", "la02.fjs", "la02.txt"]


def test_patterns_start_from_the_pipeline_file(lab):
    lab.write("deep/p.toml", 'problem.instances = "../cases/a.*"')
    [instance] = find_instances(Settings.read("deep/p.toml"), lab.registry)
    assert instance.open().text == "10"


@pytest.mark.parametrize(
    ("patterns", "message"),
    [
        (["cases/*", "cases/*.fjs"], "no file matches"),
        (["cases"], r"write cases/\*"),
        ([], "empty"),
    ],
)
def test_a_pattern_without_a_match_is_an_error(lab, patterns, message):
    with pytest.raises(InputError, match=message):
        names(lab, *patterns)


def test_a_file_that_changes_midway_is_noticed(lab):
    [instance] = find_instances(Settings.of({"problem.instances": "cases/a.txt"}), lab.registry)
    lab.write("cases/a.txt", 11)
    with pytest.raises(InputError, match="changed after"):
        instance.open()


def test_a_tilde_that_names_no_user_is_part_of_the_name(lab):
    lab.write("~$draft.txt", 1)
    assert names(lab, "~$draft.txt") == ["~$draft"]
