import numpy as np
import pytest

from heurion import InputError, Source
from heurion.plugins.advisors.replies import parse, recorded_text
from heurion.plugins.advisors.weights import Formula, Weights, one_digit

ANSWER = {("alpha", 1): "0.25", ("alpha", 2): "0.75", ("beta", 1): "0.5", ("beta", 2): "1"}
WEIGHTS = Weights((0.25, 0.75), (0.5, 1.0))
PLAIN = "".join(f"{name}_{index}={value}\n" for (name, index), value in ANSWER.items())


@pytest.mark.parametrize(
    "line",
    [
        "NAME_I=VALUE\r\n",
        "NAME\\_I={{VALUE}}\n",
        "- **NAME_I (degree)**: VALUE\n",
        "1. NAME I = VALUE.\n",
        "$\\NAME_{I} = VALUE$\n",
        '"NAME_I": VALUE, ',
        "| NAME_I | VALUE |\n",
        "I would set NAME_I = VALUE, as it matters. ",
    ],
)
def test_values_are_read_however_they_are_dressed(line):
    lines = (
        line.replace("NAME", name).replace("VALUE", value).replace("_I", f"_{index}")
        .replace("{I}", f"{{{index}}}").replace(" I =", f" {index} =")
        for (name, index), value in ANSWER.items()
    )  # fmt: skip
    assert parse("".join(lines), 2) == WEIGHTS


@pytest.mark.parametrize(
    "reply",
    [
        PLAIN.replace("alpha_", "\u03b1").replace("beta_", "\u03b2"),
        PLAIN.upper(),
        PLAIN.replace(".", ","),
        PLAIN.replace("0.25", "2.5e-1").replace("0.5", ".5"),
        f"alpha_1=0.9\nOn second thought:\n{PLAIN}",
        f"{PLAIN}With alpha_1=0.9 the search would stall.",
        f"{PLAIN}alpha_1 + alpha_2 = 1",
        f"{PLAIN}alpha_1: 0.44 / (0.44 + 0.64)",
    ],
)
def test_revisions_and_remarks_do_not_mislead(reply):
    assert parse(reply, 2) == WEIGHTS


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("I cannot tell.", "no number for alpha_1, alpha_2, beta_1, beta_2"),
        (PLAIN.replace("0.25", ""), "no number for alpha_1$"),
        (PLAIN.replace("0.25", "1/4"), "no number for alpha_1$"),
        (PLAIN.replace("0.25", "0.25%"), "no number for alpha_1$"),
        (PLAIN.replace("0.25", "1e-1/4"), "no number for alpha_1$"),
        (PLAIN.replace("0.25", "nan"), "no number for alpha_1$"),
        (PLAIN.replace("0.25", "-0.25"), "alpha_1 is -0.25"),
        (PLAIN.replace("0.5", "1e999"), "beta_1 is inf"),
        (PLAIN.replace("0.25", "0").replace("0.75", "0"), "all alphas are 0"),
        (PLAIN + "alpha_3=0.1", "only 2 features"),
    ],
)
def test_an_unusable_reply_gives_its_reason(reply, reason):
    with pytest.raises(ValueError, match=reason):
        parse(reply, 2)


def test_a_recorded_error_is_no_reply():
    with pytest.raises(InputError, match="too long"):
        recorded_text(Source("reply.json", b'{"error": {"message": "too long"}}'))


def test_every_successful_reply_of_the_paper_is_read(data):
    paths = sorted(data.glob("llm/replies/*/*.response*"))
    sources = [Source.open(path) for path in paths if not path.read_text().startswith('{"error')]
    assert len(sources) == 25
    for source in sources:
        assert sum(parse(recorded_text(source), 5).alphas) == pytest.approx(1, abs=0.041)


@pytest.mark.parametrize("graph", ["500-3000-0.2-0.0-0.3-0.5", "soc-hamsterster", "soc-wiki-elec"])
def test_the_probabilities_equal_the_authors(data, graph):
    metrics = np.loadtxt(data / f"llm/reference/{graph}.metrics.csv", delimiter=",")[:, 1:]
    reply = data / f"llm/replies/anthropic-claude3opus/{graph}.response"
    formula = Formula(dict(enumerate(metrics.T)), one_digit(metrics.T), "linear")
    theirs = np.loadtxt(data / f"llm/reference/{graph}.prob")
    assert formula.prior(parse(reply.read_text(), 5)) == pytest.approx(theirs, rel=1e-14, abs=0)
