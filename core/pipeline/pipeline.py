"""A pipeline with every name looked up and every option checked."""

from collections.abc import Mapping
from typing import Any, Self

import attrs

from heurion.contracts import Decoder, LLMAdvisor, LLMBackend, Metaheuristic, Plugin, Problem
from heurion.errors import InputError, unknown
from heurion.io import Source
from heurion.pipeline.budget import Budget
from heurion.pipeline.hooks import KINDS
from heurion.pipeline.llm import vet
from heurion.pipeline.options import as_table, configure, convert
from heurion.pipeline.registry import Registry
from heurion.pipeline.settings import Setting, Settings
from heurion.rules import Rule, Slot

TABLES = ("problem", "solver", "decoder", "advisor", "llm", "rules", "budget")
COMMAND_TABLES = ("run", "variants", "grid", "evolve", "evolver")
"""Tables that say what to do with the pipeline. The command that they belong to checks them."""


@attrs.frozen
class Pipeline:
    """The configured plugins, the compiled rules and the budget of a run."""

    problem: Problem[Any, Any]
    solver: Metaheuristic
    decoder: Decoder | None
    advisor: LLMAdvisor | None
    llm: LLMBackend | None
    rules: Mapping[str, Rule]
    budget: Budget
    fallbacks: Mapping[str, Rule] = attrs.field(factory=dict)
    """Those of `rules` that are only their slots' defaults, since no setting chose them."""

    @classmethod
    def resolve(cls, settings: Settings, registry: Registry) -> Self:
        """Builds the pipeline from settings and the problem's defaults. Raises `InputError`."""
        _refuse_unknown_tables(settings)
        problem = choose("problem", settings.without("problem.instances"), registry)
        settings = Settings.of(problem.defaults).overridden(settings)
        solver = choose("solver", settings.without("solver.decoder"), registry)
        _require_fit(solver, problem, settings["solver.name"])
        decoder = _choose_decoder(solver, problem, settings, registry)
        settings = _heed_no_advisor(problem, settings)
        advisor = _choose_advisor(problem, settings, registry)
        if advisor:
            _require_use_of_advice(solver, settings.get("advisor.name", Setting(None)))
        llm = None
        if settings.table("llm"):
            llm = choose("llm", vet(settings, registry["llm"]), registry)
        elif advisor and advisor.uses_model:
            raise settings["advisor.name"].error(f"the advisor {advisor.name!r} needs an [llm]")
        rules = _choose_rules(_slots_of(problem, solver, decoder, advisor), settings.table("rules"))
        if problem.score_slot and not (advisor and advisor.uses_score):
            rules.pop(problem.score_slot.name, None)  # its default, which nothing would apply
        budget = configure(Budget, "budget", settings.table("budget"))
        fallbacks = {slot: rule for slot, rule in rules.items() if f"rules.{slot}" not in settings}
        return cls(problem, solver, decoder, advisor, llm, rules, budget, fallbacks)

    def suited_to(self, instance: Any) -> Self:
        """Returns the pipeline with the problem's rules for this instance where none was chosen."""
        suited = {
            slot: self.slots[slot].builtin(name)
            for slot, name in self.problem.default_rules(instance).items()
            if slot in self.fallbacks and self.rules.get(slot) is self.fallbacks[slot]
        }
        return attrs.evolve(self, rules={**self.rules, **suited})

    @property
    def plugins(self) -> dict[str, Plugin]:
        """The pipeline's plugins, by the names of their tables."""
        parts = {table: getattr(self, table) for table in TABLES}
        return {table: part for table, part in parts.items() if isinstance(part, Plugin)}

    @property
    def slots(self) -> dict[str, Slot]:
        """The slots of all its plugins by name, with those that have no rule."""
        return _slots_of(self.problem, self.solver, self.decoder, self.advisor)

    @property
    def asks_model(self) -> bool:
        """Whether its advisor calls a language model."""
        return self.advisor is not None and self.advisor.uses_model

    def tables(self) -> dict[str, Any]:
        """Returns the pipeline with its defaults filled in, as JSON data laid out like the file."""
        tables = {table: as_plugin_table(plugin) for table, plugin in self.plugins.items()}
        if self.decoder:
            tables["solver"]["decoder"] = tables["decoder"].pop("name")
        tables["rules"] = {slot: rule.name for slot, rule in self.rules.items()}
        tables["budget"] = as_table(self.budget)
        return tables


def choose(kind: str, settings: Settings, registry: Registry) -> Any:
    """Builds the plugin that the table `kind` names, with the table's other keys as options."""
    table = settings.table(kind)
    if "name" not in table:
        first = next(iter(table.values()), Setting(None))
        raise first.error(f"{kind}.name is required; known: {', '.join(sorted(registry[kind]))}")
    name = convert(table["name"], str, f"{kind}.name")
    if name not in registry[kind]:
        raise table["name"].error(unknown(kind, name, registry[kind]))
    return configure(registry[kind][name], kind, table.without("name"))


