"""The `[evolve]` table, and the pipeline as it is run for a fitness."""

import attrs

from heurion.contracts import HeuristicEvolver, option
from heurion.errors import InputError, unknown
from heurion.pipeline import Budget, Pipeline, Setting, Settings
from heurion.pipeline.options import configure
from heurion.pipeline.pipeline import choose
from heurion.pipeline.registry import Registry


@attrs.frozen
class Plan:
    """Which rules to evolve, and how to judge them. `[budget] iterations` bounds each run."""

    slots: tuple[str, ...] = option((), "Evolved together; needed if the pipeline has several.")
    note: str = option("", "What else the model should know; it is added to every prompt.")
    evaluations: int = option(100, "How many distinct, valid candidates to evaluate.", low=1)
    train: int | tuple[str, ...] = option(
        16, "The instances that give the fitness: how many to generate, or patterns of files."
    )
    validation: int | tuple[str, ...] = option(32, "The instances that choose the winner.")
    test: int | tuple[str, ...] = option(64, "The instances on which the winner is reported.")
    repeats: int = option(1, "Runs on each instance, each with its own seed.", low=1, high=1000)
    finalists: int = option(5, "How many of the fittest candidates are validated.", low=1)
    racing: bool = option(True, "Drops clear losers after a quarter or half of the instances.")
    charge: float = option(
        0.001, "The fitness, in %, that each instruction beyond the starting rule's costs.", low=0
    )
    patience: int = option(5, "Ends after so many generations in a row with nothing new.", low=1)
    seed: int = option(1, "Decides the instances, the runs and the evolver's choices.", low=0)


def resolve(settings: Settings, registry: Registry) -> tuple[Pipeline, Plan, HeuristicEvolver]:
    """The plan names its slots, each has a starting rule, and every run repeats exactly."""
    settings.refuse_typed("variants", "grid", "run.seeds", since="it is for `heurion run`")
    settings.refuse_typed("budget.time", "budget.threads", since="only iterations bound a run here")
    if (instances := settings.get("problem.instances")) and "evolve.train" not in settings:
        raise instances.error(
            "rules are not evolved on problem.instances: set evolve.train to patterns of files,"
            " or to how many instances to generate"
        )
    plan = configure(Plan, "evolve", settings.table("evolve"))
    own = (n for n, cls in registry["evolver"].items() if cls.__module__.startswith("heurion."))
    evolver = choose("evolver", Settings.of({"evolver.name": next(own, None)}) + settings, registry)
    pipeline = Pipeline.resolve(settings, registry)
    plan = attrs.evolve(plan, slots=_name_slots(plan, pipeline, settings))
    pipeline = _advise_by_rule(pipeline, plan, settings, registry)
    if bare := [name for name in plan.slots if name not in pipeline.rules]:
        raise InputError(f"{bare[0]} needs a rule to start from: set rules.{bare[0]}")
    if pipeline.advisor and pipeline.advisor.uses_model:
        raise InputError(f"the advisor {pipeline.advisor.name!r} would ask a model in every run")
    if pipeline.budget.iterations is None:
        raise InputError(
            "budget.iterations is required: a fitness that depended on the clock would not repeat."
            " `heurion solve --out` shows how many iterations fit into a given time"
        )
    budget = Budget(iterations=pipeline.budget.iterations, threads=1)
    return attrs.evolve(pipeline, budget=budget), plan, evolver


def _name_slots(plan: Plan, pipeline: Pipeline, settings: Settings) -> tuple[str, ...]:
    known = list(pipeline.slots)
    setting = settings.get("evolve.slots", Setting(None))
    if not known:
        raise setting.error(f"this pipeline, with the solver {pipeline.solver.name!r}, has no slot")
    if not plan.slots and len(known) > 1:
        raise setting.error(f"evolve.slots must name one or more of {', '.join(known)}")
    for name in plan.slots:
        if name not in known:
            raise setting.error(unknown("slot of this pipeline", name, known))
    return tuple(dict.fromkeys(plan.slots or known))


def _advise_by_rule(
    pipeline: Pipeline, plan: Plan, settings: Settings, registry: Registry
) -> Pipeline:
    """A rule that scores items acts through an advisor, and by default starts as no advice."""
    slot = pipeline.problem.score_slot
    if slot is None or slot.name not in plan.slots:
        return pipeline
    advisor = pipeline.advisor
    if advisor is None or not advisor.uses_score:
        if named := settings.get("advisor.name"):
            raise named.error(f"the advisor {named.value!r} does not use {slot.name}")
        advisor = next(cls() for cls in registry["advisor"].values() if cls.uses_score)
    flat = slot.compile(f"def {slot.name}():\n    return 1.0", "flat")
    return attrs.evolve(pipeline, advisor=advisor, rules={slot.name: flat, **pipeline.rules})
