import networkx as nx

import heurion

result = heurion.solve(nx.les_miserables_graph(), k=3, d=1, exclude=["Valjean"])
assert result.status == "optimal"
print(result.solution["nodes"], result.objective)
