import hashlib
import json

import pytest
from support.planning import OPERATIONS, WORKSHOP, read, refusal, rows, setups, source, workbook

from heurion import InputError, Match, solve
from heurion.problems.shop import FlexibleJobShop, GeneralShop
from heurion.problems.shop.display.summary import summarize
from heurion.problems.shop.formats.tables import sheets
from heurion.problems.shop.formats.tables.schema import USUAL

CLEAN = [
    ("Gear", 10, "Saw", 2.5),
    ("Gear", 20, "Fräse", 4),
    ("Gear", 20, "Lathe", 5.25),
    ("Shaft", 10, "Saw", 1),
    ("Shaft", 20, "Lathe", 3),
]
HEADER, *LINES = OPERATIONS.splitlines()
TITLES = HEADER.split(",")


def problem_of(given, **options):
    assert GeneralShop.recognize(given)["shop"] >= Match.LIKELY
    return GeneralShop(**options).narrower(given)[0]


def with_column(title, *cells):
    cells = [title, *cells, *[""] * (len(LINES) - len(cells))]
    return "".join(f"{a},{b}\n" for a, b in zip([HEADER, *LINES], cells, strict=True))


def durations(*texts, delimiter=";"):
    lines = [TITLES, *(["A", str(n), "M", f'"{text}"'] for n, text in enumerate(texts))]
    return "\n".join(map(delimiter.join, lines))


@pytest.mark.parametrize(
    "content",
    [
        OPERATIONS,
        OPERATIONS.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        OPERATIONS.replace(",", "\t").encode("utf-16"),
        OPERATIONS.replace(",", " , ").encode("utf-8-sig"),
        OPERATIONS.replace(",", "   "),
        OPERATIONS.replace("Fräse", "Fra\u0308se\xa0"),
        "Jobs, week 12\n,,,\n" + OPERATIONS.replace("\nShaft", "\n,,,\n\nShaft"),
        OPERATIONS.replace("0,", "0.0,").replace("\n", "\n,,,(h)\n", 1),
        "Plant,Berlin,Week,12\n" + OPERATIONS,
        OPERATIONS + "Total,,,15.75\nPrinted on 3 May\n",
        "".join(f"hall,{line}\n" for line in [HEADER, *LINES, "Total,,,15.75"]),
        with_column("hardness", "H", "S"),
        "\n".join([HEADER, *LINES[:2], HEADER, *LINES[2:]]),
        "\n".join(",".join(line.split(",")[::-1]) for line in [HEADER.upper(), *LINES[::-1]]),
        "\n".join(["Job ID,Op. no.,Work centre,Processing time (h)", *LINES]),
        "\n".join([f",{HEADER}", *(f"{n},{line}" for n, line in enumerate(LINES))]),
        OPERATIONS.replace("duration", "Run time\uff08h\uff09"),
        workbook(
            merged=["A1:A2", "B1:B2", "C1:C2", "A3:A5", "B4:B5", "A6:A7"],
            Jobs=[TITLES, [None, None, None, "(h)"], *CLEAN],
        ),
        json.dumps({"jobs": 2, "data": [dict(zip(TITLES, row, strict=True)) for row in CLEAN]}),
        workbook(Cover=[["Week 12"]], Jobs=[["Jobs"], [], *([None, *r] for r in [TITLES, *CLEAN])]),
    ],
    ids=lambda _: "",
)
def test_a_table_reads_the_same_however_it_was_saved(content):
    assert rows(read(content)) == CLEAN
    assert problem_of(source(content)) == "fjsp"


def test_the_problem_follows_from_the_tables():
    assert problem_of(source(OPERATIONS.replace("Gear,20,Lathe,5.25\n", ""))) == "jsp"
    assert problem_of(source(WORKSHOP)) == "fjsp-sdst"
    assert problem_of(source(with_column("due", "9"))) == "shop"
    assert problem_of(source(with_column("due", "9")), ignore=("due",)) == "fjsp"
    assert GeneralShop.recognize(source("from,to\na,b\n"))["shop"] < Match.LIKELY


