import numpy as np
import pytest

from heurion import Source
from heurion.problems.shop import FlexibleJobShop, JobShop, SetupJobShop, random_shop
from heurion.problems.shop.arrays import NEVER
from heurion.problems.shop.factories import random_factory
from heurion.problems.shop.files import kind
from heurion.problems.shop.generator import similar_shop
from heurion.problems.shop.validation import validate


def test_ta01_begins_as_published():
    shop = JobShop().read(JobShop.builtin("ta01"))
    assert shop.duration[:5].tolist() == [94, 66, 10, 53, 26]
    assert (shop.machine[:5] + 1).tolist() == [7, 13, 5, 8, 4]
    assert JobShop().read(JobShop.builtin("ta80")).operations == 2000
    assert JobShop.builtin("ta81") is JobShop.builtin("ta00") is None


def test_all_of_taillard_is_as_published(data):
    for number in range(1, 81):
        (path,) = (data / "jsp/ta").glob(f"ta{number:02}*")
        ours, theirs = map(JobShop().read, (JobShop.builtin(path.stem), Source.open(path)))
        assert np.array_equal([ours.machine, ours.duration], [theirs.machine, theirs.duration])


@pytest.mark.parametrize("problem", [JobShop, FlexibleJobShop, SetupJobShop])
def test_generated_shops_are_valid_and_follow_the_options(problem):
    rng, generator = np.random.default_rng(1), problem(sizes=("4x3", "5x6"), longest=7)
    shops = [validate(generator.generate(rng)) for _ in range(20)]
    assert {(shop.jobs, shop.machines, kind(shop)) for shop in shops} == {
        (4, 3, problem.name),
        (5, 6, problem.name),
    }
    assert set(np.concatenate([shop.duration for shop in shops])) == set(range(1, 8))


def test_two_stage_routes_finish_one_half_of_the_machines_first():
    routes = random_shop(1, 20, 6, routing="two-stage").machine.reshape(20, 6)
    assert (np.sort(routes[:, :3]) == [0, 1, 2]).all()
    assert (np.sort(routes[:, 3:]) == [3, 4, 5]).all()


@pytest.mark.parametrize("sizes", [(), ("20",), ("0x5",), ("9999x9999",)])
def test_impossible_sizes_are_refused(sizes):
    with pytest.raises(ValueError, match="sizes"):
        JobShop(sizes=sizes)


def test_a_similar_shop_is_valid_and_has_other_durations_and_dates_but_as_much_work():
    shop = random_factory(1, 80, crews=True)
    similar = similar_shop(np.random.default_rng(1), shop)
    validate(similar)
    assert np.array_equal(similar.machine, shop.machine)
    assert np.mean(similar.duration != shop.duration) > 0.9
    assert similar.duration.sum() == pytest.approx(shop.duration.sum(), rel=0.1)
    assert np.array_equal(similar.due != shop.due, shop.due != NEVER)
