import heurion

pipeline = {
    "problem": {"instances": ["ta01", "ta02"]},
    "solver": {"name": "dispatch"},
    "variants": {"spt": {"rules.dispatch": "spt"}, "mwkr": {"rules.dispatch": "mwkr"}},
}
experiment = heurion.run(pipeline, "rules")
assert not experiment.failures
for run in experiment.runs:
    print(run.instance, run.variant, run.seed, run.objective)
