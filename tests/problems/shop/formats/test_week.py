"""A planner's week: orders, routings, shifts and operators in, and the plan's workbook out."""

import io
from datetime import date, datetime

import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner
from support.planning import read, refusal, source, workbook

import heurion
from heurion.cli import app
from heurion.problems.shop import GeneralShop, build_shop
from heurion.problems.shop.display.summary import summarize

NOW = "2027-03-22 06:00"  # a Monday
WEEK = {
    "orders": "Work Order,Item Code,Qty,Priority,Due Date,Parent Order,Customer\n"
    "Pump,P,2,1,2027-03-25,,Acme\nShaft,S,10,3,,Pump,Acme\nSpare,S,100,3,2027-03-22,,=Bax\n",
    "routings": "Item Code,Seq,Operation,Work Centre,Setup (h),Run (min/pc),Lead Time (days)\n"
    "S,10,Turn,TURN,0.5,6.05,\nS,20,Harden,HT,0,0,1\nP,10,Fit,BENCH,0,30,\n",
    "machines": "Machine,Work Centre,Calendar,Operator Needed\n"
    "Lathe,TURN,Long,setup\nBench,BENCH,Long,all\n",
    "shifts": "Calendar,Days,From,To\nLong,Mon-Fri,06:00,22:00\nEarly,Mon-Fri,06:00,14:00\n",
    "operators": 'Operator,Shift,Skills\nAnn,Early,"TURN, BENCH"\n',
}
BY_DUE_DATE = {"solver.name": "dispatch", "rules.dispatch": "edd"}


def week(**changes):
    return "\n".join((WEEK | changes).values())


def solved(tmp_path, text, now=NOW, **options):
    (tmp_path / "week.csv").write_text(text)
    options.setdefault("settings", BY_DUE_DATE)
    return heurion.solve(tmp_path / "week.csv", now=now, iterations=1, **options)


def spans(result):
    return {
        row["job"] + row["operation"]: (row["start"][8:], row["end"][8:])
        for row in result.solution["operations"]
    }


def test_the_week_is_planned_by_its_calendars_and_links(tmp_path):
    result = solved(tmp_path, week())
    assert spans(result) == {
        "Spare10": ("22T06:00", "22T16:35"),  # Ann is needed for the setup alone
        "Spare20": ("22T16:35", "23T16:35"),
        "Shaft10": ("23T06:00", "23T07:31"),  # 30 + 60.5 minutes, once Ann is back
        "Shaft20": ("23T07:31", "24T07:31"),
        "Pump10": ("24T07:31", "24T08:31"),
    }
    assert result.objective == 16 * 60 + 35
    assert "priority 1 weighs 2, 3 weighs 1" in result.instance["summary"]
    assert result.remarks["orders"] == "1 of 2 on time, 1 late, by 16 h 35 min in all"
    assert heurion.check(tmp_path / "week.csv", result) == result.objective


def test_sheets_files_and_data_frames_give_the_same_shop(tmp_path):
    frames = {name: pd.read_csv(io.StringIO(text)) for name, text in WEEK.items()}
    frames["orders"]["Due Date"] = pd.to_datetime(frames["orders"]["Due Date"])
    for name, text in WEEK.items():
        (tmp_path / name).write_text(text)
    others = [name for name in WEEK if name != "routings"]
    with pd.ExcelWriter(content := io.BytesIO()) as writer:
        for name, frame in frames.items():
            frame.replace("=Bax", "Bax").to_excel(writer, sheet_name=name.title(), index=False)
    expected = read(week(), now=NOW)
    for shop in (
        read(WEEK["routings"], now=NOW, **{name: tmp_path / name for name in others}),
        read(content.getvalue(), now=NOW),
        GeneralShop(now=NOW).adopt(frames),
        build_shop(
            frames["routings"], now=datetime(2027, 3, 22, 6), **{n: frames[n] for n in others}
        ),
    ):
        assert (shop.calendars, shop.crews) == (expected.calendars, expected.crews)
        for field in ("duration", "due", "weight", "machine", "unattended"):
            assert getattr(shop, field).tolist() == getattr(expected, field).tolist()


@pytest.mark.parametrize(
    ("rows", "end"),
    [
        ("Lathe,2027-03-22 08:00,2027-03-22 10:00,", "22T18:35"),
        ("TURN,2027-03-22,2027-03-23,closed", "24T16:35"),
        ("*,2027-03-22 00:00,2027-03-23 00:00,", "23T16:35"),
        ("Ann,2027-03-22,,", "23T16:35"),
        ("*,2027-03-22,,\nLathe,2027-03-22,,open\nAnn,2027-03-22,,open", "22T16:35"),
    ],
)
def test_exceptions(tmp_path, rows, end):
    text = week(exceptions=f"Machine,From,To,State\n{rows}\n")
    assert spans(solved(tmp_path, text))["Spare10"][1] == end