@pytest.mark.parametrize(
    "names", [("2", "10"), ("Op9", "op10"), ("5 cut", "10 bend"), ("1.5", "2"), ("O1,2", "O1,10")]
)
def test_operations_go_by_their_numbers(names):
    shop = read(f'{HEADER}\nA,"{names[1]}",M,1\nA,"{names[0]}",M,1\n')
    assert tuple(map(str, shop.labels.operations)) == names


def test_named_operations_need_a_step():
    table = "job,operation,machine,duration,step\nA,weld,M,1,2\nA,cut 8mm,M,1,1\n"
    assert read(table).labels.operations == ["cut 8mm", "weld"]


def test_steps_without_numbers_go_by_their_rows_unless_those_were_sorted():
    table = f"{HEADER}\nA,Drill 8mm,M,1\nA,Drill 6mm,M,1\n"
    assert read(table).labels.operations == ["Drill 8mm", "Drill 6mm"]
    assert "steps in the order of their rows" in summarize(read(table))
    assert "in which order" in refusal(f"{HEADER}\nA,cut,M,1\nA,weld,M,1\n")
    assert "in which order" in refusal("job,machine,duration\nA,M,1\nB,M,1\nA,N,1\n")


@pytest.mark.parametrize("codes", [(501, 230), (501, 501)])
def test_a_code_for_the_operation_does_not_silently_overrule_the_step(codes):
    table = "job,operation,machine,duration,seq\nA,{},M,1,1\nA,{},N,1,2\n"
    assert "'operation' and 'seq' order this job differently" in refusal(table.format(*codes))
    assert read(table.format(10, 20)).labels.operations == [10, 20]


def test_names_stay_as_written():
    assert read(f"{HEADER}\n007,1,M10,1\n7,1,M2,1\n").labels.jobs == ["007", 7]


@pytest.mark.parametrize(
    ("texts", "delimiter", "ticks", "decimals"),
    [
        (["0.1", "0.2", "3"], ",", [1, 2, 30], 1),
        (["2.00", "1e1"], ",", [2, 10], 0),
        (["1.125"], ",", [1125], 3),
        (["1,125", "0,5"], ";", [1125, 500], 3),
        (["1.125", "0,5"], ";", [11250, 5], 1),
        (["1,200", "1,300.5"], ",", [12000, 13005], 1),
        (["1 200", "1'000'000"], ";", [1200, 1000000], 0),
    ],
)
def test_decimals_are_exact(texts, delimiter, ticks, decimals):
    shop = read(durations(*texts, delimiter=delimiter))
    assert (shop.duration.tolist(), shop.labels.decimals) == (ticks, decimals)


def test_releases_availability_and_setups():
    shop = read(WORKSHOP)
    assert shop.labels.show(shop.opening.job_time).tolist() == [0, 0, 4]
    assert shop.labels.machines == ["Dip", "Paint", "Saw"]
    assert shop.labels.show(shop.opening.machine_time).tolist() == [0, 1, 0]
    assert [shop.labels.families[f] for f in shop.opening.machine_family] == ["", "white", ""]
    times = setups(shop)
    assert (times["Paint", "red", "white"], times["Paint", "white", "red"]) == (4, 1)
    assert times["Saw", "steel", "brass"] == 0.5
    assert ("Saw", "steel", "steel") not in times
    assert summarize(shop) == (
        "3 jobs, 3 machines, 6 operations, 7 machine options, setups for 4 families,"
        " 1 release time, 1 machine available later"
    )


def test_further_tables_may_be_sheets_or_files(tmp_path):
    main, *others = WORKSHOP.split("\n\n")
    files = dict(zip(("jobs", "machines", "setups"), others, strict=True))
    for name, table in files.items():
        (tmp_path / name).write_text(table)
    sheets = {k: [r.split(",") for r in v.splitlines()] for k, v in {**files, "main": main}.items()}
    for shop in (read(main, **{k: tmp_path / k for k in files}), read(workbook(**sheets))):
        assert (summarize(shop), setups(shop)) == (
            summarize(read(WORKSHOP)),
            setups(read(WORKSHOP)),
        )


