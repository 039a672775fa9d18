def dispatch(latest_start):
    """Least slack, counting the calendars."""
    return latest_start
