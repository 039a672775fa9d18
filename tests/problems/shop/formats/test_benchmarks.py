import gzip

import pytest
from support.planning import read, refusal, rows, setups, source

from heurion import InputError, Match, Source, solve
from heurion.problems.shop import FlexibleJobShop, JobShop, SetupJobShop

JSP = "2 2\n0 3 1 2\n1 4 0 0\n"
JSP_ROWS = [(0, 0, 0, 3), (0, 1, 1, 2), (1, 0, 1, 4), (1, 1, 0, 0)]
FJSP = "2 2 1.5\n2 1 1 3 2 1 4 2 5\n1 1 2 6\n"
TAILLARD = "Nb of jobs, Nb of Machines\n2 2 11 22 9 9\nTimes\n3 2\n4 0\nMachines\n1 2\n2 1\n"


def detected(given):
    matches = {
        p.name: p.recognize(given).get(p.name, Match.NO)
        for p in (JobShop, FlexibleJobShop, SetupJobShop)
    }
    return {name: match for name, match in matches.items() if match}


@pytest.mark.parametrize(
    "text",
    [
        JSP,
        "# a comment\n\nTwo jobs, 2x2\n 2\t2 \r\n0 3 1 2 # first\r\n\r\n1 4\xa00 0",
        "2 2\n0 3 1 2 -1 -1\n1 4 0 0 -1 -1\n",
        f"+++\ninstance one\n+++\n{JSP}+++\nEOF\n",
        JSP.encode("utf-16"),
    ],
)
def test_jsp_layouts(text):
    assert rows(read(text)) == JSP_ROWS
    assert detected(source(text)) == {"jsp": Match.CERTAIN}


@pytest.mark.parametrize("text", [TAILLARD, "2 2\n1 3 2 2\n2 4 1 0\n"])
def test_machines_keep_the_numbers_of_the_file(text):
    assert rows(read(text)) == [(j, o, m + 1, d) for j, o, m, d in JSP_ROWS]


def test_jobs_may_differ_in_length_and_revisit_a_machine():
    assert rows(read("2 3\n0 5\n2 7 2 8\n")) == [(0, 0, 0, 5), (1, 0, 2, 7), (1, 1, 2, 8)]


def test_fjsp():
    assert rows(read(FJSP)) == [(0, 0, 1, 3), (0, 1, 1, 4), (0, 1, 2, 5), (1, 0, 2, 6)]
    assert detected(source(FJSP)) == {"fjsp": Match.CERTAIN}
    with pytest.raises(InputError, match="it is fjsp, not jsp"):
        JobShop().read(source(FJSP))


def test_setups_by_job_and_by_operation():
    by_job = FJSP + "1 9\n9 9\n0 2\n3 0\n"
    assert setups(read(by_job)) == {(1, 0, 0): 1, (2, 0, 1): 2, (2, 1, 0): 3}
    by_operation = FJSP + "0 7 99\n8 0 99\n99 99 99\n" + "99 99 99\n99 0 2\n99 3 0\n"
    assert setups(read(by_operation)) == {(1, 0, 1): 7, (1, 1, 0): 8, (2, 1, 2): 2, (2, 2, 1): 3}
    assert detected(source(by_job)) == {"fjsp-sdst": Match.CERTAIN}


def test_rows_that_fit_both_layouts_leave_the_choice_to_the_user():
    text = "2 3\n1 1 2 5\n1 1 3 7\n"
    assert detected(source(text)) == {"jsp": Match.CERTAIN, "fjsp": Match.CERTAIN}
    assert [kind().read(source(text)).operations for kind in (JobShop, FlexibleJobShop)] == [4, 2]


@pytest.mark.parametrize("text", ["1 2\n2 3\n3 1\n", "1 2 5\n2 3 1\n", "1 2 5 99\n2 3 1 98\n"])
def test_an_edge_list_is_left_to_the_graph_problems(text):
    assert max(detected(source(text)).values(), default=Match.NO) < Match.LIKELY