def test_a_release_holds_back_only_its_own_step_and_those_after_it():
    shop = read(with_column("Release", "1", "7"))
    assert (shop.opening.job_time.tolist(), shop.release.tolist()) == ([100, 0], [0, 700, 0, 0])


def test_a_family_need_only_be_written_once():
    shop = read(with_column("family", "a", "", "", "b") + "from,to,setup\na,b,1\n")
    assert shop.family.tolist() == [1, 1, 2, 2]


def test_without_families_setups_go_by_job_and_may_be_a_grid():
    shop = read(OPERATIONS + "\nChangeovers\nmachine,from,Gear,Shaft\nSaw,Gear,-,2\nSaw,Shaft,3,\n")
    assert setups(shop) == {("Saw", "Gear", "Shaft"): 2, ("Saw", "Shaft", "Gear"): 3}


def test_a_grid_may_have_a_column_of_notes():
    shop = read(OPERATIONS + "from,Gear,Shaft,Note\nGear,0,2,checked\nShaft,3,0,")
    assert setups(shop)["Saw", "Shaft", "Gear"] == 3
    assert summarize(shop).endswith("not used: 'Note'")


def test_a_machine_may_be_set_up_for_a_job_that_is_done():
    shop = read(OPERATIONS + "machine,family\nSaw,Pin\n\nfrom,to,setup\nPin,Gear,2\nGear,Shaft,1")
    assert shop.labels.families[shop.opening.machine_family[-1]] == "Pin"
    assert [shop.labels.families[family] for family in shop.family] == ["Gear"] * 2 + ["Shaft"] * 2
    assert setups(shop)["Saw", "Pin", "Gear"] == 2


def test_a_family_that_is_merged_over_jobs_holds_for_each():
    content = workbook(
        merged=["E2:E6"],
        Jobs=[
            [*TITLES, "family"],
            [*CLEAN[0], "steel"],
            *CLEAN[1:],
            ["from", "to", "setup"],
            [*"**1"],
        ],
    )
    assert read(content).family.tolist() == [1] * 4


def test_the_more_specific_setup_wins():
    times = setups(
        read(OPERATIONS + "machine,from,to,setup\nSaw,Gear,Shaft,3\n,Gear,Shaft,2\n*,*,*,1")
    )
    assert [times[machine, "Gear", "Shaft"] for machine in ("Saw", "Lathe")] == [3, 2]
    assert times["Saw", "Shaft", "Gear"] == 1
    times = setups(read(OPERATIONS + "machine,from,to,setup\n,Gear,*,4\n,*,Shaft,5\nSaw,*,Shaft,6"))
    assert [times[machine, "Gear", "Shaft"] for machine in ("Saw", "Lathe")] == [6, 4]


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("Liefertermin", ["2027-03-22"]),
        ("Weight (kg)", ["5"]),
        ("relase", ["5"]),
        ("Available hours", ["80"]),
        ("Feeds", ["Shaft"]),
        ("Needs", ['"Shaft, Pin"']),
        ("After", ["Shaft/10"]),
        ("Wanted", ["asap", "tbd", "2027-03-22"]),
        ("Wanted", ["22 Mar"]),
        ("Lot", ["20 ea"]),
        ("Zustand", ["Completed", "Open"]),
        ("Zustand", ["Cancelled", "Open", "On hold"]),
        ("Completed", ["yes", "no"]),
        ("Shift", ["Early"]),
        ("famly", ["steel"]),
    ],
)
def test_a_column_that_could_matter_is_refused_until_the_user_waives_it(title, cells):
    table = with_column(title, *cells)
    message = refusal(table)
    assert "line 1: " in message
    assert repr(title) in message
    shop = read(table, ignore=(message.rpartition("=")[2],))
    assert rows(shop) == CLEAN
    assert repr(title) in summarize(shop)


@pytest.mark.parametrize("title", ["Shipping Address", "Latest comment", "Laboratory"])
def test_a_column_of_text_passes_whatever_its_title(title):
    assert rows(read(with_column(title, "12 Mill Lane"))) == CLEAN


