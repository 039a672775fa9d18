"""The compiled tabu search for the makespan. Each .pxd file states the contract of its module.

`_trajectory` makes the moves on a `_graph`. In each iteration `_path` traces a critical path,
whose blocks define the moves, `_scan` scores them, and `_selector` picks one.
"""
