import heurion
from heurion.problems.shop import build_shop

routes = {
    "Gear": [("Saw", 2.5), {"Mill": 4, "Lathe": 5.25}],
    "Shaft": [("Saw", 1), ("Lathe", 3)],
}
shop = build_shop(
    routes,
    families={"Gear": "steel", "Shaft": "brass"},
    setups=[("Saw", "steel", "brass", 0.5), ("Saw", "brass", "steel", 1)],
    releases={"Shaft": 1},
    available={"Mill": 2},
)
result = heurion.solve(shop, iterations=1000)
assert result.objective == 7

import pandas as pd

rows = [("A", 1, "Saw", 2), ("A", 2, "Mill", 3), ("B", 1, "Mill", 2)]
frame = pd.DataFrame(rows, columns=["job", "operation", "machine", "duration"])
plan = pd.DataFrame(heurion.solve(frame, iterations=1000).solution["operations"])
assert plan["end"].max() == 5
