def booking_priority(latest_start, deadline):
    """Halfway between least slack and earliest due date."""
    return (latest_start + deadline) / 2
