import networkx as nx

import heurion

print(heurion.solve("ta01", time=0.5).objective)
print(heurion.solve(nx.karate_club_graph(), k=2, d=1).solution["nodes"])
