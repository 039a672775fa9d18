# Candidate 1 (initialization). No better than the starting rule: a gain of +7.62% (95% interval -10.39% to +25.63%) on 4 test instances; mean objective 302.25 against 336.75.
# Evolved from the replies of "a script (manual)".
def dispatch(duration, work_remaining):
    return duration / work_remaining
