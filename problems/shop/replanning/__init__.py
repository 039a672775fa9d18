"""Planning a shop in which work has begun, or for which there is an earlier plan.

The solvers never see the past. They get the *part* of the shop that is left, as a shop of its own,
and `Shop.whole` joins its schedule to what has happened.

earlier_plan: matches the plan of `--start` to the shop, and retimes it. Begin here.
facts: what is done, running or pinned, and what that leaves to plan.
running: when the operations that are under way will end.
freeze: cuts the open operations out of the shop.
background: carries the facts, the earlier plan and the user's columns along with a shop. Every
    shop from tables has one, even if nothing has begun.

The search that mends a plan with few changes is `plugins/shop_search/general/repair.py`.
"""
