def dispatch(due):
    """Earliest due date."""
    return due
