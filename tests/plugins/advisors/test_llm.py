import re

import networkx as nx
import numpy as np
import pytest
from support import costs
from support.costs import Tardiness
from support.knapsack import solve
from support.mock_llm import MockLLM, completion

import heurion
from heurion.llm import TruncatedPrompt
from heurion.plugins.advisors.prompt import Example, Prompt

GOOD = "alpha_1=0.72\nalpha_2=0.24\nbeta_1=0.9\nbeta_2=0.1"


def advised(*answers, **options):
    with MockLLM(*answers) as mock:
        result = solve({"llm": mock.table, "advisor": {"name": "llm", **options}})
    return result, mock


def test_the_reply_becomes_the_advice_with_the_papers_settings():
    result, mock = advised(GOOD)
    assert result.advice["alpha"] == pytest.approx([0.75, 0.25])
    assert (result.advice["beta"], result.advice["reply"]) == ([0.9, 0.1], GOOD)
    assert mock.received[0].body["temperature"] == 0
    sections = re.findall(r"\[BEGIN (?!DATA)(.*)\]", mock.prompts[0])
    assert sections == ["PROBLEM", "EXAMPLE INSTANCE", "EVALUATION INSTANCE", "ANSWERING RULES"]
    fixed = {"name": "fixed", "alphas": [0.72, 0.24], "betas": [0.9, 0.1]}
    assert result.solution == solve({"advisor": fixed}).solution != solve().solution


def test_it_asks_again_with_the_reason():
    cut, wrong = completion("alpha_1=0.", "length"), GOOD.replace("0.9", "9")
    result, mock = advised(cut, wrong, GOOD, example=False)
    assert result.advice["attempts"] == 3
    assert "truncated" in mock.prompts[1]
    assert "beta_1 is 9, not between 0 and 1" in mock.prompts[2]


def test_it_gives_up_aloud():
    with pytest.raises(heurion.HeurionError, match=r"no usable advice in 2 attempts.*alpha_1"):
        advised("No idea.", attempts=2, example=False)


def test_a_prompt_that_was_cut_is_not_sent_again():
    cut = completion(GOOD, usage={"prompt_tokens": 10, "completion_tokens": 9})
    with pytest.raises(TruncatedPrompt):
        advised(cut, GOOD, example=False)


def test_the_ablations_leave_their_part_out():
    result, mock = advised("alpha_1=0.5\nalpha_2=0.5", example=False, betas=False)
    assert not re.search("example|beta", mock.prompts[0], re.IGNORECASE)
    assert "beta" not in result.advice


def test_the_full_prompt_has_every_item_and_the_examples_answer():
    _, mock = advised(GOOD, prompt="full", form="distance")
    example, evaluation = re.findall(r"BEGIN DATA\]\n(.*?)\n\[END", mock.prompts[0], re.DOTALL)
    assert (example.count("\n"), evaluation.count("\n")) == (100, 60)
    assert re.fullmatch(r"59,\de[-+]\d\d,\de[-+]\d\d", evaluation.splitlines()[-1])
    assert re.search(r"BEGIN ANSWER\]\n(\d+,)+\d+\n", mock.prompts[0])
    assert "|beta_i - m_i|" in mock.prompts[0]


@pytest.mark.parametrize("prompt", ["sample", "full"])
def test_no_label_reaches_the_model(prompt):
    graph = nx.relabel_nodes(nx.path_graph(20), lambda node: f"secret{node}")
    answer = "\n".join(f"{name}_{i}=0.2" for name in ("alpha", "beta") for i in range(1, 6))
    settings = {"solver.name": "brkga", "advisor": {"name": "llm", "prompt": prompt}}
    with MockLLM(answer) as mock:
        heurion.solve(graph, k=2, iterations=1, settings=settings | {"llm": mock.table})
    assert "secret" not in mock.prompts[0]


@pytest.mark.parametrize("items", [1, 7, 200_000])
@pytest.mark.parametrize("scale", [1, 2e-4, 1e-12])
@pytest.mark.parametrize("picked", [0, 32, 100])
def test_the_sampled_tables_are_bounded(items, scale, picked):
    example = Example(np.full((5, 100), scale * 0.77), np.arange(picked))
    values, features = np.full((5, items), scale), dict.fromkeys("abcde", "")
    text = str(Prompt("", "node", features, values, example, False, True, "linear"))
    assert sum(map(len, re.findall(r"^\S+(?:,[\d.e-]+)+\n", text, re.MULTILINE))) <= 2750


def advised_order(problem, **options):
    answer = "alpha_1=0\nalpha_2=1\nbeta_1=1\nbeta_2=1"
    with MockLLM(answer) as mock:
        advisor = {"name": "llm", "example_iterations": 20, **options}
        settings = {"llm": mock.table, "advisor": advisor}
        costs.solve(problem, np.arange(10.0)[::-1], 1, settings=settings)
    return mock.prompts[0]


def test_the_example_of_an_order_shows_positions():
    shortest_first = costs.varied(Tardiness, cost=lambda times, order: times[order].cumsum().sum())
    prompt = advised_order(shortest_first)
    assert "picks" not in prompt
    assert "positions,high data,low data\n1-2,0.056,0.94\n" in prompt
    assert "position,high data,low data\n1,0,1\n" in prompt
    assert "highest for the items that come first" in prompt
    assert "[BEGIN ANSWER]\n9,8,7,6,5,4,3,2,1,0\n" in advised_order(shortest_first, prompt="full")
    assert "come first" in advised_order(shortest_first, example=False)


def test_a_solver_that_would_ignore_advice_refuses_it():
    class Blind(heurion.Metaheuristic):
        name = "blind"

        def solve(self, search):
            raise AssertionError("it must not run")

    settings = {"solver.name": "blind", "advisor.name": "random"}
    with pytest.raises(heurion.InputError, match="'blind' takes no advice; a solver that reads"):
        costs.solve(Tardiness, costs.table(5), 1, Blind, settings=settings)
