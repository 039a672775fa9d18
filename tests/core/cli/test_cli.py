import json
import os
import signal
import subprocess
import sys
from importlib.metadata import version

import pytest

import heurion
from heurion.cli import main

SHOP = "2 2\n0 3 1 2\n1 4 0 1\n"


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.txt").write_text(SHOP)
    (tmp_path / "short.txt").write_text(SHOP[:-3])

    def cli(command):
        monkeypatch.setattr(sys, "stderr", sys.stderr)  # `main` wraps it
        monkeypatch.setattr(sys, "argv", ["heurion", *command.split()])
        with pytest.raises(SystemExit) as caught:
            main()
        return caught.value.code, *capsys.readouterr()

    return cli


def test_solve_then_check(cli, tmp_path):
    status, out, err = cli("solve shop.txt --out new/r.json")
    assert (status, err) == (0, "")
    assert "optimal" in out
    assert cli("check shop.txt new/r.json")[:2] == (0, "valid, with objective 6\n")
    result = json.loads((tmp_path / "new/r.json").read_text())
    result["solution"]["operations"].pop()
    (tmp_path / "bad.json").write_text(json.dumps(result))
    assert cli("check shop.txt bad.json")[0] == 1


@pytest.mark.parametrize(
    ("damage", "status"), [({"pipeline": [1]}, 2), ({"objective": 10**400}, 1)]
)
def test_a_damaged_result_gets_a_message(cli, tmp_path, damage, status):
    cli("solve shop.txt --out r.json")
    path = tmp_path / "r.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | damage))
    assert cli("check shop.txt r.json")[0] == status


def test_an_advisors_file_is_not_overwritten(cli, tmp_path):
    (tmp_path / "g.txt").write_text("a b\nb c\nc a\n")
    (tmp_path / "p.csv").write_text("a,1\nb,1\nc,1\n")
    advice = "--set advisor.name=file --set advisor.path=p.csv"
    status, _, err = cli(f"solve g.txt --set problem.k=1 {advice} --out p.csv")
    assert (status, "overwrite" in err) == (2, True)


def test_a_result_is_continued_in_place_but_a_plan_is_not_overwritten(cli):
    for name, status in {"r.json": 0, "plan.csv": 2}.items():
        cli(f"solve shop.txt --out {name}")
        assert cli(f"solve shop.txt --start {name} --out {name}")[0] == status


def test_a_narrow_code_page_gets_escapes(tmp_path):
    (tmp_path / "g.txt").write_text("北 b\n北 c\n", encoding="utf-8")
    command = [sys.executable, "-m", "heurion", "solve", tmp_path / "g.txt", "--set", "problem.k=1"]
    shown = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert rb'"\u5317"' in shown


def test_version(cli):
    assert cli("--version")[:2] == (0, f"heurion, version {version('heurion')}\n")


def test_plugins_lists_and_describes(cli):
    assert "ns4s" in cli("plugins")[1]
    assert "rules.weight_update" in cli("plugins ns4s")[1]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("solve missing.txt", "missing.txt: No such file"),
        ("solve shop.txt --problem jps", "did you mean 'jsp'"),
        ("solve shop.txt --set budget", "KEY=VALUE"),
        ("solve shop.txt --seed -1", "seed"),
        ("solve shop.txt --threads 0", "at least 1"),
        ("solve shop.txt --out shop.txt", "overwrite"),
        ("solve shop.txt --out shop.txt/r.json", "cannot write"),
        ("solve shop.txt --out r.json.gz", ".json or .csv or .xlsx"),
        ("solve shop.txt --plot chart.doc", "chart.doc"),
        ("solve shop.txt --start shop.txt", "not a result file"),
        ("solve shop.txt --set run.seeds=[1,2]", "one run"),
        ("solve shop.txt --set llm.name=ollama --set llm.model=x", "no advisor"),
        ("solve shop.txt --set budget=3", "such as budget.KEY"),
        ("check shop.txt r.json --set problme.k=1", "no effect"),
        ("solve shop.txt --problem kddsp --set problem.seeds=3", "known: problem."),
        ("solve short.txt", "the file was taken for jsp; if it is not, choose with --problem"),
        ("plugins ns4", "did you mean 'ns4s'"),
    ],
)
def test_bad_input_exits_2_with_one_message(cli, tmp_path, command, message):
    status, out, err = cli(command)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert (tmp_path / "shop.txt").read_text() == SHOP


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("threads", ["1", "2"])
def test_a_terminal_shows_progress_and_ctrl_c_keeps_the_best(tmp_path, threads):
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "heurion", "solve", "ta41", "--time", "60"]
    command += ["--threads", threads, "--out", tmp_path / "r.json"]
    with subprocess.Popen(
        command,
        stderr=terminal,
        stdout=subprocess.DEVNULL,
        env={**os.environ, "TERM": "xterm"},
    ) as process:
        os.close(terminal)
        shown = b""
        while b"s left" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    os.close(screen)
    assert b"best" in shown
    assert b"bound" in shown
    assert heurion.check("ta41", tmp_path / "r.json") > 0
