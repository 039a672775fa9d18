import heurion

quick = heurion.solve("ta01", settings={"solver.name": "dispatch", "rules.dispatch": "mwkr"})
good = heurion.solve("ta01", iterations=20_000)
assert good.bound <= good.objective < quick.objective