def test_a_night_shift_passes_midnight_and_the_clock_is_taken_as_it_reads(tmp_path):
    text = "job,machine,duration (h)\nA,M,7\n\ncalendar,days,from,to\nNight,Sat,22:00,04:00\n"
    assert spans(solved(tmp_path, text)) == {"A1": ("27T22:00", "03T23:00")}


def test_shifts_may_go_by_machine_and_holidays_by_date(tmp_path):
    text = "job,machine,time (h)\nA,M,9\n\nmachine,days,from,to\nM,daily,8,16\n"
    text += "\nDate,Holiday\n2027-03-23,Carnival\n"
    assert spans(solved(tmp_path, text)) == {"A1": ("22T08:00", "24T09:00")}


def test_outside_work_may_count_working_days(tmp_path):
    text = "job,machine,lead time (working days)\nA,,2\n"
    assert spans(solved(tmp_path, text, "2027-03-26 12:00"))["A1"][1] == "30T12:00"


def test_the_date_that_exports_write_for_none_is_none():
    assert (read(week().replace("2027-03-25", "9999-12-31"), now=NOW).due < 10**9).sum() == 1


def test_a_crew_is_so_many_workers():
    shop = read(week(operators="crew,calendar,work centres,size\nFitters,Early,*,2\n"), now=NOW)
    assert (shop.labels.workers, shop.crews) == (["Fitters 1", "Fitters 2"], ((), (0, 1)))


def test_finished_orders_and_steps_are_not_planned_again(tmp_path):
    orders = "order,part,qty,status\nA,S,1,Completed\nB,S,10,Released\nC,S,10,\n"
    progress = "order,operation,status,quantity done\nB,Harden,running,\nC,0010,running,8\n"
    assert spans(solved(tmp_path, week(orders=orders, progress=progress))) == {
        "B20": ("22T06:00", "23T06:00"),
        "C10": ("22T06:00", "22T06:13"),
        "C20": ("22T06:13", "23T06:13"),
    }


def test_one_run_reports_all_that_is_wrong():
    broken = week().replace("Spare,S", "Spare,X").replace("2027-03-25", "03/04/2027")
    broken = broken.replace("Fit,BENCH", "Fit,BENCJ").replace("Long,all", "Lang,some")
    lines = refusal(broken.replace("Customer", "Customer,Cost").replace("Acme", "Acme,3"), now=NOW)
    for fault in (
        "line 1: the column 'Cost' holds numbers",
        "line 2: Due Date '03/04/2027' could begin with the day or with the month",
        "line 4: Item Code 'X' has no routing",
        "line 9: unknown machine or work centre 'BENCJ'; did you mean 'BENCH'?",
        "line 13: Operator Needed 'some' is not understood",
        "line 13: Calendar 'Lang' is no known calendar in the table of shifts",
    ):
        assert fault in lines


@pytest.mark.parametrize(
    ("text", "now", "message"),
    [
        (week(), None, "say when the plan begins"),
        ("job,machine,time (h),release\nA,M,1,20270322", None, "'20270322' is a date"),
        (week().replace(" (h)", ""), NOW, "problem.columns.setup=Setup (min)"),
        (week().replace('"TURN, BENCH"', "TURN"), NOW, "'Bench' needs an operator, but none"),
        (week().replace(",Pump,", ",Pomp,"), NOW, "'Pomp' is not among the orders"),
        (
            week().replace("2027-03-25,", "2027-03-25,Shaft"),
            NOW,
            "line 2: Parent Order 'Shaft' closes a cycle",
        ),
        (week().replace("S,20,", "S,10,"), NOW, "'Harden' shares its number with another step"),
        (week().replace("Setup (h)", "Setup (days)"), NOW, "whole days or in working days"),
        (week().replace(",100,", ",,"), NOW, "line 4: this order has no quantity"),
        (week(progress="order,op,status\nSpare,15,done"), NOW, "does not name one step"),
        (week(progress="order,op,status\nSpare,10,on hold"), NOW, "'on hold' is not understood"),
        (
            workbook(A=[["job", "machine", "time"], ["A", "M", 1]], Tools=[["M", "T1"]]),
            None,
            "Tools",
        ),
    ],
    ids=lambda _: "",
)
def test_a_fault_is_named(text, now, message):
    assert message in refusal(text, now=now)


def sheets(path):
    return {
        sheet.title: [dict(zip(header, row, strict=True)) for row in rows]
        for sheet in openpyxl.load_workbook(path)
        for header, *rows in [list(sheet.values)]
    }


