"""Plans a workbook by each rule and by search. Then breaks each machine in turn, and replans.

python benchmarks/replanning.py week.xlsx "2027-03-22 06:00" --time 5
"""

import argparse
import csv
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import heurion
from heurion.problems.shop.dispatching.slots import DISPATCH

RULES = sorted(DISPATCH.builtins)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workbook")
    parser.add_argument("now", type=datetime.fromisoformat)
    parser.add_argument("--time", type=float, default=5)
    parser.add_argument("--after", type=float, default=28, help="hours until the breakdown")
    parser.add_argument("--lasting", type=float, default=24, help="hours that it lasts")
    parser.add_argument("--machines", nargs="*", help="by default all")
    given = parser.parse_args()

    def solve(**options):
        return heurion.solve(given.workbook, time=given.time, threads=1, **options)

    for rule in RULES:
        quick = solve(now=given.now, settings={"solver.name": "dispatch", "rules.dispatch": rule})
        print(f"{rule}: {quick.objective}; {quick.remarks['orders']}")
    plan = solve(now=given.now)
    print(f"first plan: {plan.objective}; {plan.remarks['orders']}")
    rows = plan.solution["operations"]
    since = given.now + timedelta(hours=given.after)
    was_on = {
        (row["job"], row["operation"]): row["machine"]
        for row in rows
        if datetime.fromisoformat(row["start"]) >= since
    }
    print(f"broken       retimed  repaired  improved  other machine, of {len(was_on)}")
    with tempfile.TemporaryDirectory() as folder:
        downtime = Path(folder, "downtime.csv")
        for machine in given.machines or sorted({row["machine"] for row in rows} - {None}):
            with downtime.open("w", newline="") as file:
                until = since + timedelta(hours=given.lasting)
                csv.writer(file).writerows([("machine", "from", "to"), (machine, since, until)])
            results = [
                solve(now=since, start=plan, exceptions=downtime, replan=how)
                for how in ("retime", "repair", "improve")
            ]
            moved = [
                sum(
                    was_on.get((r["job"], r["operation"]), r["machine"]) != r["machine"]
                    for r in each.solution["operations"]
                )
                for each in results[1:]
            ]
            values = " ".join(f"{result.objective:9}" for result in results)
            print(f"{machine:10} {values}  {moved[0]} repaired, {moved[1]} improved")


if __name__ == "__main__":
    main()
