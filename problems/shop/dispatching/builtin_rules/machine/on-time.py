def machine(expected_end, backlog, urgent_backlog, family_backlog):
    """Earliest end, discounting work of the same family and work that can be overtaken."""
    return expected_end - 0.55 * family_backlog - 0.25 * (backlog - urgent_backlog)