def test_the_workbook(tmp_path):
    orders = WEEK["orders"].replace("2027-03-25", "2027-03-23 12:00")
    result = solved(tmp_path, week(orders=orders), out=tmp_path / "plan.xlsx")
    book = sheets(tmp_path / "plan.xlsx")
    assert list(book) == ["Plan", "Orders", "Machine lists", "Load"]
    first = book["Plan"][0]
    assert [
        first[title] for title in ("job", "worker", "start", "Qty", "Customer", "operation name")
    ] == [*("Spare", "Ann", datetime(2027, 3, 22, 6), 100, "=Bax", "Turn")]
    assert first["due"].date() == date(2027, 3, 22)
    assert {row["job"]: (row["late (h)"], row["reason"]) for row in book["Orders"]} == {
        "Pump": (
            20.52,
            "Step 10 of Shaft waited 10 h 35 min for Lathe, behind Spare,"
            " and then 13 h 25 min more.",
        ),
        "Spare": (
            16.58,
            "It could not be on time even in an empty shop: 2027-03-23 16:35 at the earliest.",
        ),
        "Shaft": (None, None),
    }
    assert [row["machine"] for row in book["Machine lists"]] == [
        "Bench",
        *["Lathe"] * 2,
        *["outside"] * 2,
    ]
    assert [tuple(row.values())[2:] for row in book["Load"]] == [(1, 80, 1), (12.1, 80, 15)]
    settings = {"problem.now": NOW}
    assert (
        heurion.check(tmp_path / "week.csv", tmp_path / "plan.xlsx", settings=settings)
        == result.objective
    )


@pytest.mark.parametrize("name", ["plan.xlsx", "plan.csv", "plan.json"])
def test_with_nothing_changed_nothing_moves(tmp_path, name):
    first = solved(tmp_path, week(), out=tmp_path / name)
    again = solved(tmp_path, week(), start=tmp_path / name, out=tmp_path / "new.xlsx", settings={})
    assert again.solution == first.solution
    assert "no search" in again.instance["summary"]
    assert sheets(tmp_path / "new.xlsx")["Changes"] == []
    rushed = week().replace("2027-03-25", "2027-03-23")
    assert "no search" not in solved(tmp_path, rushed, start=tmp_path / name).instance["summary"]


def test_progress_as_planned_moves_nothing_even_without_times(tmp_path):
    first = solved(tmp_path, week(), out=tmp_path / "plan.xlsx")
    text = week(progress="order,operation,status\nSpare,20,running\n")
    again = solved(tmp_path, text, "2027-03-22 20:00", start=tmp_path / "plan.xlsx")
    assert spans(again) == spans(first)
    assert "no search" in again.instance["summary"]


@pytest.mark.parametrize(("since", "end"), [("17:00", "22T15:00"), ("12:00", "22T21:40")])
def test_the_end_that_the_floor_expects_stands_unless_a_downtime_comes_first(tmp_path, since, end):
    text = week(
        progress="order,op,status,start,end\nSpare,10,running,2027-03-22 06:00,2027-03-22 15:00\n",
        exceptions=f"machine,from,to\nLathe,2027-03-22 {since},2027-03-22 17:05\n",
    )
    assert spans(solved(tmp_path, text, "2027-03-22 10:00"))["Spare10"] == ("22T06:00", end)


def test_a_step_that_runs_on_an_unknown_machine_is_planned_anew_and_said_to_be(tmp_path):
    machines = WEEK["machines"] + "Lathe 2,TURN,Long,setup\n"
    result = solved(
        tmp_path, week(machines=machines, progress="order,op,status\nShaft,10,running\n")
    )
    assert "1 running on an unknown machine" in result.instance["summary"]
    assert heurion.check(tmp_path / "week.csv", result) == result.objective


def test_an_edited_plan_is_retimed_and_its_changes_are_listed(tmp_path):
    solved(tmp_path, week(), out=tmp_path / "plan.csv")
    plan = tmp_path / "plan.csv"
    plan.write_text(
        plan.read_text()
        .replace("Ann,2027-03-23T06:00", "Ann,2027-03-22T06:00")
        .replace("Spare,10,Lathe,Ann,2027-03-22T06:00", "Spare,10,Lathe,Ann,2027-03-22T07:00")
    )
    result = solved(tmp_path, week(), start=plan, replan="retime", out=tmp_path / "new.xlsx")
    assert spans(result)["Spare10"] == ("22T07:31", "22T18:06")
    changes = [tuple(row.values()) for row in sheets(tmp_path / "new.xlsx")["Changes"]]
    was, now = datetime(2027, 3, 23, 16, 35), datetime(2027, 3, 23, 18, 6)
    assert changes[0] == ("Spare", None, "finishes later, past its due date", was, now, 1.52)
    assert result.remarks["delayed"] == "Spare by 1 h 31 min"
    assert "orders: 1 later (1 of them late)" in result.remarks["changes"]


