import heurion

result = heurion.solve("ta01", time=0.2, settings={"solver.name": "ns4s"}, out="ta01.json")
assert heurion.check("ta01", "ta01.json") == result.objective