def as_plugin_table(plugin: Plugin) -> dict[str, Any]:
    """Returns the table that names this plugin and gives its options."""
    return {"name": plugin.name, **as_table(plugin)}


def _refuse_unknown_tables(settings: Settings) -> None:
    for key, setting in settings.items():
        table, dot, _ = key.partition(".")
        if table not in TABLES + COMMAND_TABLES:
            raise setting.error(unknown("table", table, TABLES + COMMAND_TABLES))
        if not dot:
            example = f"{table}.name" if table in KINDS else f"{table}.KEY"
            raise setting.error(f"{table} is a table; set one of its keys, such as {example}")


def _require_fit(plugin: Metaheuristic | Decoder, problem: Plugin, setting: Setting) -> None:
    if plugin.problems and problem.name not in plugin.problems:
        fitting = ", ".join(plugin.problems)
        raise setting.error(f"{plugin.name!r} is for {fitting}, not for {problem.name}")


def _require_use_of_advice(solver: Metaheuristic, setting: Setting) -> None:
    undeclared = solver.takes_advice is None
    if not (solver.uses_decoder if undeclared else solver.takes_advice):
        hint = "; a solver that reads search.advice sets takes_advice = True" if undeclared else ""
        raise setting.error(f"the solver {solver.name!r} takes no advice{hint}")


def _choose_decoder(
    solver: Metaheuristic, problem: Plugin, settings: Settings, registry: Registry
) -> Decoder | None:
    """Builds the decoder that `solver.decoder` names, or else the first that fits the problem."""
    if misplaced := settings.get("decoder.name"):
        raise misplaced.error("[decoder] holds only options; choose the decoder by solver.decoder")
    name = settings.get("solver.decoder")
    if not solver.uses_decoder:
        if stray := name or next(iter(settings.table("decoder").values()), None):
            raise stray.error(f"the solver {solver.name!r} takes no decoder")
        return None
    if name is None:
        fitting = [cls for cls in registry["decoder"].values() if cls.fits(problem)]
        if not fitting:
            raise InputError(f"{solver.name!r} needs a decoder, and {problem.name} has none")
        name = Setting(min(fitting, key=lambda cls: problem.name not in cls.problems).name)
    decoder: Decoder = choose("decoder", settings + Settings({"decoder.name": name}), registry)
    _require_fit(decoder, problem, name)
    return decoder


def _heed_no_advisor(problem: Problem[Any, Any], settings: Settings) -> Settings:
    """With `advisor.name = "none"` nothing may make a prior, not even a rule for the scores."""
    name = settings.get("advisor.name", Setting(None))
    if name.value != "none":
        return settings
    if (slot := problem.score_slot) and (score := settings.get(f"rules.{slot.name}")):
        if name.file or not score.file:  # only `--set` over a file says which of the two is meant
            raise score.error("advisor.name is 'none', so this rule would have no effect")
        settings = settings.without(f"rules.{slot.name}")
    return settings.without("advisor")


def _choose_advisor(
    problem: Problem[Any, Any], settings: Settings, registry: Registry
) -> LLMAdvisor | None:
    """Builds the advisor that is named, or else the one that a rule for the scores implies."""
    score = settings.get(f"rules.{problem.score_slot.name}") if problem.score_slot else None
    if not settings.table("advisor"):
        if not score:
            return None
        name = next(key for key, cls in registry["advisor"].items() if cls.uses_score)
        settings += Settings.of({"advisor.name": name})
    advisor: LLMAdvisor = choose("advisor", settings, registry)
    if score and not advisor.uses_score:
        raise score.error(f"{advisor.name!r} makes the prior, so this rule would have no effect")
    return advisor


def _slots_of(*plugins: Plugin | None) -> dict[str, Slot]:
    return {slot.name: slot for plugin in plugins if plugin for slot in plugin.slots}


def _choose_rules(slots: Mapping[str, Slot], table: Settings) -> dict[str, Rule]:
    rules = {}
    for name, setting in (Settings.of({n: s.default for n, s in slots.items()}) + table).items():
        if name not in slots:
            raise setting.error(unknown("slot of this pipeline", name, slots))
        slot, choice = slots[name], setting.typed or str(setting.value)
        if choice in slot.builtins:
            rules[name] = slot.builtin(choice)
        elif choice.endswith(".py") or setting.locate(choice).is_file():
            source = Source.open(setting.locate(choice))
            rules[name] = slot.compile(source.text, source.name)
        else:
            raise setting.error(unknown(f"rule for {name}", choice, slot.builtins))
    return rules
