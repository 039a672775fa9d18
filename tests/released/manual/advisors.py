import networkx as nx

import heurion

graph = nx.gnp_random_graph(200, 0.02, seed=1, directed=True)
settings = {
    "solver": {"name": "brkga", "decoder": "key"},
    "advisor": {"name": "fixed", "alphas": [0, 0.7, 0.3, 0, 0], "betas": [1, 1, 1, 1, 1]},
}
result = heurion.solve(graph, k=8, iterations=50, settings=settings)
print(dict(zip(result.advice["features"], result.advice["alpha"])))

from pathlib import Path

rule = "def node_score(closeness, in_degree):\n    return closeness / (1 + in_degree)"
Path("score.py").write_text(rule)
settings = {"solver.name": "brkga", "rules.node_score": "score.py"}
result = heurion.solve(graph, k=8, iterations=50, settings=settings)
