from heurion import InputError
from heurion.problems.shop.dispatching import DISPATCH

rule = DISPATCH.compile("def f(duration, work_remaining): return duration / work_remaining")
assert rule(duration=[1, 2], work_remaining=[4, 0]).tolist() == [0.25, 0]

try:
    DISPATCH.compile("def f(duraton): return duraton")
except InputError as error:
    print(error)  # rule, line 1: unknown input 'duraton'; did you mean 'duration'?
