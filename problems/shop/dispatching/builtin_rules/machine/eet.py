def machine(expected_end):
    """Earliest end time."""
    return expected_end
