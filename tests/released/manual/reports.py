import heurion
import networkx as nx

nx.write_edgelist(nx.gnm_random_graph(80, 240, seed=1), "friends.edges", data=False)
heurion.run(
    {
        "problem": {"name": "kddsp", "instances": ["friends.edges"], "k": 6},
        "solver": {"name": "brkga", "decoder": "degree"},
        "budget": {"iterations": 10},
        "variants": {"plain": {}, "random": {"advisor": {"name": "random"}}},
        "run": {"seeds": [1, 2, 3]},
    },
    "results",
    jobs=1,
)
print(heurion.report("results"))
