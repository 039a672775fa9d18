# Candidate 3 (initialization). Better than the starting rule: a gain of +18.05% (95% interval +0.91% to +35.19%) on 4 test instances; mean objective 507.25 against 620.25.
# Evolved from the replies of "a script (manual)".
def dispatch(duration, work_remaining):
    return duration / work_remaining
