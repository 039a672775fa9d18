import numpy as np
import pytest

import heurion


class Line(heurion.PermutationProblem):
    name = "line"

    def read(self, source):
        return np.array(source.text.split(), int)

    def size(self, numbers):
        return len(numbers)

    @staticmethod
    def cost(numbers, order):
        return np.abs(np.diff(numbers[order])).sum()


class Another(Line):
    name = "another"


@pytest.fixture
def shop(tmp_path):
    (path := tmp_path / "shop.txt").write_text("2 2\n0 3 1 2\n1 4 0 1\n")
    return path


def problem_of(given, *classes):
    return heurion.solve(given, iterations=1, registry=heurion.Registry(classes)).problem


def test_a_loaded_problem_wins_over_a_guess_but_not_over_what_is_evident(shop):
    (table := shop.with_suffix(".csv")).write_text("job,operation,machine,duration\nA,1,Saw,3\n")
    assert (problem_of(shop), problem_of(shop, Line)) == ("jsp", "line")
    assert problem_of("ta01", Line) == problem_of(table, Line) == "jsp"


def test_of_two_loaded_problems_the_user_chooses(shop):
    with pytest.raises(heurion.InputError, match="--problem: line, another"):
        problem_of(shop, Line, Another)


def test_a_class_serves_as_the_problem():
    assert heurion.solve(np.array([3, 1, 4, 2]), problem=Line, iterations=50).objective == 3


def test_an_option_that_only_one_problem_has_leaves_no_doubt(tmp_path):
    (path := tmp_path / "graph.txt").write_text("a b\nb c\nc\n")
    with pytest.raises(heurion.InputError) as raised:
        heurion.solve(path, k=1)
    assert "taken for" not in str(raised.value)


def test_an_option_of_another_problem_says_what_a_builtin_instance_was_taken_for():
    with pytest.raises(heurion.InputError, match="the file was taken for kddsp"):
        heurion.solve("ta01", budget=3)
