from heurion.plugins.local_search.conflicts import Conflicts
from heurion.plugins.local_search.loads import Loads

class Guide: ...

class LoadGuide(Guide):
    def __init__(self, model: Loads, softness: float, level: float) -> None: ...

class ConflictGuide(Guide):
    def __init__(self, model: Conflicts) -> None: ...