def test_a_label_that_begins_with_its_own_job_passes():
    assert rows(read(with_column("Label", *(f"{job}/{step}" for job, step, *_ in CLEAN)))) == CLEAN


@pytest.mark.parametrize("table", ["Job,Promised\nA,8:30\n", "Job,Due\nA,2027-03-22 18:27\n"])
def test_a_time_of_day_is_no_route(table):
    assert "the column 'duration' is missing" in refusal(table, "shop.csv")


def test_one_message_waives_all_columns():
    table = f"{HEADER},cost,Lot no.\nA,1,M,2,9,5\n"
    assert refusal(table).endswith("--set problem.ignore=cost,lot_no")
    assert refusal(table, ignore=("cost",)).endswith("--set problem.ignore=cost,lot_no")
    assert read(table, ignore=("cost,lot_no",)).operations == 1


def test_any_title_can_be_mapped(tmp_path):
    (tmp_path / "shop.csv").write_text("Auftrag,Nr,Anlage,Dauer,Rüsten\nA,1,Säge,30,0.5\n")
    with pytest.raises(InputError, match=r"problem\.columns\.job=TITLE"):
        solve(tmp_path / "shop.csv")
    columns = {"order": "Auftrag", "step": "nr", "machine": "Anlage", "duration": "Dauer (min)"}
    settings = {"problem.columns": columns, "problem.columns.setup": "Rüsten (h)"}
    assert solve(tmp_path / "shop.csv", settings=settings, iterations=1).objective == 60


@pytest.mark.parametrize(
    ("titles", "cells", "duration"),
    [
        ("Run time (min/pc),Pcs", "2,100", 200),
        ("run (s/10 pcs),qty,Setup (min)", "5,7,1", 63.5),
        ("run_min_per_pc,quantity", "2,3", 6),
        ("time (m),setup (hrs.)", "2,1", 62),
        ("run,quantity", "0.25,1.5", 0.375),
        ("duration,setup_minutes", "4,1", 5),
        ("duration (h),setup", "1:30,0:20", 110),
        ("duration,setup", "1900-01-01 01:00:00,0:20", 1520),
        ("duration,setup", "2 h,1h 5min", 185),
    ],
)
def test_a_duration_is_setup_plus_quantity_times_run(titles, cells, duration):
    assert rows(read(f"job,machine,{titles}\nA,M,{cells}\n")) == [("A", 1, "M", duration)]


def test_no_row_is_dropped_in_silence():
    assert summarize(read(OPERATIONS + "Total,,,9\nPrinted on 3 May\n")).endswith("line 7, 8")
    assert "line 7: 'Pin 20 Drill 4' is one cell" in refusal(OPERATIONS + "Pin 20 Drill 4\n")


ROUTES = [("A", 1, "Saw", 4), ("A", 2, "Mill", 3), ("B", 1, "Mill", 2)]


@pytest.mark.parametrize(
    "content",
    [
        "Job,Machine 1,Time 1,Machine 2,Time 2\nA,Saw,4,Mill,3\nB,Mill,2,,\n",
        "Job,Op1 Machine,Op1 Time,Op2 Machine,Op2 Time\nA,Saw,4,Mill,3\nB,Mill,2,,\n",
        "T2,M2,T1,M1,Job\n3,Mill,4,Saw,A\n,,2,Mill,B\n",
        "Job,Route\nA,Saw[4] -> Mill[3]\nB,Mill[2]\n",
        'Order,Steps\nA,"Saw (4), Mill (3)"\nB,Mill: 2\n',
        "product_id,operation_sequence,Subdivision,minutes\nA,2,Mill,3\nA,1,Saw,4\nB,1,Mill,2\n",
        "job,machine,duration\nA,Saw,4\nA,Mill,3\nB,Mill,2\n",
        workbook(
            Times=[[None, "O1", "O2"], ["A", 4, 3], ["B", 2]],
            Sequence=[[None, "O1", "O2"], ["A", "Saw", "Mill"], ["B", "Mill"]],
        ),
    ],
    ids=["pairs", "steps", "short", "arrows", "list", "titles", "rows", "two sheets"],
)
def test_each_layout_gives_the_long_table(content):
    assert rows(read(content)) == ROUTES


