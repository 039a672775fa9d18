import pytest

from heurion import InputError


def outcomes(experiment):
    return [
        (r.variant, *r.grid.values(), r.objective) for r in experiment.runs if r.instance == "a"
    ]


def test_every_combination_runs_once_with_its_own_settings(lab):
    experiment = lab.run("""
        [variants.plain]
        [variants."gpt-4.1"]
        solver.extra = 1
        [grid]
        problem.scale = [1, 2]
        [run]
        seeds = [5, 6]
    """)
    assert len(experiment.runs) == experiment.total == 3 * 2 * 2 * 2
    assert [run.seed for run in experiment.runs[:2]] == [5, 6]
    assert outcomes(experiment)[::2] == [
        ("plain", 1, 10),
        ("gpt-4.1", 1, 11),
        ("plain", 2, 20),
        ("gpt-4.1", 2, 21),
    ]


def test_set_pins_an_axis_and_picks_variants(lab):
    text = "[grid]\nproblem.scale = [1, 2]\n[variants.x]\n[variants.y.solver]\nextra = 1"
    experiment = lab.run(text, "problem.scale=3", "run.variants=y", "variants.y.solver.extra=2")
    assert outcomes(experiment) == [("y", 3, 32)]


def test_a_variant_that_names_another_plugin_leaves_the_first_ones_options_behind(lab):
    text = '[solver]\nname = "brkga"\npopulation = 9\n[variants.x]\nsolver.name = "idle"'
    assert outcomes(lab.run(text)) == [("x", 10)]


def test_placeholders_give_each_instance_its_own_file(lab):
    for number, name in enumerate("abc", 1):
        lab.write(f"odd [folder]/{name}.add", number)
        lab.write(f"odd [folder]/{name}.txt", 100)
    text = '[solver]\naddend = "{data}/{instance}.add"'
    experiment = lab.run(text, "run.data=odd [folder]", "problem.instances={data}/*.txt")
    assert [run.objective for run in experiment.runs] == [101, 102, 103]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[variants.x]\n[variants.y]\nsolver.extr = 1", r"line 6: variant 'y': .*'solver.extra'"),
        ("[variants.x]\nextra = 1", "unknown key 'variants.x.extra'"),
        ("[variants.x]\nproblem.instances = 'b'", "same instances"),
        ("[grid]\nk = [1]", "unknown key 'grid.k'"),
        ("[grid]\nproblem.scale = 2", "must be a list"),
        ("[grid]\nproblem.scale = []", "must be a list"),
        ("[grid]\nproblem.scale = [1, 1]", "a value twice"),
        ("[grid]\nproblem.scale = [1, 2.5]", "must be a whole number"),
        ("[grid]\nproblem.scale = [1]\n[variants.x]\nproblem.scale = 2", "both the grid and"),
        ("[run]\nseed = 1", "did you mean 'run.seeds'"),
        ("[run]\nseeds = [1, 1]", "different whole numbers"),
        ("[run]\nseeds = []", "different whole numbers"),
        ("[run]\nvariants = ['z']", "unknown variant 'z'"),
        ("[run]\nscheduler = 'anywhere'", "unknown key 'run.scheduler'"),
        ("[solver]\naddend = '{data}/x'", "--set run.data=FOLDER"),
        ("[solver]\naddend = '{instance}.add'", "a.add: No such file"),
        ("[budget]\nthreads = 3", "only 2 cores"),
        (f"[run]\nseeds = {list(range(600))}\n[grid]\nsolver.extra = {list(range(600))}", "limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_anywhere_stops_all_before_the_folder_is_made(lab, text, message):
    with pytest.raises(InputError, match=message):
        lab.run(text)
    assert not lab.out.exists()


def test_a_set_that_no_variant_would_heed_is_refused(lab):
    with pytest.raises(InputError, match="every variant has its own"):
        lab.run("[variants.x]\nsolver.extra = 1", "solver.extra=2")
