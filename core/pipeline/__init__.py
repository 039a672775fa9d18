"""From a TOML file and `--set` to configured plugins."""

from heurion.pipeline.budget import Budget
from heurion.pipeline.pipeline import Pipeline, choose
from heurion.pipeline.registry import Registry, installed
from heurion.pipeline.settings import Setting, Settings

__all__ = ["Budget", "Pipeline", "Registry", "Setting", "Settings", "choose", "installed"]
