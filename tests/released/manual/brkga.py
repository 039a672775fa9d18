import networkx as nx

import heurion

graph = nx.gnp_random_graph(200, 0.02, seed=1, directed=True)
solver = {"name": "brkga", "decoder": "degree", "islands": 2, "parents": 3, "elite_parents": 2}
result = heurion.solve(graph, k=8, iterations=200, settings={"solver": solver})
print(result.objective, result.notes["decodes"])
