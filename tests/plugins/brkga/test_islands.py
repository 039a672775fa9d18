"""The steps of Algorithm 1, seen through the keys that they produce."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from heurion.plugins.brkga import Parameters
from heurion.plugins.brkga._islands import Islands


def make(length=5, seed=0, maximize=False, starts=(), **options):
    parameters = Parameters(**{"population": 20, "elite": 0.15, "mutants": 0.2} | options)
    islands = Islands(parameters, length, maximize, seed)
    islands.start_populations(starts)
    return islands, parameters


def generation(islands, objective=lambda keys: keys.sum(axis=1)):
    newcomers = islands.rows[islands.breed_all()]
    islands.set_objectives(objective(newcomers))
    islands.select()
    islands.start_generation()
    return newcomers


@given(st.integers(5, 40), st.integers(0, 19), st.integers(1, 3), st.booleans(), st.integers(0, 99))
def test_the_elite_is_the_best_of_the_last_elite_and_the_newcomers(
    size, length, count, maximize, seed
):
    islands, parameters = make(length, seed, maximize, population=size, islands=count)
    elite, kept = parameters.elite_count, [[] for _ in range(count)]

    def coarse(keys):  # with many ties
        return (3 * keys.sum(axis=1)).round()

    for _ in range(4):
        objectives = coarse(generation(islands, coarse))
        for island in range(count):
            pool = sorted([*kept[island], *objectives[island::count]], reverse=maximize)
            keys, held = islands.members(island)
            assert sorted(held, reverse=maximize) == pool
            assert list(held[:elite]) == pool[:elite]
            assert np.array_equal(held, coarse(keys))
            kept[island] = pool[:elite]


def test_a_distinct_elite_takes_the_best_value_once_and_keeps_the_next_best():
    islands, _ = make(distinct=True)
    generation(islands, lambda keys: np.arange(20.0))
    clones = generation(islands, lambda keys: np.zeros(17))
    keys, held = islands.members(0)
    assert list(held[:3]) == [0, 1, 2]
    assert np.array_equal(keys[0], clones[-1])


def test_a_child_mixes_one_elite_parent_with_one_other():
    islands, _ = make(length=4003, inheritance=0.7)
    generation(islands)
    parents, _ = islands.members(0)
    shared = (generation(islands)[:, None] == parents).mean(axis=2)
    mutants, children = shared[:4], shared[4:]
    assert not mutants.any()
    assert len(children) == 20 - 3 - 4
    assert np.all(np.count_nonzero(children, axis=1) == 2)
    assert children[:, :3].sum(axis=1) == pytest.approx(0.7, abs=0.03)
    assert children.sum(axis=1) == pytest.approx(1)


def test_many_parents_give_keys_by_their_rank():
    islands, _ = make(length=8000, parents=4, elite_parents=2, inheritance=2 / 3)
    generation(islands)
    parents, objectives = islands.members(0)
    for child in generation(islands)[4:]:
        shares = (child == parents).mean(axis=1)
        assert np.count_nonzero(shares[:3]) == 2
        ranked = shares[np.argsort(objectives)]
        assert ranked[ranked > 0] == pytest.approx(np.array([8, 4, 2, 1]) / 15, abs=0.025)


def test_the_initial_population_is_the_given_keys_and_uniform_ones():
    islands, _ = make(length=1000, starts=[np.full(1000, 0.5)])
    given, *others = generation(islands)
    assert np.all(given == 0.5)
    assert len(np.unique(others)) == 19_000
    assert np.histogram(others, 4, (0, 1))[0] == pytest.approx(4750, rel=0.05)


def test_each_island_receives_the_best_of_the_one_before():
    islands, _ = make(islands=3)
    generation(islands)
    before = [islands.members(island)[1] for island in range(3)]
    islands.exchange(2)
    for island in range(3):
        keys, held = islands.members(island)
        assert sorted(held) == sorted([*before[island][:-2], *before[island - 1][:2]])
        assert list(held[:3]) == sorted(held)[:3]
        assert keys.sum(axis=1) == pytest.approx(held)


@pytest.mark.parametrize("maximize", [False, True])
def test_keys_without_a_solution_rank_last(maximize):
    islands, _ = make(maximize=maximize)
    generation(islands, lambda keys: np.where(np.arange(20) % 2, keys[:, 0], np.nan))
    assert np.isfinite(islands.members(0)[1][:3]).all()
