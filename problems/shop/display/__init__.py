"""What users are told and shown of a shop and its plan.

summary: the line that says what a shop holds.
lateness: who is late, by how much and why.
changes: how a plan differs from the earlier one.
load: how busy each work centre is.
wording: times and lists as those lines give them.
timeline: the bars and closed hours that `chart` and the plan's page, `shop/page`, both draw.
chart: the Gantt chart for pictures.
"""