def test_a_matrix_is_a_flow_shop_or_a_choice_of_machines():
    assert rows(read("Job,Saw,Mill\nA,4,3\nB,-,2\n")) == [*ROUTES[:2], ("B", 2, "Mill", 2)]
    assert rows(read("job,op,M1,M2\nA,1,4,3\n")) == [("A", 1, "M1", 4), ("A", 1, "M2", 3)]
    assert "'machine' is missing" in refusal("job,op,Anlage,Zeit\nA,1,4,3\n")
    assert rows(read("Machine,J1,J2\nSaw,4,\nMill,3,2\n"))[-1] == ("J2", 2, "Mill", 2)
    assert rows(read("Job,Saw,Mill\nA,4,3\nTotal,4,3\n")) == ROUTES[:2]
    assert "is missing" in refusal("Job,Anlage 1,Zeit 1,Anlage 2,Zeit 2\nA,1,4,2,3\n")
    flow = "number of jobs, and so on :\n 3 2 1 9 9\nprocessing times :\n4 5 2\n3 2 6\n"
    assert read(flow).duration.tolist() == [4, 3, 5, 2, 2, 6]


def test_what_is_passed_over_is_in_the_summary():
    assert summarize(read(with_column("Customer", "ACME"))).endswith("not used: 'Customer'")
    standing = OPERATIONS + "job,release\nGear,1\nShaft,2\nFlange,3\n"
    assert summarize(read(standing)).endswith("not used: job 'Flange'")


def test_sheets_are_told_apart_in_any_script():
    content = workbook(Заказы=[TITLES, *CLEAN], Архив=[TITLES, CLEAN[0]])
    assert rows(read(content, ignore=(refusal(content).rpartition("=")[2],))) == CLEAN


def test_a_legacy_code_page_is_named_as_the_cause(tmp_path):
    (tmp_path / "shop.csv").write_bytes(OPERATIONS.encode("cp1250"))
    with pytest.raises(InputError, match="line 3: this is not text in UTF-8"):
        solve(tmp_path / "shop.csv")


