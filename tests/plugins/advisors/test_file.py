import pytest

from heurion import InputError, Source
from heurion.plugins.advisors.file import read_prior

NUMBERS, NAMES = [30, 0, 1], ["Zoë", "#a b", "7"]


def read(text, labels, encoding="utf-8"):
    return read_prior(Source("prior.csv", text.encode(encoding)), labels, "node").tolist()


@pytest.mark.parametrize(
    "text",
    [
        "0.5\n1\n0.25\n",
        "\ufeffprobability\r\n0,5\r\n\r\n 1 \r\n0,25",
        "0,500\n1,000\n0,250\n",
        "0,0.5\n1,1\n30,0.25\n",
        "30 2.5e-1\n1 1.0\n0 .5\n",
        "Scores of 2 May\n\nnode;p\n1;1\n;\n0;0,5\n30;0,25\n",
    ],
)
def test_numbered_items_go_by_label_or_in_ascending_order(text):
    assert read(text, NUMBERS) == [0.25, 0.5, 1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_named_items_go_by_label(encoding):
    assert read("node,p\n7,1\nZoë,0.25\n#a b,0.5\n", NAMES, encoding) == [0.25, 0.5, 1]


def test_an_accent_may_be_a_character_of_its_own():
    assert read("Zoe\u0308,0.25\n#a b,0.5\n7,1\n", NAMES) == [0.25, 0.5, 1]


@pytest.mark.parametrize(
    ("text", "labels", "message"),
    [
        ("", NUMBERS, "no probabilities"),
        ("0.1\n0.2\n", NUMBERS, "2 probabilities for 3 nodes"),
        ("0.1\n0.2\n0.3\n", NAMES, "have names"),
        ("0\n0\n0\n", NUMBERS, "every probability is 0"),
        ("0.1\n2\n0.3\n", NUMBERS, "line 2: probability '2' is not between"),
        ("0,0.1\n1,nan\n30,0.3\n", NUMBERS, "line 2: probability 'nan' is not"),
        ("0,0.1\n1,0.2\n", NUMBERS, "no probability for 1 nodes, such as '30'"),
        ("0,0.1\n1,0.2\n1,0.3\n", NUMBERS, "line 3: node '1' has a probability already"),
        ("0,0.1\n1,0.2\n2,0.3\n", NUMBERS, "line 3: node '2' is not in the instance"),
        ("0,0.1,0.9\n1,0.2,0.8\n30,0.3,0.7\n", NUMBERS, "line 1: .* found 3 values"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(text, labels, message):
    with pytest.raises(InputError, match=message):
        read(text, labels)