def test_a_file_that_is_no_whole_shop_is_refused_with_the_option_that_it_needs(tmp_path):
    solved(tmp_path, week(), out=tmp_path / "plan.xlsx")
    assert "goes with --start" in refusal((tmp_path / "plan.xlsx").read_bytes(), now=NOW)
    assert "problem.routings=FILE" in refusal(WEEK["orders"], now=NOW)
    assert "problem.orders=FILE" in refusal(WEEK["routings"], now=NOW)


def test_a_freeze_after_now_holds_the_next_hours(tmp_path):
    first = solved(tmp_path, week(), out=tmp_path / "plan.csv")
    rushed = week(orders=WEEK["orders"] + "Rush,S,1,1,2027-03-21,,\n")
    result = solved(tmp_path, rushed, start=tmp_path / "plan.csv", freeze="2027-03-22 12:00")
    assert spans(result)["Spare10"] == spans(first)["Spare10"]
    assert spans(result)["Rush10"][0].startswith("23T0")
    assert result.remarks["new"].startswith("Rush ends at 2027-03-24")


def test_the_template_solves_as_it_stands_and_replaces_nothing(tmp_path):
    path = tmp_path / "shop.xlsx"
    assert CliRunner().invoke(app, ["template", str(path)]).exit_code == 0
    assert "5 jobs, 4 machines, 4 workers" in summarize(
        GeneralShop().read(source(path.read_bytes()))
    )
    assert heurion.solve(path, settings=BY_DUE_DATE, iterations=1).objective == 0
    assert "never replaces" in str(CliRunner().invoke(app, ["template", str(path)]).exception)


def test_steps_that_run_on_one_machine_go_on_in_turn(tmp_path):
    progress = "order,operation,status,start,quantity done\n"
    progress += "Spare,10,running,2027-03-19 20:00,80\nShaft,10,running,2027-03-19 19:00,5\n"
    found = spans(solved(tmp_path, week(progress=progress)))
    assert (found["Shaft10"][1], found["Spare10"][1]) == ("22T06:31", "22T08:32")


def test_progress_that_is_later_than_now_is_pointed_out():
    progress = "order,operation,status,start,end\nSpare,10,done,2027-03-22 06:00,2027-03-22 09:00\n"
    assert "line 23 is later than now" in summarize(read(week(progress=progress), now=NOW))
    assert "later than now" not in summarize(read(week(progress=progress), now="2027-03-22 09:00"))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"routings": WEEK["routings"] + "P,10,Fit,BENCH,0,20,\n"},
            "line 10: Work Centre 'BENCH' names a machine that another row of this step names too",
        ),
        ({"exceptions": "Machine,From,To\nAnne,2027-03-22,2027-03-23\n"}, "did you mean 'Ann'?"),
        ({"exceptions": "Asset,From,To\nLathe,2027-03-22,2027-03-23\n"}, "'Asset' holds names of"),
        ({"operators": 'Operator,Shift,Runs on\nAnn,Early,"TURN, BENCH"\n'}, "holds names of"),
        ({"operators": "Operator,Shift\nAnn,Erly\n"}, "did you mean 'Early'?"),
        ({"orders": WEEK["orders"].replace("Item Code", "Teil")}, "--set problem.columns.part="),
        (
            {"routings": "Item,Seq,Work Centre,Zeit\nS,10,TURN,6\nP,10,BENCH,30\n"},
            "for a time per piece --set problem.columns.run=Zeit",
        ),
    ],
)
def test_a_slip_is_named_where_it_stands(changes, message):
    assert message in refusal(week(**changes), now=NOW)


def test_a_mapping_that_fits_no_title_is_listed_as_not_used():
    shop = read(week(), now=NOW, columns={"family": "Colour", "job": "Work Order"})
    assert "not used: problem.columns.family, 'Customer'" in summarize(shop)


def test_check_goes_on_past_rows_that_do_not_fit(tmp_path):
    result = solved(tmp_path, week())
    rows = {row["job"] + row["operation"]: row for row in result.solution["operations"]}
    rows["Pump10"]["worker"] = None
    rows["Spare10"]["end"] = "2027-03-22T16:00"
    rows["Shaft20"]["end"] = "2027-03-22T06:00"
    with pytest.raises(heurion.InvalidSolution) as caught:
        heurion.check(tmp_path / "week.csv", result)
    assert caught.value.args == (
        "operation 10 of job 'Pump' cannot run on machine 'Bench' without a worker",
        "operation 20 of job 'Shaft' ends before it starts",
        "operation 10 of job 'Spare' runs from 2027-03-22T06:00 to 2027-03-22T16:00, but takes"
        " 635 min",
    )
