"""What the text in a cell means. Nothing here knows which table the cell is in.

dates: dates, times of day and days of the week.
names: numbers the jobs, machines and other names, and finds those that are misspelt.
words: statuses, priorities, and yes or no.
faults: collects the cells that cannot be read, so that one run reports them all.
"""
