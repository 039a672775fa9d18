import pytest

from heurion import InputError
from heurion.pipeline import Pipeline, Settings
from heurion.pipeline.registry import installed


@pytest.fixture
def resolve(tmp_path):
    def resolve(text, *assignments):
        (tmp_path / "p.toml").write_text(text)
        settings = Settings.read(tmp_path / "p.toml") + Settings.parse(assignments)
        return Pipeline.resolve(settings, installed())

    return resolve


JSP = '[problem]\nname = "jsp"\n'
GRAPH = '[problem]\nname = "kddsp"\nk = 2\nd = 1\n'


def test_only_the_problem_is_required(resolve):
    pipeline = resolve(JSP)
    assert (pipeline.solver.name, pipeline.budget.seconds) == ("memetic", 10)


def test_iterations_alone_remove_the_clock(resolve):
    assert resolve(JSP, "budget.iterations=5").budget.seconds is None


def test_the_resolved_tables_resolve_to_themselves(resolve):
    tables = resolve(GRAPH, "solver.name=brkga", "advisor.name=random").tables()
    assert Pipeline.resolve(Settings.of(tables), installed()).tables() == tables


def test_set_overrides_the_file_and_needs_no_quotes(resolve):
    pipeline = resolve(GRAPH, "problem.k=7", "llm.name=openai", "llm.model=4.10")
    assert (pipeline.problem.k, pipeline.llm.model) == (7, "4.10")


def test_paths_start_from_the_file_but_for_set_from_the_working_directory(
    resolve, tmp_path, monkeypatch
):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    (tmp_path / "t.py").write_text("def f(): return 1")
    (tmp_path / "work/t.py").write_text("def f(): return 2")
    text = JSP + '[rules]\ntenure = "t.py"'
    assert resolve(text).rules["tenure"]() == 1
    assert resolve(text, "rules.tenure=t.py").rules["tenure"]() == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (JSP + "[budget]\ntme = 3", "line 4: unknown key 'budget.tme'; did you mean 'budget.time'"),
        (JSP + "[budgt]\ntime = 3", "line 4: unknown table 'budgt'; did you mean 'budget'"),
        (JSP + "[budget]\ntime = -1", "line 4: budget.time must be at least 0"),
        (JSP + "[budget]\ntime = nan", "line 4: budget.time must be a number"),
        (JSP + "[budget]\nthreads = 1.5", "line 4: budget.threads must be a whole number"),
        (JSP + "[budget]\nthreads = true", "line 4: budget.threads must be a whole number"),
        (JSP + '[solver]\nname = "ns4"', "line 4: unknown solver 'ns4'; did you mean 'ns4s'"),
        (JSP + '[solver]\ndecoder = "priority"', "line 4: the solver 'memetic' takes no decoder"),
        (JSP + '[rules]\ntenur = "tuned"', "line 4: .*did you mean 'tenure'"),
        (JSP + '[rules]\nweight_update = "awl"', "line 4: .*did you mean 'awls'"),
        (JSP + '[advisor]\nname = "random"', "line 4: the solver 'memetic' takes no advice"),
        (GRAPH + '[solver]\nname = "ns4s"', "line 6: 'ns4s' is for jsp"),
        (GRAPH + '[advisor]\nname = "llm"', r"line 6: the advisor 'llm' needs an \[llm\]"),
        (GRAPH.replace("k = 2", "k = 0"), "line 3: problem.k must be at least 1"),
        (GRAPH + '[solver]\nname = "brkga"\n[decoder]\nname = "key"', "line 8: .*solver.decoder"),
        (GRAPH + '[solver]\nname = "brkga"\nmigrants = 5', "migrants must be at most 4"),
        (JSP + '[rules]\ntenure = "a\\u0000.py"', "line 4: .*is not a path"),
        (JSP + '[rules]\ntenure = "~$nobody"', "line 4: unknown rule"),
        (JSP + '[llm]\nname = "gemini"\nmodel = "m"\nmax_cost = 1', "reports no costs"),
        ("[problem\n", "not valid TOML.*line 1"),
    ],
)
def test_faults_name_the_file_the_line_and_the_cause(resolve, text, message):
    with pytest.raises(InputError, match=rf"p\.toml.*{message}"):
        resolve(text)


def test_no_advisor_also_drops_the_rule_that_would_make_a_prior(resolve):
    text = GRAPH + '[rules]\nnode_score = "share"'
    assert resolve(text).advisor.name == "rule"
    control = resolve(text, "advisor.name=none")
    assert (control.advisor, control.rules) == (None, {})
    with pytest.raises(InputError, match="this rule would have no effect"):
        resolve(text + '\n[advisor]\nname = "none"')


def test_a_cap_on_cost_is_taken_where_costs_are_reported_or_there_are_none(resolve):
    for name in ("openrouter", "ollama"):
        assert resolve(JSP, f"llm.name={name}", "llm.model=m", "llm.max_cost=1").llm.max_cost == 1


def test_only_set_is_refused_for_a_table_of_another_command():
    Settings.of({"run.seeds": [1]}).refuse_typed("run", since="this is one run")
    with pytest.raises(InputError, match=r"run\.seeds would have no effect"):
        Settings.parse(["run.seeds=[1]"]).refuse_typed("run", since="this is one run")
