"""Resolves the settings of an evolution, so that a fault in them stops it at once."""

import json
from collections.abc import Sequence
from typing import Any, Self

import attrs

from heurion.batch.fingerprint import Fingerprint, Inputs, digest, digest_of_rule
from heurion.batch.workers.attachments import Attachments, named_files
from heurion.contracts import HeuristicEvolver
from heurion.errors import InputError, unknown
from heurion.evolution.options import EvolveOptions
from heurion.evolution.trials import Trials, choose_trials
from heurion.io import Source
from heurion.pipeline import Budget, Pipeline, Registry, Setting, Settings, choose
from heurion.pipeline.options import as_table, configure
from heurion.pipeline.pipeline import as_plugin_table


@attrs.frozen(eq=False)
class Configuration:
    """All that decides the course of an evolution, apart from the model's replies."""

    pipeline: Pipeline
    """It has a starting rule for each evolving slot, and a budget with which runs repeat."""
    options: EvolveOptions
    evolver: HeuristicEvolver
    trials: Trials
    attachments: Attachments
    registry: Registry

    @classmethod
    def resolve(cls, settings: Settings, registry: Registry, **sources: Sequence[Source]) -> Self:
        """Looks up every name and checks every option. Raises `InputError`.

        `sources` gives the instances of some splits, in the place of what the settings say.
        """
        timed = "budget.time", "budget.threads"
        settings.refuse_typed(*timed, since="only iterations bound a run here")
        if (instances := settings.get("problem.instances")) and "evolve.train" not in settings:
            raise instances.error(
                "rules are not evolved on problem.instances: set evolve.train to patterns of files,"
                " or to how many instances to generate"
            )
        options = configure(EvolveOptions, "evolve", settings.table("evolve"))
        default = next((name for name, kind in registry["evolver"].items() if kind.default), None)
        evolver = choose("evolver", Settings.of({"evolver.name": default}) + settings, registry)
        pipeline = Pipeline.resolve(settings, registry)
        options = attrs.evolve(options, slots=_name_slots(options, pipeline, settings))
        pipeline = _for_measuring(_advise_by_rule(pipeline, options, settings, registry), options)
        if not evolver.uses_model:
            pipeline = attrs.evolve(pipeline, llm=None)
        elif pipeline.llm is None:
            raise InputError(
                f"the evolver {evolver.name!r} needs a model: add an [llm] table,"
                ' such as name = "manual"'
            )
        if options.variations > 1 and not pipeline.problem.offers("vary"):
            raise settings["evolve.variations"].error(f"{pipeline.problem.name} has no variations")
        trials = choose_trials(options, settings, registry, sources)
        pipeline = _with_starting_rules(pipeline, options, trials)
        attachments = {key: Source.open(path) for key, path in named_files(pipeline).items()}
        return cls(pipeline, options, evolver, trials, attachments, registry)

    def tables(self) -> dict[str, Any]:
        """Returns the settings with their defaults filled in, laid out like the pipeline's file."""
        return self.pipeline.tables() | {
            "llm": self._model(),
            "rules": {slot: rule.text for slot, rule in self.pipeline.rules.items()},
            "evolve": as_table(self.options),
            "evolver": as_plugin_table(self.evolver),
        }

    def fingerprint(self) -> Fingerprint:
        """Returns what the stored replies and results of this evolution depend on."""
        more: Inputs = {f"llm.{key}": value for key, value in self._model().items()}
        for slot in self.options.slots:  # every fitness refers to exactly these rules
            more[f"rules.{slot}"] = digest_of_rule(self.pipeline.rules[slot])
        more["evolver.name"] = self.evolver.name
        if names := "".join(trial.name for trial in self.trials["train"] if trial.source):
            more |= {"evolve.train": None, "evolve.train_files": digest(names)[:12]}
        tables = {"evolve": self.options, "evolver": self.evolver}
        return Fingerprint.of(self.pipeline, self.attachments, self.registry, more, **tables)

    def _model(self) -> dict[str, str]:
        if (llm := self.pipeline.llm) is None:
            return {}
        return {"name": llm.name, "model": digest(json.dumps([llm.identity, llm.temperature]))[:12]}


def _for_measuring(pipeline: Pipeline, options: EvolveOptions) -> Pipeline:
    """Returns the pipeline with a budget that makes every run repeat exactly."""
    if bare := [name for name in options.slots if name not in pipeline.rules]:
        raise InputError(f"{bare[0]} needs a rule to start from: set rules.{bare[0]}")
    if pipeline.advisor and pipeline.advisor.uses_model:
        raise InputError(f"the advisor {pipeline.advisor.name!r} would ask a model in every run")
    if pipeline.budget.iterations is None:
        raise InputError(
            "budget.iterations is required: a fitness that depended on the clock would not repeat."
            " `heurion solve --out` shows how many iterations fit into a given time"
        )
    return attrs.evolve(pipeline, budget=Budget(iterations=pipeline.budget.iterations, threads=1))


def _with_starting_rules(pipeline: Pipeline, options: EvolveOptions, trials: Trials) -> Pipeline:
    """Where no starting rule is set, takes the one that would solve the first training instance."""
    unset = pipeline.fallbacks.keys() & set(options.slots)
    if not unset or not pipeline.problem.offers("default_rules"):
        return pipeline
    suited = pipeline.suited_to(trials["train"][0].instance(pipeline.problem, {})).rules
    starts = {slot: suited[slot] for slot in unset}
    return attrs.evolve(pipeline, rules={**pipeline.rules, **starts})


def _name_slots(options: EvolveOptions, pipeline: Pipeline, settings: Settings) -> tuple[str, ...]:
    known = list(pipeline.slots)
    setting = settings.get("evolve.slots", Setting(None))
    if not known:
        raise setting.error(f"this pipeline, with the solver {pipeline.solver.name!r}, has no slot")
    if not options.slots and len(known) > 1:
        raise setting.error(f"evolve.slots must name one or more of {', '.join(known)}")
    for name in options.slots:
        if name not in known:
            raise setting.error(unknown("slot of this pipeline", name, known))
    return tuple(dict.fromkeys(options.slots or known))


def _advise_by_rule(
    pipeline: Pipeline, options: EvolveOptions, settings: Settings, registry: Registry
) -> Pipeline:
    """Adds the advisor through which a rule that scores items acts, and a rule of equal scores."""
    slot = pipeline.problem.score_slot
    if slot is None or slot.name not in options.slots:
        return pipeline
    advisor = pipeline.advisor
    if advisor is None or not advisor.uses_score:
        if named := settings.get("advisor.name"):
            raise named.error(f"the advisor {named.value!r} does not use {slot.name}")
        advisor = next(cls() for cls in registry["advisor"].values() if cls.uses_score)
    flat = slot.compile(f"def {slot.name}():\n    return 1.0", "flat")
    return attrs.evolve(pipeline, advisor=advisor, rules={slot.name: flat, **pipeline.rules})
