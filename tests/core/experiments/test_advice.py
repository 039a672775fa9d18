import pytest
from support.mock_llm import MockLLM

ASKING = '[advisor]\nname = "asking"\n[llm]\n'


def served(mock):
    return ASKING + "".join(f"{key} = {value!r}\n" for key, value in mock.table.items())


def test_advice_is_asked_for_once_an_instance(lab):
    with MockLLM("1", "2", "3") as mock:
        text = served(mock) + "[variants.x]\n[variants.y]\nsolver.extra = 100"
        lab.run(text, "run.seeds=[1, 2]")
        experiment = lab.run(text, "run.seeds=[3]", "run.variants=y", "llm.timeout=9")
    assert mock.prompts == ["Advise on 10.", "Advise on 20.", "Advise on 30."]
    assert [run.objective for run in experiment.runs[:6]] == [11, 11, 111, 111, 111, 22]
    assert len({run.notes["shared_advice"] for run in experiment.runs}) == 3
    assert experiment.runs[0].pipeline["llm"]["name"] == mock.table["name"]
    assert len((lab.out / "llm/x/calls.jsonl").read_text().splitlines()) == 3


def test_a_cap_holds_for_the_whole_experiment(lab):
    with MockLLM("1", "2", "3") as mock:
        for _ in range(2):
            with pytest.warns(UserWarning, match="reached a cap"):
                assert len(lab.run(served(mock), "llm.max_calls=2").runs) == 2
        assert len(mock.prompts) == 2
        assert len(lab.run(served(mock), "llm.max_calls=3").runs) == 3


def test_runs_without_advice_go_on_while_replies_are_awaited(lab):
    text = ASKING + 'name = "manual"\nwait = false\n'
    text += '[variants.advised]\n[variants.plain]\nadvisor.name = "none"'
    with pytest.warns(UserWarning, match="waiting for reply"):
        experiment = lab.run(text)
    assert ({run.variant for run in experiment.runs}, experiment.failures) == ({"plain"}, ())
    assert "failed" not in (lab.out / "results.csv").read_text()
    for reply in lab.out.rglob("*.reply.md"):
        reply.write_text("4")
    assert [run.objective for run in lab.run(text).runs[:2]] == [14, 10]


def test_the_key_reaches_neither_a_worker_nor_the_folder(real_lab, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-secret")
    with MockLLM("1") as mock:
        [run] = real_lab.run(served(mock), "problem.instances=cases/a.txt").runs
    assert run.objective == 11
    assert not run.notes["has_key"]
    files = [path for path in real_lab.out.rglob("*") if path.is_file()]
    assert not any(b"sk-test" in path.read_bytes() for path in files)


def test_a_variant_with_another_backend_keeps_the_caps(lab):
    text = ASKING + 'name = "ollama"\nmodel = "m"\nmax_calls = 0\n'
    text += '[variants.x]\nllm.name = "manual"\nllm.wait = false'
    with pytest.warns(UserWarning, match="reached a cap"):
        assert not lab.run(text).runs
