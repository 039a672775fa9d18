import pytest

import heurion
from heurion.problems.shop import build_shop

# Each machine has every second job, with all the time in the world but for the first jobs.
ROWS = [
    {"job": job, "operation": 1, "machine": machine, "duration": 10, "due": 10 if job < 2 else 9000}
    for job in range(130)
    for machine in "MN"
]
PLAN = "job,operation,machine,start\n" + "".join(
    f"{job},1,{'MN'[job % 2]},{10 * (job // 2)}\n" for job in range(130)
)


@pytest.mark.parametrize(
    ("broken", "tardiness", "moved"), [((100, 400), 0, []), ((0, 400), 10, ["0"])]
)
def test_a_breakdown_changes_a_machine_only_where_that_makes_a_job_less_late(
    tmp_path, broken, tardiness, moved
):
    (tmp_path / "plan.csv").write_text(PLAN)
    shop = build_shop(ROWS, exceptions=[("M", *broken)])
    result = heurion.solve(shop, start=tmp_path / "plan.csv", iterations=4000, threads=1)
    rows = result.solution["operations"]
    assert result.objective == tardiness
    assert [row["job"] for row in rows if row["machine"] != "MN"[int(row["job"]) % 2]] == moved