def test_a_sheet_of_constraints_is_refused_until_the_user_waives_it():
    content = workbook(Jobs=[TITLES, *CLEAN], Shifts=[["Monday", 8]])
    assert "sheet 'Shifts'" in refusal(content)
    assert rows(read(content, ignore=("shifts",))) == CLEAN


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n".join([*LINES[:3], HEADER, *LINES[3:]]), "line 3: this row stands above its header"),
        (with_column("Qty", "5"), "is 'duration' for one piece or for the whole 'Qty'?"),
        (OPERATIONS.replace("duration", "run (pcs/h)"), "is not one of time"),
        (with_column("setup (h)", "1").replace("duration", "time (shifts)"), "no known unit"),
        (OPERATIONS + "machine,from,to\nSaw,06:00,14:00", "'06:00' is a time of day"),
        (HEADER, "line 1: there are no operations"),
        (OPERATIONS.replace("duration", "durations!x"), "line 1: the column 'duration' is missing"),
        (with_column("Job", "x"), "line 1: 'job' and 'Job' both give the job"),
        (OPERATIONS.replace(",Saw,1", ",,1"), "line 5: the cell under 'machine' is empty"),
        (OPERATIONS + "Sha", "line 7: the cell under 'operation' is empty"),
        (OPERATIONS + "Pin;10;Big old saw;3\n", "line 7"),
        (OPERATIONS.replace("2.5", "2,5"), "line 2: this row has more cells than the header"),
        (with_column("", "", "5"), "line 1: column 5 holds '5' below no title"),
        (OPERATIONS.replace("2.5", "-2.5"), "line 2: duration '-2.5' is negative"),
        (OPERATIONS.replace("2.5", "nan"), "line 2: the cell under 'duration' is empty"),
        (OPERATIONS.replace("2.5", "2:30"), "'duration' names no known unit"),
        (OPERATIONS.replace("2.5", "1e99"), "line 2: duration '1e99' is too large"),
        (OPERATIONS.replace("2.5", "0.333333333333333"), "has too many decimals"),
        (durations("1,200", "3"), "line 2: duration '1,200' could have decimals or thousands"),
        (durations("1.200"), "could have decimals or thousands"),
        (OPERATIONS.replace(",Saw,1", ",saw,1"), "machine 'saw' looks like the same"),
        (OPERATIONS + "Pin,1,Saw/Lathe,1", "line 7: machine 'Saw/Lathe' lists"),
        (
            OPERATIONS + "Gear,10,Saw,3",
            "line 7: machine 'Saw' names a machine that another row of this step names too",
        ),
        (with_column("due", "1", "2"), "line 3: due '2' differs"),
        (OPERATIONS + "job,release\nGaer,1", "line 8: unknown job 'Gaer'; did you mean 'Gear'?"),
        (
            OPERATIONS + "job,cost\nGear,1",
            "line 7: the column 'cost' holds numbers",
        ),
        (OPERATIONS + "machine,available\nMill,1", "line 8: unknown machine 'Mill'"),
        (WORKSHOP + "Paint,red,whiet,4", "unknown family 'whiet'"),
        (WORKSHOP + "Paint,red,white,5", "line 20: setup '5' differs from another row's"),
        (workbook(A=[TITLES, *CLEAN], B=[TITLES, *CLEAN]), "a second table of operations"),
        (workbook(A=[TITLES, ["A", 1, "M", "=2*3"]]), "line 2: duration '#UNCOMPUTED!' is a"),
        (workbook(A=[TITLES, ["=Z1", 1, "M", 2]]), "line 2: job '#UNCOMPUTED!' is a formula"),
        (OPERATIONS.replace(",Saw,1", ",#N/A,1"), "line 5: machine '#N/A' is the error of"),
        (OPERATIONS.replace("Shaft", "4.50012E+11"), "line 5: job '4.50012E+11' is a long number"),
        (OPERATIONS + 'Pin,1,"Mill 1, Mill 2",1', "machine 'Mill 1, Mill 2' lists several"),
        (with_column("Unit", "h", "min"), "line 1: the column 'Unit' holds several units"),
        (OPERATIONS + "from,to,setup\nsteel,brass,1", "No column is titled 'family'"),
        (
            with_column("family", "a", "b") + "from,to,setup\n*,*,1",
            "line 5: this operation needs a family",
        ),
        ('{"jobs": 2, "data": [{"job": 0}]}', "announces 2 jobs"),
        ('{"data": [\n{"job": 0', "line 2: not valid JSON"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) and "\n" not in value else "",
)
def test_a_fault_is_named_with_its_line(content, message):
    assert message in refusal(content)


@pytest.mark.parametrize("delimiter", [",", "   "])
def test_cells_are_counted_before_they_are_parsed(monkeypatch, delimiter):
    table = source(OPERATIONS.replace(",", delimiter))
    monkeypatch.setattr(sheets, "MAX_CELLS", 24)
    assert sheets.parse_sheets(table, USUAL)
    monkeypatch.setattr(sheets, "MAX_CELLS", 23)
    with pytest.raises(InputError, match="23 cells"):
        sheets.parse_sheets(table, USUAL)


def test_a_result_has_the_digest_of_each_side_table(tmp_path):
    shop, jobs = tmp_path / "shop.csv", tmp_path / "jobs.csv"
    shop.write_bytes(OPERATIONS.encode())
    jobs.write_bytes(b"job,release\nGear,1\nShaft,2\n")
    about = solve(shop, jobs=jobs, iterations=1).instance
    assert about["files"] == {"jobs": hashlib.sha256(jobs.read_bytes()).hexdigest()}


def test_there_is_nothing_to_pick_from_a_table():
    with pytest.raises(InputError, match="one shop"):
        FlexibleJobShop(pick=7).read(source(OPERATIONS))


@pytest.mark.parametrize("slip", ["Gear.", "\uff27ear"])
def test_a_slip_does_not_split_a_job(slip):
    with pytest.raises(InputError, match="the same job"):
        FlexibleJobShop().read(source(OPERATIONS.replace("Gear", slip, 1)))
