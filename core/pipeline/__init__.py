"""From a TOML file and `--set` to configured plugins."""

from heurion.pipeline.budget import Budget as Budget
from heurion.pipeline.options import as_table as as_table
from heurion.pipeline.options import configure as configure
from heurion.pipeline.options import convert as convert
from heurion.pipeline.options import named_paths as named_paths
from heurion.pipeline.pipeline import Pipeline as Pipeline
from heurion.pipeline.pipeline import choose as choose
from heurion.pipeline.registry import Registry as Registry
from heurion.pipeline.registry import installed as installed
from heurion.pipeline.settings import Setting as Setting
from heurion.pipeline.settings import Settings as Settings
