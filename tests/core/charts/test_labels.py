from hypothesis import given
from hypothesis import strategies as st

from heurion.charts.labels import short_labels, shortest_tags


def test_a_long_name_keeps_its_ends():
    assert short_labels(["Saw", 7, "Vertical machining centre 12"], 15) == [
        "Saw",
        "7",
        "Vertica…ntre 12",
    ]


def test_names_that_differ_in_the_middle_show_that_part():
    names = [f"Vertical machining centre {n} in the northern hall" for n in (3, 4)]
    assert short_labels(names, 24) == ["Vertical…tre 3 i…rn hall", "Vertical…tre 4 i…rn hall"]


def test_tags_are_the_numbers_if_those_tell_the_names_apart():
    assert shortest_tags(["WO-2041 Pump", "WO-2041-1 Shaft", "Rush"]) == ["2041", "2041-1", "Rush"]
    assert shortest_tags(["Saw 1", "Mill 1", "Mill 2"]) == ["Saw 1", "Mill 1", "Mill 2"]


@given(st.lists(st.text("ab…", max_size=30).map(lambda middle: f"aaaaaaa{middle}aaaaaaa")))
def test_labels_are_equal_only_for_equal_names(names):
    labels = short_labels(names, 12)
    assert len(set(labels)) == len(set(names)) == len(set(zip(names, labels, strict=True)))