def test_a_collection_asks_for_a_pick():
    text = f"instance a\n{JSP}+++\ninstance b\nabout b\n1 1\n0 -9\n"
    assert "problem.pick=NAME: a, b" in refusal(text)
    assert rows(read(text, pick="a")) == JSP_ROWS
    assert "line 9" in refusal(text, pick="b")
    assert "unknown instance 'c'" in refusal(text, pick="c")
    assert read(TAILLARD + TAILLARD.replace("3 2", "8 2"), pick=2).duration[0] == 8


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "shop.txt: the file is empty"),
        ("0 3 1 2\n", "line 1: expected a header"),
        ("0 2\n", "line 1: a shop needs a job"),
        ("1000000000 2\n0 3 1 2\n", "line 1: 1,000,000,000 jobs exceed the limit"),
        ("1 1000000000\n0 3 1 2\n", "line 1: 1,000,000,000 machines exceed the limit"),
        ("2 2\n0 3 1 2\n", "line 2: the file ends after 1 of the 2 jobs"),
        ("2 2\n0 3 1 2\n1 4", "line 3: the file ends in the middle of the last job"),
        ("2 2\n0 3 1 2\n1 4 0\n", "line 3: a job is pairs"),
        ("2 2\n0 3 1 2 -1 -1\n1 4\n", "line 3: this job does not end in -1 -1"),
        (JSP + "0 1 1 1\n", "line 4: the header announces 2 jobs"),
        (JSP.replace("4", "-4"), "line 3: operation 0 of job 1 has the negative duration -4"),
        (JSP.replace("1 4", "7 4"), "line 3: unknown machine 7"),
        (JSP.replace("0 3", "9 3"), "line 2: unknown machine 9"),
        (JSP.replace("1 4", "2 4"), "line 3: unknown machine 2"),
        (JSP.replace("4", "4,5"), "line 3: 4,5 is not a whole number"),
        (JSP.replace("4", "four"), "line 3: expected a whole number, not 'four'"),
        (JSP.replace("4", "9" * 30), "line 3: " + "9" * 30 + " is too large"),
        (JSP.replace("4", "9" * 18), "line 3: the times could add up to more than the limit"),
        (FJSP.replace("2 5", "1 5"), "line 2: operation 1 of job 0 lists machine 1 twice"),
        (FJSP.replace("1 1 2 6", "2 1 2 6"), "line 3: this job's numbers do not add up"),
        (FJSP.replace("2 1 1 3 2", "2 0 2"), "line 2: this job's numbers do not add up"),
        (FJSP + "0 1\n1 0\n0 1\n", "line 6: 2 machines need 4 lines of setup times"),
        (FJSP + "0 1\n1 0\n0 -1\n1 0\n", "line 6: the setup time -1 is negative"),
        (TAILLARD.replace("4 0", "4"), "line 5: expected 2 numbers, not 1"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message):
    assert message in refusal(text)


@pytest.mark.parametrize("text", ["3 2\n0 3 1 2\n", "3 2\n0 3 x 2\n", FJSP[:-5]])
def test_a_damaged_file_is_still_taken_for_a_shop(text):
    assert list(detected(source(text)).values()) == [Match.CERTAIN]


def test_published_files(data, tmp_path):
    sizes = {
        "fjsp_0based_no_third.txt": (FlexibleJobShop(), 55),
        "fjsp_1based_float_header.txt": (FlexibleJobShop(), 36),
        "fjsp_1based_int_header.txt": (FlexibleJobShop(), 55),
        "jsp_comment_header.txt": (JobShop(), 36),
        "jsp_dacol_terminated.txt": (JobShop(), 10000),
        "jsp_orlib_multi.txt": (JobShop(pick="abz6"), 100),
        "jsp_ragged.txt": (JobShop(), 4307),
        "jsp_scheduleopt.json": (JobShop(), 36),
        "jsp_standard.txt": (JobShop(), 36),
        "jsp_taillard_two_matrix.txt": (JobShop(), 225),
        "sdst_job_matrix.txt": (SetupJobShop(), 50),
        "sdst_operation_matrix.fjs": (SetupJobShop(), 4),
    }
    for name, (problem, operations) in sizes.items():
        packed = tmp_path / f"{name}.gz"
        packed.write_bytes(gzip.compress((data / "formats/shop" / name).read_bytes()))
        assert solve(packed, pick=problem.pick, iterations=1).problem == problem.name
        assert problem.read(Source.open(packed)).operations == operations
