from hypothesis import given
from hypothesis import strategies as st

from heurion.charts.labels import short_labels


def test_a_long_name_keeps_its_ends():
    assert short_labels(["Saw", 7, "Vertical machining centre 12"], 15) == [
        "Saw",
        "7",
        "Vertica…ntre 12",
    ]


def test_names_that_differ_in_the_middle_show_that_part():
    names = [f"Vertical machining centre {n} in the northern hall" for n in (3, 4)]
    assert short_labels(names, 24) == ["Vertical…tre 3 i…rn hall", "Vertical…tre 4 i…rn hall"]


@given(st.lists(st.text("ab…", max_size=30).map(lambda middle: f"aaaaaaa{middle}aaaaaaa")))
def test_labels_are_equal_only_for_equal_names(names):
    labels = short_labels(names, 12)
    assert len(set(labels)) == len(set(names)) == len(set(zip(names, labels, strict=True)))
